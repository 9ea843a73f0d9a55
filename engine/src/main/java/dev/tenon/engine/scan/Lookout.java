package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Slice;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Gathers the {@link Sightings} of the rows that one reader passes. */
final class Lookout {
  private final List<String> notNulls;
  private final SortedMap<TimeForm, Sightings.Sighting> forms = new TreeMap<>();
  private final TreeMap<String, Sightings.Sighting> standIns = new TreeMap<>();
  private final TreeSet<String> zones = new TreeSet<>();
  private final Set<String> typed;
  private final SortedMap<String, Sightings.Sighting> integers = new TreeMap<>();
  private final SortedMap<String, Sightings.Sighting> points = new TreeMap<>();
  private List<ClockShift> shifts = List.of();
  private long zonedLead;
  private int formsSeen;

  Lookout(InputSpec spec) {
    typed = spec.types().keySet();
    notNulls = spec.notNulls();
  }

  /** The time has just been read from the row's wanted column of this number. */
  void time(Rows rows, int number, String column, Times times) {
    if (times.is(TimeForm.ZONED)
        && zones.add(times.named.getId())
        && zones.size() > Sightings.MAX_ZONES) {
      zones.pollLast();
    }
    zonedLead += times.is(TimeForm.ZONED) ? 1 : times.is(TimeForm.UTC) ? -1 : 0;
    if (times.shift != 0 && ClockShift.of(shifts, times.micros) == 0) {
      shifts =
          ClockShift.plus(
              shifts,
              List.of(new ClockShift(new TimeSpan(times.micros, times.micros), times.shift)));
    }
    if ((times.forms & ~formsSeen) == 0) {
      return;
    }
    formsSeen |= times.forms;
    String value = Values.text(rows.get(number));
    for (TimeForm form : TimeForm.values()) {
      if (times.is(form)) {
        forms.putIfAbsent(form, sighting(rows, column, value));
      }
    }
  }

  /** One value of a key, as it is written and as it is matched. */
  void key(Rows rows, String column, Slice written, Slice matched) {
    if (!integers.containsKey(column) && KeyValues.isInteger(written, written.length)) {
      integer(rows, 0, column, written);
    } else if (KeyValues.beforePoint(written) > 0
        && !points.containsKey(column)
        && !typed.contains(column)
        && requireNonNull(rows.format()).name() == Format.CSV) {
      points.put(column, sighting(rows, column, written.toString()));
    }
    if ((StandInKeys.has(written) || (!matched.equals(written) && StandInKeys.has(matched)))
        && matched.length > 0
        && !isQuotedNull(rows, written)
        && !notNulls.contains(written.toString())) {
      standIns.computeIfAbsent(
          matched.toString(), any -> sighting(rows, column, written.toString()));
      if (standIns.size() > Sightings.MAX_STAND_INS) {
        standIns.pollFirstEntry();
      }
    }
  }

  /**
   * In CSV a bare NULL is null already, so one that is a value has been quoted to say that it is
   * text.
   */
  private static boolean isQuotedNull(Rows rows, Slice written) {
    return requireNonNull(rows.format()).name() == Format.CSV
        && written.toString().equalsIgnoreCase("null");
  }

  private static Sightings.Sighting sighting(Rows rows, String column, String value) {
    return new Sightings.Sighting(
        rows.file().toString(),
        rows.number(),
        column,
        value.substring(0, Math.min(60, value.length())));
  }

  Sightings sightings(SortedMap<Long, DayRows> days) {
    return new Sightings(forms, standIns, zones, zonedLead, shifts, integers, points, days);
  }

  /** Notes a column's first integer, which lies so many rows after the current one. */
  void integer(Rows rows, int ahead, String column, Slice written) {
    integers.put(
        column,
        new Sightings.Sighting(
            rows.file().toString(), rows.number() + ahead, column, written.toString()));
  }

  boolean hasSeenInteger(String column) {
    return integers.containsKey(column);
  }

  /**
   * Whether {@link #time} would note nothing of the time that has just been read, or only count it
   * as in UTC.
   */
  boolean isIdle(Times times) {
    return (times.forms & ~formsSeen) == 0 && times.shift == 0 && !times.is(TimeForm.ZONED);
  }

  /** Counts so many idle times that have said that they are in UTC. */
  void timesInUtc(int count) {
    zonedLead -= count;
  }
}
