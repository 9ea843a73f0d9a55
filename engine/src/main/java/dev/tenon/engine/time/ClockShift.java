package dev.tenon.engine.time;

import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.rows.Times;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The times of an input that one clock change has repeated or skipped.
 *
 * @param times from the first to the last of them, as they were read
 * @param by how many microseconds later each could be, or earlier if negative
 */
public record ClockShift(TimeSpan times, long by) {
  private static final long DAY = 86_400 * Times.MICROS_PER_SECOND;

  /** Takes more times in, each with the change of its own day. */
  public static List<ClockShift> plus(List<ClockShift> known, List<ClockShift> more) {
    List<ClockShift> all = new ArrayList<>();
    for (ClockShift next :
        Stream.concat(known.stream(), more.stream())
            .sorted(Comparator.comparing(shift -> shift.times.from()))
            .toList()) {
      ClockShift last = all.isEmpty() ? null : all.get(all.size() - 1);
      if (last != null && last.by == next.by && next.times.from() - last.times.from() < DAY) {
        all.set(
            all.size() - 1,
            new ClockShift(
                new TimeSpan(last.times.from(), Math.max(last.times.to(), next.times.to())),
                last.by));
      } else {
        all.add(next);
      }
    }
    return all;
  }

  /** Returns how far a time could move under any of these, which is 0 for nearly all times. */
  public static long of(List<ClockShift> shifts, long time) {
    for (int at = 0; at < shifts.size(); at++) {
      if (shifts.get(at).times.contains(time)) {
        return shifts.get(at).by;
      }
    }
    return 0;
  }

  /**
   * Returns a time of which one of these tests holds under one reading and not under the other.
   * Each test must hold up to some time or from some time on. A shift's times lie closer together
   * than it moves them, so the first and the last stand for all.
   */
  public static OptionalLong across(List<ClockShift> shifts, List<LongPredicate> edges) {
    return shifts.stream()
        .flatMapToLong(
            shift ->
                LongStream.of(shift.times.from(), shift.times.to())
                    .filter(
                        time ->
                            edges.stream()
                                .anyMatch(edge -> edge.test(time) != edge.test(time + shift.by))))
        .findFirst();
  }

  /** Returns where else a log with these shifts could end. */
  public static LongStream otherEnds(List<ClockShift> shifts, long end) {
    return shifts.stream()
        .filter(shift -> shift.times.to() <= end)
        .filter(shift -> shift.times.to() == end || shift.times.to() + shift.by > end)
        .mapToLong(shift -> shift.times.to() + shift.by);
  }
}
