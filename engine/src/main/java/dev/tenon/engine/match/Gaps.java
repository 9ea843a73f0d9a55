package dev.tenon.engine.match;

import dev.tenon.formats.rows.Times;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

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

  /** The greatest long means that no window would. */
  public void add(long gap) {
    int step = 0;
    while (step < MICROS.length && gap > MICROS[step]) {
      step++;
    }
    counts[step] += gap == Long.MAX_VALUE ? 0 : 1;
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
