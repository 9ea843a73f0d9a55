package dev.tenon.engine.match;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Times;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts follower rows by the smallest window that would give them a partner. */
public final class Gaps {
  /** The last stands for any. */
  public static final List<String> WINDOWS =
      List.of("1m", "10m", "1h", "6h", "1d", "7d", "30d", "90d", "any");

  private static final long[] MICROS =
      LongStream.of(1, 10, 60, 360, 1440, 7 * 1440, 30 * 1440, 90 * 1440)
          .map(minutes -> minutes * 60 * Times.MICROS_PER_SECOND)
          .toArray();

  private final long[] counts = new long[WINDOWS.size()];

  /** Takes a follower row's index, and how far it is from its nearest partner. */
  interface Taker {
    void take(long index, long gap);
  }

  /** The greatest long means that no window would. */
  public void add(long gap) {
    counts[windowOf(gap)] += gap == Long.MAX_VALUE ? 0 : 1;
  }

  private static int windowOf(long gap) {
    int step = 0;
    while (step < MICROS.length && gap > MICROS[step]) {
      step++;
    }
    return step;
  }

  /** For rows that have a gap by each of several keys, of which the least counts. */
  final class Least implements Taker {
    private final Keys rows;
    private final List<RowSet> byWindow;

    Least(Keys rows) {
      this.rows = rows;
      byWindow = Stream.generate(() -> new RowSet(rows)).limit(counts.length).toList();
    }

    @Override
    public void take(long index, long gap) {
      byWindow.get(windowOf(gap)).add(index);
    }

    /** Adds them to the counts. It follows the last key. */
    void finish() {
      RowSet counted = new RowSet(rows);
      for (int window : Vector.range(0, counts.length)) {
        byWindow
            .get(window)
            .forEach(
                index -> {
                  counts[window] += counted.contains(index) ? 0 : 1;
                  counted.add(index);
                });
      }
    }
  }

  /** Adds the first gaps of an array, each of which some window would close. */
  public void addAll(long[] gaps, int count) {
    long beyond = count;
    for (int step = 0; step < MICROS.length && beyond > 0; step++) {
      long limit = MICROS[step];
      long later = 0;
      for (int at = 0; at < count; at++) {
        later += (limit - gaps[at]) >>> 63;
      }
      counts[step] += beyond - later;
      beyond = later;
    }
    counts[MICROS.length] += beyond;
  }

  public Map<String, Long> byWindow() {
    return IntStream.range(0, counts.length)
        .boxed()
        .collect(Collectors.toMap(WINDOWS::get, step -> Arrays.stream(counts, 0, step + 1).sum()));
  }
}
