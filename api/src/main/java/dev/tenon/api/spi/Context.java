package dev.tenon.api.spi;

import dev.tenon.api.Json;
import dev.tenon.api.source.Sources;
import dev.tenon.api.state.State;
import java.nio.file.Path;
import java.util.List;

/** What a worker offers to both planning and tasks. */
public interface Context {
  /** The job's number in its cluster. */
  long job();

  /**
   * The key that the job was submitted with, or a random one: no other job of the cluster has it.
   */
  String jobKey();

  Json spec();

  /**
   * How often the job's planning has begun afresh. Files of an earlier plan may describe other
   * input.
   */
  default int restarts() {
    return 0;
  }

  /** The folders that the job's paths must stay inside. */
  List<Path> roots();

  /** This attempt's share of its process's memory budget, in bytes. */
  long memory();

  /** This worker's name. */
  String worker();

  /** Files under a folder inside the roots. */
  Blobs blobs(String folder);

  /** How many tasks this worker runs at once. */
  int slots();

  /**
   * Reports how far the attempt is; two zeros leave the last report standing. It is cheap, and
   * throws once the lease is known to be lost.
   */
  void progress(double fraction, long rows);

  /** Adds a line to the attempt's log, whose end is kept if the attempt fails. */
  void log(String line);

  /**
   * The cluster's shared state. A write is refused once the lease is lost, but a new attempt writes
   * again.
   */
  State state();

  Sources sources();

  /** The store's clock in epoch milliseconds, which is the same on every worker. */
  long now();

  /** When the job was submitted, by the same clock. */
  default long submittedAt() {
    return now();
  }

  /** Asks the tracker whether the lease still holds, and throws if not. */
  void confirmLease();
}
