package dev.tenon.jobs.run;

import dev.tenon.formats.input.RangeReader;
import dev.tenon.jobs.output.OutputRun;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a task of a join or a build, and its result.
 *
 * @param day the folder of the day that it works on, or null
 * @param run is empty in the stages of a build that concern all days
 * @param group the input, the wave or the step of a build that it belongs to
 * @param number its file, scan, range or partition
 * @param start of a range that is read again
 * @param batched false in a build that a release began, whose scratch files are of another kind
 * @param fallenBack whether its wave was planned for a run that had fallen back to partitions
 * @param times carried by each stage's first task, since a planner sees only the last stage's
 *     results
 * @param firstStage carried in the same way, is the number of the job's stages before its run began
 * @param declined in a result, whether the steps that were broadcast must be matched in partitions
 *     first
 * @param read with {@code written}, in a result, the bytes that the task has moved
 */
public record RunTask(
    @Nullable String day,
    String run,
    int group,
    int number,
    RangeReader.@Nullable Start start,
    boolean batched,
    boolean fallenBack,
    @Nullable StageTimes times,
    int firstStage,
    boolean declined,
    long read,
    long written) {

  public static RunTask of(OutputRun<?> run, int group, int number) {
    return new RunTask(
        run.day(), run.name(), group, number, null, true, false, null, 0, false, 0, 0);
  }

  /** Returns one of a build by days that belongs to no run. */
  public static RunTask ofDays(@Nullable String day, int group, int number) {
    return new RunTask(day, "", group, number, null, true, false, null, 0, false, 0, 0);
  }

  RunTask from(RangeReader.@Nullable Start again) {
    return new RunTask(
        day,
        run,
        group,
        number,
        again,
        batched,
        fallenBack,
        times,
        firstStage,
        declined,
        read,
        written);
  }

  public RunTask under(boolean fallback) {
    return new RunTask(
        day,
        run,
        group,
        number,
        start,
        batched,
        fallback,
        times,
        firstStage,
        declined,
        read,
        written);
  }

  RunTask carrying(StageTimes soFar, int first) {
    return new RunTask(
        day, run, group, number, start, batched, fallenBack, soFar, first, declined, read, written);
  }

  public RunTask decline() {
    return new RunTask(
        day,
        run,
        group,
        number,
        start,
        batched,
        fallenBack,
        times,
        firstStage,
        true,
        read,
        written);
  }

  public RunTask moved(long bytesRead, long bytesWritten) {
    return new RunTask(
        day,
        run,
        group,
        number,
        start,
        batched,
        fallenBack,
        times,
        firstStage,
        declined,
        bytesRead,
        bytesWritten);
  }
}
