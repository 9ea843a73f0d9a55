package dev.tenon.engine.time;

import dev.tenon.engine.plan.TimeSpan;
import java.time.ZoneId;
import java.util.SortedMap;
import java.util.TreeMap;

/** Counts times by their day, and allocates nothing for a row of a day that it has met lately. */
public final class DayCounter {
  /** A day has the slot of its number, less a multiple of this. */
  private static final int SLOTS = 4096;

  private final LocalDays days;
  private final SortedMap<Long, DayRows> counted = new TreeMap<>();

  /** Four numbers for each slot: the day, and its {@link DayRows}. It is made for the first row. */
  private long[] slots = {};

  public DayCounter(ZoneId zone) {
    days = new LocalDays(zone);
  }

  public void add(long time) {
    if (slots.length == 0) {
      slots = new long[SLOTS * 4];
    }
    long day = days.dayOf(time);
    int at = (int) (day & (SLOTS - 1)) * 4;
    if (slots[at] != day || slots[at + 3] == 0) {
      empty(at);
      slots[at] = day;
      slots[at + 1] = time;
      slots[at + 2] = time;
    }
    slots[at + 1] = Math.min(slots[at + 1], time);
    slots[at + 2] = Math.max(slots[at + 2], time);
    slots[at + 3]++;
  }

  /** Counts so many times at once if their span lies in one day, and says whether it does. */
  public boolean addAll(TimeSpan span, int count) {
    long day = days.dayOf(span.from());
    if (day != days.dayOf(span.to())) {
      return false;
    }
    counted.merge(day, new DayRows(span.from(), span.to(), count), DayRows::plus);
    return true;
  }

  private void empty(int at) {
    if (slots[at + 3] > 0) {
      counted.merge(
          slots[at], new DayRows(slots[at + 1], slots[at + 2], slots[at + 3]), DayRows::plus);
      slots[at + 3] = 0;
    }
  }

  public SortedMap<Long, DayRows> byDay() {
    for (int at = 0; at < slots.length; at += 4) {
      empty(at);
    }
    return new TreeMap<>(counted);
  }
}
