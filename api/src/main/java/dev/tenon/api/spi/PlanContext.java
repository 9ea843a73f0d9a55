package dev.tenon.api.spi;

import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import java.util.List;

/** What a planner sees. */
public interface PlanContext extends Context {
  /** The names of the stages that have run, in order. */
  List<String> stages();

  /** The results of the last stage's tasks, in their order; empty before the first stage. */
  List<Json> results();

  /** Makes the blocks that this job commits a dataset. */
  void declare(Dataset dataset);

  /**
   * Tells the tracker at which paths this job's result lies.
   *
   * @param anew whether the job is about to write them afresh, so that the other jobs and the feeds
   *     there are shown as replaced by it
   */
  default void claimOutput(List<String> paths, boolean anew) {}

  /** Empties the job's block index, for a job that starts again and may write other blocks. */
  default void dropBlocks() {}
}
