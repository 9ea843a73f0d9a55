package dev.tenon.engine.keys;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.index.RadixSort;
import dev.tenon.formats.batch.Batch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way back to the leader's order. Each partition has its answers in that order, by their rows'
 * origins. The answers of one row come partition by partition.
 */
public final class Answers {
  /** With fewer rows of each partition at hand, a merge would often end after a few. */
  private static final int LEAST_AHEAD = 32;

  private final List<Run> runs = new ArrayList<>();
  private final int rowsAhead;
  private final long bytesAhead;

  /** So many bits hold an answer's place among those of one merge. */
  private final int placeBits;

  // These have been merged, and given up to a place.
  private @Nullable Keyed merged;
  private int given;

  /** Each segment is one partition's. */
  public Answers(Keys found) {
    for (Segment segment : found.segments()) {
      if (segment.rows() > 0) {
        runs.add(new Run(new Keys(found.storage(), List.of(segment)).batches()));
      }
    }
    rowsAhead = Math.max(LEAST_AHEAD, Batch.ROWS / Math.max(1, runs.size()));
    bytesAhead = Batch.BYTES / Math.max(1, runs.size());
    placeBits = Long.SIZE - Long.numberOfLeadingZeros((long) rowsAhead * runs.size());
  }

  /** What is at hand of one partition. */
  private final class Run {
    private @Nullable Keyed batch;
    private int next;
    private Keyed.@Nullable Cursor cursor;

    Run(Keyed.Cursor cursor) {
      this.cursor = cursor;
    }

    /** Reads on, and says whether it has any answer left. */
    boolean fill() throws IOException {
      int rows = batch == null ? 0 : batch.size - next;
      if (rows < rowsAhead && cursor != null) {
        List<Keyed> parts = new ArrayList<>();
        if (batch != null && rows > 0) {
          parts.add(batch.slice(next, batch.size));
        }
        long bytes = parts.isEmpty() ? 0 : parts.get(0).values.bytes(0, rows);
        while (cursor != null
            && rows < rowsAhead
            && bytes <= bytesAhead
            && !fillBatch(parts, rows)) {
          Keyed more = cursor.next();
          if (more == null) {
            cursor = null;
          } else {
            parts.add(more);
            rows += more.size;
            bytes += more.values.bytes(0, more.size);
          }
        }
        batch = parts.isEmpty() ? null : Keyed.concat(parts);
        next = 0;
      }
      return batch != null && next < batch.size;
    }

    /** Whether so many answers of each partition would fill a batch with their cells. */
    private boolean fillBatch(List<Keyed> parts, int rows) {
      return rows > 0 && rows >= Batch.mostRows(parts.get(0).values.columns.size()) / runs.size();
    }

    long head() {
      return requireNonNull(batch).origins[next];
    }

    /**
     * Returns the last origin among so many answers at hand, or the greatest long if none follows
     * them.
     */
    long limit(int rows) {
      long[] origins = requireNonNull(batch).origins;
      return cursor == null && origins.length - next <= rows
          ? Long.MAX_VALUE
          : origins[Math.min(origins.length, next + rows) - 1];
    }

    /** Adds to a list the answers up to an origin, and at most so many. */
    void take(long last, int most, List<Keyed> parts) {
      Keyed rows = requireNonNull(batch);
      int from = next;
      while (next < rows.size && next - from < most && rows.origins[next] <= last) {
        next++;
      }
      if (next > from) {
        parts.add(rows.slice(from, next));
      }
    }
  }

  /** Returns the next answers in their order, as far as no partition can have an earlier one. */
  private @Nullable Keyed merge() throws IOException {
    long first = Long.MAX_VALUE;
    long last = Long.MAX_VALUE;
    // This partition may have more answers for the last origin, so the later ones keep theirs back.
    int unfinished = runs.size();
    List<Run> open = new ArrayList<>(runs.size());
    for (Run run : runs) {
      if (run.fill()) {
        first = Math.min(first, run.head());
        if (run.limit(rowsAhead) < last) {
          last = run.limit(rowsAhead);
          unfinished = open.size();
        }
        open.add(run);
      }
    }
    // A distance from the first must fit in a long, beside an answer's place.
    long farthest = Long.MAX_VALUE >>> placeBits;
    last = last - first > farthest ? first + farthest : last;
    List<Keyed> parts = new ArrayList<>();
    for (int run = 0; run < open.size(); run++) {
      open.get(run).take(run > unfinished ? last - 1 : last, rowsAhead, parts);
    }
    if (parts.size() == 1 && unfinished < open.size()) {
      // A partition that is alone so far, as with a hot key, goes on until another has its turn.
      long until = Long.MAX_VALUE;
      for (int run = 0; run < open.size(); run++) {
        if (run != unfinished && open.get(run).fill()) {
          until = Math.min(until, open.get(run).head() - (run < unfinished ? 1 : 0));
        }
      }
      open.get(unfinished).take(until, Batch.ROWS, parts);
      return Keyed.concat(parts);
    }
    if (parts.size() <= 1) {
      return parts.isEmpty() ? null : parts.get(0);
    }
    Keyed all = Keyed.concat(parts);
    return all.pick(sorted(all.origins, first));
  }

  private static int endOf(long[] origins, int from, long last) {
    int end = from;
    while (end < origins.length && origins[end] <= last) {
      end++;
    }
    return end;
  }

  private int[] sorted(long[] origins, long first) {
    long[] numbered = new long[origins.length];
    for (int at = 0; at < numbered.length; at++) {
      numbered[at] = (origins[at] - first) << placeBits | at;
    }
    numbered = RadixSort.byBitsFrom(placeBits, numbered, numbered.length);
    int[] order = new int[numbered.length];
    for (int at = 0; at < order.length; at++) {
      order[at] = (int) (numbered[at] & ((1L << placeBits) - 1));
    }
    return order;
  }

  /** Returns some of the next answers, or null once none is left for the rows up to an origin. */
  public @Nullable Keyed next(long last) throws IOException {
    if (merged == null || given == merged.size) {
      merged = merge();
      given = 0;
    }
    int from = given;
    given = merged == null ? 0 : endOf(merged.origins, from, last);
    return merged == null || given == from ? null : merged.slice(from, given);
  }

  /** Returns all answers that are left for the rows up to an origin. */
  public List<Keyed> upTo(long last) throws IOException {
    List<Keyed> parts = new ArrayList<>();
    for (Keyed some; (some = next(last)) != null; ) {
      parts.add(some);
    }
    return parts;
  }

  /**
   * Returns one answer for each of the next leader rows, and passes over those of any rows between
   * them. A row that has none gets the one row of the batch, and the origin -1.
   */
  public Keyed take(long[] origins, Batch absent) throws IOException {
    List<Keyed> parts = new ArrayList<>();
    parts.add(
        new Keyed(KeyVectors.nulls(1), new Moments(new long[1], null), new long[] {-1}, absent));
    parts.addAll(origins.length == 0 ? List.of() : upTo(origins[origins.length - 1]));
    Keyed all = Keyed.concat(parts);
    int[] picks = new int[origins.length];
    for (int answer = 1, row = 0; answer < all.size; answer++) {
      while (origins[row] < all.origins[answer]) {
        row++;
      }
      picks[row] = origins[row] == all.origins[answer] ? answer : picks[row];
    }
    return all.pick(picks);
  }
}
