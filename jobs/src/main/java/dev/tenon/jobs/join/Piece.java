package dev.tenon.jobs.join;

import dev.tenon.formats.input.RangeReader;
import dev.tenon.jobs.join.state.Run;
import org.jspecify.annotations.Nullable;

/**
 * A task's payload and its result: a scan's number or a partition, in a run.
 *
 * @param start of a range that is read again
 * @param times carried by each stage's first task, since a planner sees only the last stage's
 *     results
 * @param read with {@code written}, in a result, the bytes that the task has moved
 * @param firstStage is the number of the job's stages that belong to a run which it has given up
 */
record Piece(
    String run,
    int number,
    RangeReader.@Nullable Start start,
    @Nullable StageTimes times,
    int firstStage,
    long read,
    long written) {
  Piece(Run run, int number, RangeReader.@Nullable Start start) {
    this(run.manifest().run(), number, start, null, 0, 0, 0);
  }

  Piece with(StageTimes carried, int stage) {
    return new Piece(run, number, start, carried, stage, read, written);
  }

  Piece moved(long bytesRead, long bytesWritten) {
    return new Piece(run, number, start, times, firstStage, bytesRead, bytesWritten);
  }
}
