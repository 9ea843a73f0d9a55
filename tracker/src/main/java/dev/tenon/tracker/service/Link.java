package dev.tenon.tracker.service;

import dev.tenon.api.Tracker;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Sources;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.shared.Cells;

/** A tracker from wherever it is used: in a master, in a worker, in a client, or in process. */
public interface Link extends Signals, AutoCloseable {
  Tracker tracker();

  Dispatch dispatch();

  Cells cells();

  Sources sources();

  /** For an attempt, whose changes are refused once its lease is lost. */
  Sources sources(LeaseId lease);

  Feeds feeds();

  Datasets datasets();

  /**
   * How soon a silent worker on this link is taken for dead; 0 where the cluster watches its
   * members itself.
   */
  default long leaseMillis() {
    return 0;
  }

  @Override
  void close();
}
