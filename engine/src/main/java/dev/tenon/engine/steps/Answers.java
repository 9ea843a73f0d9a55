package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way back to the leader's order: answers from several partitions, each in that order. */
final class Answers {
  private final List<Run> runs = new ArrayList<>();
  private final Keyed absent;

  /** The batch in hand of one partition. */
  private static final class Run {
    final Keyed.Cursor cursor;
    @Nullable Keyed batch;
    int next;

    Run(Keyed.Cursor cursor) throws IOException {
      this.cursor = cursor;
      batch = cursor.next();
    }
  }

  /** The one row of the batch is for the leader rows that have no answer. */
  Answers(Keys found, Batch absent) throws IOException {
    this.absent =
        new Keyed(KeyVectors.nulls(1), new Moments(new long[1], null), new long[] {-1}, absent);
    for (Segment segment : found.segments()) {
      runs.add(new Run(new Keys(found.storage(), List.of(segment)).batches()));
    }
  }

  /**
   * Returns the answers of the next leader rows, and passes over those of any rows between them. A
   * row with no answer gets the origin -1.
   */
  Keyed take(long[] origins) throws IOException {
    List<Keyed> parts = new ArrayList<>(List.of(absent));
    int[] picks = new int[origins.length];
    int count = 1;
    for (Run run : origins.length == 0 ? List.<Run>of() : runs) {
      for (Keyed batch = run.batch;
          batch != null && batch.origins[run.next] <= origins[origins.length - 1];
          batch = run.batch) {
        int from = run.next;
        run.next = place(batch.origins, from, origins, picks, count);
        count += run.next - from;
        parts.add(batch.pick(Vector.range(from, run.next)));
        if (run.next == batch.size) {
          run.batch = run.cursor.next();
          run.next = 0;
        }
      }
    }
    return Keyed.concat(parts).pick(picks);
  }

  /**
   * Gives the answers from one on their rows and numbers, and returns where those of later rows
   * start.
   */
  private static int place(long[] answered, int from, long[] origins, int[] picks, int number) {
    int next = from;
    for (int row = 0;
        next < answered.length && answered[next] <= origins[origins.length - 1];
        next++) {
      // Where every row has an answer, the next row is the one.
      int found =
          origins[row] == answered[next]
              ? row
              : Arrays.binarySearch(origins, row, origins.length, answered[next]);
      if (found >= 0) {
        picks[found] = number + next - from;
        row = found + 1;
      }
    }
    return next;
  }
}
