package dev.tenon.jobs.output;

import dev.tenon.api.spi.Plan;
import java.io.IOException;
import java.util.Optional;

/**
 * What one kind of job gives to the {@link Planner}: the stages that find and write its rows, and
 * its report. Any method may be called again for the same point of a job.
 */
public interface Stages<R extends OutputRun<R>> {
  /**
   * Returns the next stage that scans, checks or matches, or nothing once all checks have passed.
   */
  Optional<Plan> beforeWriting(R run) throws IOException;

  /**
   * Returns whether every partition of the output is whole, and prepares any others for being
   * written.
   */
  boolean isWritten(R run) throws IOException;

  /** Returns the stage with a task for each partition. One that is whole only enters the index. */
  Plan writing(R run);

  /** Refuses a run whose rows are all written, unless they may be shown. It may also give it up. */
  void judge(R run) throws IOException;

  /** Returns the stage that enters staged blocks in the job's index, once they have been shown. */
  Plan indexing(R run);

  /** Returns what follows the index, which is at last the report. */
  Plan finish(R run) throws IOException;
}
