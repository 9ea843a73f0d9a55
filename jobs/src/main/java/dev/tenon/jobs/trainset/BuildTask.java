package dev.tenon.jobs.trainset;

import dev.tenon.api.Json;
import dev.tenon.api.spi.Plan;
import dev.tenon.formats.input.RangeReader;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A task's payload and its result.
 *
 * @param day the folder of the day that it works on, or null
 * @param group the input, the wave or the step that it belongs to
 * @param number its file, scan, range or partition
 * @param start of a range that is read again
 * @param declined whether it needs the steps that were broadcast to be matched in partitions first
 * @param fallenBack whether its wave was planned for a run that had fallen back to partitions
 * @param batched false in a job that a release began, whose scratch files are of another kind
 */
record BuildTask(
    @Nullable String day,
    String run,
    int group,
    int number,
    RangeReader.@Nullable Start start,
    boolean declined,
    boolean fallenBack,
    boolean batched) {
  BuildTask(
      @Nullable String day, String run, int group, int number, RangeReader.@Nullable Start start) {
    this(day, run, group, number, start, false, false, true);
  }

  BuildTask decline() {
    return new BuildTask(day, run, group, number, start, true, fallenBack, batched);
  }

  BuildTask under(boolean fallback) {
    return new BuildTask(day, run, group, number, start, declined, fallback, batched);
  }

  /** The kinds of stage that a build has, in their order. */
  enum Stage {
    /** Before the first day: finds the times and columns of each file that is new. */
    SURVEY,
    /** Takes the rows of newly excluded keys out of the days that are kept. */
    PURGE,
    SCAN,
    /** Reads the ranges again whose start was guessed wrongly. There can be several. */
    RESCAN,
    /**
     * Sends the leader's keys to the partitions. With the next, it runs once for each wave of
     * steps.
     */
    PROBE,
    MATCH,

    WRITE,
    /**
     * Enters the blocks in the index once they are shown; with days, all of theirs as one dataset.
     */
    INDEX;

    boolean needsBroadcasts() {
      return this == PROBE || this == WRITE;
    }

    static Stage of(String name) {
      return valueOf(name.toUpperCase(Locale.ROOT));
    }

    Plan with(List<BuildTask> tasks) {
      return new Plan.Stage(
          name().toLowerCase(Locale.ROOT),
          tasks.stream()
              .map(task -> new Plan.Task(Json.of(task), this == WRITE ? task.number : -1))
              .toList());
    }
  }

  BuildTask(BuildRun run, int group, int number, RangeReader.@Nullable Start start) {
    this(run.output().party(), run.name(), group, number, start);
  }
}
