package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.TimeWindow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks for the rows that a clock change leaves in doubt. A log holds both passes of a repeated
 * hour, so each of its rows may have either instant, whatever the others have.
 */
final class ShiftSearch {
  private final Rivals rivals;
  private final TimeWindow window;

  private final Index table;

  /** By key, the times of the leader rows so far that have two instants. */
  private final Map<Integer, List<Long>> shiftedLeaders = new HashMap<>();

  ShiftSearch(Rivals rivals, TimeWindow window, Index table) {
    this.rivals = rivals;
    this.window = window;

    this.table = table;
  }

  /** Returns the place of a row that the leader row gets under some readings only, or -1. */
  int rowInDoubt(long micros, int nanos, int key, RivalSearch.Takes takes) {
    long by = ClockShift.of(rivals.leaderShifts(), micros);
    if (by == 0 && rivals.shifts().isEmpty()) {
      return -1;
    }
    int place = at(micros, nanos, key, takes);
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
    return at(micros + by, nanos, key, takes);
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
  private int at(long time, int nanos, int key, RivalSearch.Takes takes) {
    int first = window.firstIn(table, key, time, nanos);
    int end = window.endIn(table, key, time, nanos);
    for (ClockShift shift : rivals.shifts()) {
      int from = table.firstFrom(key, shift.times().from(), 0);
      int to = table.firstFrom(key, shift.times().to() + 1, 0);
      int movedFirst = window.firstIn(table, key, time - shift.by(), nanos);
      int movedEnd = window.endIn(table, key, time - shift.by(), nanos);
      // Where only the newest row is taken, one that a sure row follows makes no difference.
      if (from == to || (!takes.all() && end > Math.max(first, to) && isAfter(end - 1, shift))) {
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
      if (start != movedStart && takes.all()) {
        return Math.min(start, movedStart);
      }
      if (takes.newest() && end - first > 1 && maySwap(end - 2, from, to, shift)) {
        return end - 2;
      }
      if (takes.oldest() && end - first > 1 && maySwap(first, from, to, shift)) {
        return first + 1;
      }
    }
    return -1;
  }

  private boolean isAfter(int place, ClockShift shift) {
    return table.times.micros[place] > shift.times().to() + Math.max(0, shift.by());
  }

  /** Whether a row and the next could change places. The shift's rows lie in [from, to). */
  private boolean maySwap(int place, int from, int to, ClockShift shift) {
    int moving = shift.by() > 0 ? place : place + 1;
    return moving >= from
        && moving < to
        && table.times.micros[place + 1] - table.times.micros[place] < Math.abs(shift.by());
  }
}
