package dev.tenon.jobs.run;

import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.Requirements;
import java.io.IOException;

/** The last step of a run whose blocks are all shown. Its report marks the output as finished. */
public final class RunReport {
  private RunReport() {}

  /** Sums the run up unless it has its report, frees its scratch files, and returns that report. */
  public static <T> T publish(
      OutputRun<?> run, Class<T> type, Requirements required, OutputRun.Work<T> sumUp)
      throws IOException {
    if (!run.isFinished()) {
      T report = sumUp.run();
      required.judge(report);
      if (!hasBlocks(run)) {
        run.publishEmpty();
      }
      run.publish(report, run.report());
    }
    run.finish();
    T report = run.read(run.report(), type);
    // An earlier job may have written it, under other conditions.
    required.judge(report);
    return report;
  }

  private static boolean hasBlocks(OutputRun<?> run) throws IOException {
    for (int partition : run.outputPartitions()) {
      if (!run.index(partition).isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
