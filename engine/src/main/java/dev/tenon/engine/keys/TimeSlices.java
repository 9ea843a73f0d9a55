package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.formats.batch.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a key that is larger than memory, cut by time into slices that fit. No slice is
 * empty, and each has its rows in the order of the input. A leader row visits only the slices that
 * hold an edge of its window, since those between them count whole.
 */
public final class TimeSlices implements Closeable {
  /** The slices are cut at sampled rows. With so many each, few get twice their expected size. */
  private static final int SAMPLED_PER_SLICE = 16;

  public final int count;

  private final Splitter splitter;
  private final Splitter.Parts file;
  private final Map<Long, Optional<Mark>> firstsAfter = new HashMap<>();

  // These are by slice.
  private final Mark[] firsts;
  private final Mark[] lasts;
  private final long[] leastPositions;
  private final long[] greatestPositions;
  private final long[] rowsBefore;

  /** Says which slices a leader row must meet. */
  public interface Visits {
    /** The set is empty at first. Bits past the last slice are ignored. */
    void add(Keyed leaders, int row, long position, BitSet slices);
  }

  /** There is at least one row. The function gives the cost of a batch in the capacity's unit. */
  public TimeSlices(Keys rows, ToLongFunction<Keyed> cost, long capacity, Splitter splitter)
      throws IOException {
    this.splitter = splitter;
    List<Mark> sample = sample(rows, cost, capacity);
    count = Math.max(1, sample.size() / SAMPLED_PER_SLICE);
    firsts = new Mark[count];
    Arrays.setAll(firsts, slice -> sample.get((int) ((long) slice * sample.size() / count)));
    lasts = firsts.clone();
    leastPositions = new long[count];
    greatestPositions = new long[count];
    rowsBefore = new long[count + 1];
    long[] position = {0};
    file =
        splitter.split(
            rows,
            count,
            batch -> {
              int[] slices = new int[batch.size];
              Arrays.setAll(slices, row -> take(Mark.of(batch, row, position[0]++)));
              return slices;
            });
    Arrays.parallelPrefix(rowsBefore, Long::sum);
  }

  /** Returns the first row and others at random, in their order. */
  private List<Mark> sample(Keys rows, ToLongFunction<Keyed> cost, long capacity)
      throws IOException {
    List<Mark> sample = new ArrayList<>();
    SplittableRandom random = new SplittableRandom(0);
    long[] position = {0};
    splitter.each(
        rows,
        batch -> {
          double chance = 2.0 * SAMPLED_PER_SLICE * cost.applyAsLong(batch) / batch.size / capacity;
          for (int row = 0; row < batch.size; row++, position[0]++) {
            if (position[0] == 0 || random.nextDouble() < chance) {
              sample.add(Mark.of(batch, row, position[0]));
            }
          }
        });
    Collections.sort(sample);
    return sample;
  }

  private int take(Mark row) {
    int slice = Math.max(0, leading(firsts, first -> first.compareTo(row) <= 0) - 1);
    firsts[slice] = row.compareTo(firsts[slice]) < 0 ? row : firsts[slice];
    lasts[slice] = row.compareTo(lasts[slice]) > 0 ? row : lasts[slice];
    leastPositions[slice] = rowsBefore[slice + 1]++ == 0 ? row.position() : leastPositions[slice];
    greatestPositions[slice] = row.position();
    return slice;
  }

  /** Returns how many marks pass a test that only those at the front pass. */
  private static int leading(Mark[] marks, Predicate<Mark> test) {
    int low = 0;
    for (int high = marks.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (test.test(marks[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  public Keys rows(int slice) throws IOException {
    return file.part(slice);
  }

  /** Returns how many rows the slices from one up to another have. */
  public long rowsIn(int from, int to) {
    return rowsBefore[to] - rowsBefore[from];
  }

  /** Returns the position in the input of a slice's first row there, or of its last. */
  public long position(int slice, boolean last) {
    return last ? greatestPositions[slice] : leastPositions[slice];
  }

  /** Returns the slice of the first row that is no earlier than a time, or the count of slices. */
  public int firstFrom(long micros, int nanos) {
    return leading(lasts, last -> last.compareTime(micros, nanos) < 0);
  }

  /** Returns the slice of the last row that is earlier than a time, or -1. */
  public int lastBefore(long micros, int nanos) {
    return leading(firsts, first -> first.compareTime(micros, nanos) < 0) - 1;
  }

  /** Returns the slice that a row of this time is in. The test passes the origins up to its own. */
  public int holding(long micros, int nanos, LongPredicate upToIt) {
    return leading(
            firsts,
            first -> {
              int order = first.compareTime(micros, nanos);
              return order < 0 || (order == 0 && upToIt.test(first.origin()));
            })
        - 1;
  }

  /** Returns the leader rows that visit each slice, in their order. */
  public Splitter.Parts route(Keys leaders, Visits visits) throws IOException {
    long[] position = {0};
    return splitter.write(
        count,
        out ->
            splitter.each(
                leaders,
                batch -> {
                  route(batch, position[0], visits, out);
                  position[0] += batch.size;
                }));
  }

  private void route(Keyed leaders, long before, Visits visits, BatchFileWriter out)
      throws IOException {
    int[] rows = new int[Batch.ROWS + count];
    int[] slices = new int[rows.length];
    BitSet wanted = new BitSet();
    for (int row = 0, size = 0; row < leaders.size; row++, wanted.clear()) {
      visits.add(leaders, row, before + row, wanted);
      for (int slice = -1; (slice = wanted.nextSetBit(slice + 1)) >= 0 && slice < count; ) {
        rows[size] = row;
        slices[size++] = slice;
      }
      if (size >= Batch.ROWS || row + 1 == leaders.size) {
        out.add(0, Arrays.copyOf(slices, size), leaders.pick(Arrays.copyOf(rows, size)));
        size = 0;
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /**
   * What lies around a slice.
   *
   * @param before with {@code after}, the rows on either side of it, or null where the key has none
   * @param firstsAfter by each of some times, the key's first row that is later, if it has one
   */
  public record Beside(
      @Nullable Mark before, @Nullable Mark after, Map<Long, Optional<Mark>> firstsAfter) {
    /** For a table that has all rows of its keys. */
    public static final Beside NOTHING = new Beside(null, null, Map.of());
  }

  public Beside beside(int slice, List<Long> times) throws IOException {
    for (long time : times) {
      if (!firstsAfter.containsKey(time)) {
        firstsAfter.put(time, firstAfter(time));
      }
    }
    return new Beside(
        slice > 0 ? lasts[slice - 1] : null,
        slice + 1 < count ? firsts[slice + 1] : null,
        firstsAfter);
  }

  private Optional<Mark> firstAfter(long micros) throws IOException {
    int slice = firstFrom(micros + 1, 0);
    if (slice == count || firsts[slice].micros() > micros) {
      return Optional.ofNullable(slice == count ? null : firsts[slice]);
    }
    Mark[] least = {lasts[slice]};
    splitter.each(
        rows(slice),
        batch -> {
          for (int row = 0; row < batch.size; row++) {
            Mark mark = Mark.of(batch, row, 0);
            least[0] = mark.micros() > micros && mark.compareTo(least[0]) < 0 ? mark : least[0];
          }
        });
    return Optional.of(least[0]);
  }
}
