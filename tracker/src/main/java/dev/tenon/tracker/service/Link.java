package dev.tenon.tracker.service;

import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;

/** A tracker from wherever it is used: in a master, in a worker, in a client, or in process. */
public interface Link extends Signals, AutoCloseable {
  Tracker tracker();

  Dispatch dispatch();

  Cells cells();

  Sources sources();

  Feeds feeds();

  Datasets datasets();

  @Override
  void close();
}
