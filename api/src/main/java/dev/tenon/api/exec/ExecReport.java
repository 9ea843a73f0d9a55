package dev.tenon.api.exec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of an exec job.
 *
 * @param millis the wall times of all runs, added up
 * @param runs in the order of their arguments: all that fit in a job's result, and failures before
 *     any other
 */
public record ExecReport(int total, int failed, long millis, List<Run> runs) {
  /**
   * The command with one argument.
   *
   * @param exitStatus null if it did not end by itself
   * @param failure the end of a sentence, such as "exited with status 3"; null after success
   * @param output the end of a failure's standard output and error
   */
  public record Run(
      int task,
      String argument,
      String worker,
      @Nullable String device,
      long millis,
      @Nullable Integer exitStatus,
      @Nullable String failure,
      @Nullable String output) {
    public boolean failed() {
      return failure != null;
    }
  }
}
