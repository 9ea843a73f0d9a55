package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.keys.Mark;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.TimeWindow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the rows that a clock change leaves in doubt. A log holds both passes of a repeated
 * hour, so each of its rows may have either instant, whatever the others have.
 */
final class ShiftSearch {
  private final Rivals rivals;
  private final TimeWindow window;

  private final RivalSearch.Takes takes;
  private final Index table;
  private final TimeSlices.Beside beside;

  /** By key, the times of the leader rows so far that have two instants. */
  private final Map<Integer, List<Long>> shiftedLeaders = new HashMap<>();

  ShiftSearch(
      Rivals rivals,
      TimeWindow window,
      RivalSearch.Takes takes,
      Index table,
      TimeSlices.Beside beside) {
    this.takes = takes;
    this.beside = beside;
    this.rivals = rivals;
    this.window = window;

    this.table = table;
  }

  /** Returns the place of a row that the leader row gets under some readings only, or -1. */
  int rowInDoubt(long micros, int nanos, int key) {
    long by = ClockShift.of(rivals.leaderShifts(), micros);
    if (by == 0 && rivals.shifts().isEmpty()) {
      return -1;
    }
    int place = at(micros, nanos, key);
    if (place >= 0 || by == 0) {
      return place;
    }
    int first = window.firstIn(table, key, micros, nanos);
    int end = window.endIn(table, key, micros, nanos);
    int otherFirst = window.firstIn(table, key, micros + by, nanos);
    int otherEnd = window.endIn(table, key, micros + by, nanos);
    if (first < end || otherFirst < otherEnd) {
      if (end != otherEnd) {
        return Math.max(end, otherEnd) - 1;
      }
      if (takes.all() ? first != otherFirst : (first < end) != (otherFirst < otherEnd)) {
        return Math.min(first, otherFirst);
      }
      if (takes.credited() && hasRival(key, micros, by)) {
        return first;
      }
    }
    return at(micros + by, nanos, key);
  }

  /** Of two leader rows in one repeated hour, either may be the later. */
  private boolean hasRival(int key, long time, long by) {
    List<Long> others = shiftedLeaders.computeIfAbsent(key, any -> new ArrayList<>());
    if (others.stream().anyMatch(other -> Math.abs(other - time) < Math.abs(by))) {
      return true;
    }
    others.add(time);
    return false;
  }

  /** The same for a leader row whose own time is sure. */
  private int at(long time, int nanos, int key) {
    int first = window.firstIn(table, key, time, nanos);
    int end = window.endIn(table, key, time, nanos);
    // The window may go on beyond a slice, whose edge then is not its newest row or its oldest.
    Mark before = within(beside.before(), time, nanos);
    Mark after = within(beside.after(), time, nanos);
    boolean newest = takes.newest() && after == null;
    boolean oldest = takes.oldest() && before == null;
    long[] times = table.times.micros;
    for (ClockShift shift : rivals.shifts()) {
      if (end - first == 1
          && ((newest && before != null && maySwap(before.micros(), times[first], shift))
              || (oldest && after != null && maySwap(times[first], after.micros(), shift)))) {
        return first;
      }
      int from = table.firstFrom(key, shift.times().from(), 0);
      int to = table.firstFrom(key, shift.times().to() + 1, 0);
      int movedFirst = window.firstIn(table, key, time - shift.by(), nanos);
      int movedEnd = window.endIn(table, key, time - shift.by(), nanos);
      // Where only the newest row is taken, one that a sure row follows makes no difference.
      boolean followed =
          (end > first && times[end - 1] > lastInDoubt(shift))
              || reachesSureRow(shift, time, nanos);
      if (from == to || (!takes.all() && followed)) {
        continue;
      }
      int start = Math.max(from, first);
      int stop = Math.min(to, end);
      int movedStart = Math.max(from, movedFirst);
      int movedStop = Math.min(to, movedEnd);
      if (start >= stop && movedStart >= movedStop) {
        continue;
      }
      if (start >= stop || movedStart >= movedStop || stop != movedStop) {
        return Math.max(start < stop ? stop : 0, movedStart < movedStop ? movedStop : 0) - 1;
      }
      // Even where only the newest is taken, a row that moves into the window may pass the others.
      if (start != movedStart) {
        return Math.min(start, movedStart);
      }
      if (newest && end - first > 1 && maySwap(times[end - 2], times[end - 1], shift)) {
        return end - 2;
      }
      if (oldest && end - first > 1 && maySwap(times[first], times[first + 1], shift)) {
        return first + 1;
      }
    }
    return -1;
  }

  /** Returns the latest time that a row of the shift may have. */
  static long lastInDoubt(ClockShift shift) {
    return shift.times().to() + Math.max(0, shift.by());
  }

  /**
   * Whether, in any slice of the key, a row after that time lies before the end of a leader row's
   * window.
   */
  private boolean reachesSureRow(ClockShift shift, long time, int nanos) {
    Mark sure =
        beside.firstsAfter().getOrDefault(lastInDoubt(shift), Optional.empty()).orElse(null);
    return sure != null && !window.endsBefore(time, nanos, sure.micros(), sure.nanos());
  }

  /** Returns a row outside the table if a leader row's window holds it, and else null. */
  private @Nullable Mark within(@Nullable Mark row, long time, int nanos) {
    return row != null && window.holds(time, nanos, row.micros(), row.nanos()) ? row : null;
  }

  /** Whether two neighbouring rows of these times could change places. */
  private static boolean maySwap(long earlier, long later, ClockShift shift) {
    return shift.times().contains(shift.by() > 0 ? earlier : later)
        && later - earlier < Math.abs(shift.by());
  }
}
