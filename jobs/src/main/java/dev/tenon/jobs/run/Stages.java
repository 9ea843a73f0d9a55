package dev.tenon.jobs.run;

import dev.tenon.api.spi.Plan;
import dev.tenon.jobs.output.OutputRun;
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

  /** Returns the stage that has a task for each partition of the output. */
  StageKind writer();

  /**
   * Whether that stage has just ended with some partitions left out, which need other stages first.
   */
  boolean mustWriteAgain(R run) throws IOException;

  /** Refuses a run whose rows are all written, unless they may be shown. It may also give it up. */
  void judge(R run) throws IOException;

  /** Returns what follows the index, which is at last the report. */
  Plan finish(R run) throws IOException;
}
