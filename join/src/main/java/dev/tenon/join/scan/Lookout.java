package dev.tenon.join.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.join.time.DayRows;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.TimeForm;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Values;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Gathers the {@link Sightings} of the rows that one reader passes. */
final class Lookout {
  private final List<String> notNulls;
  private final SortedMap<TimeForm, Sightings.Sighting> forms = new TreeMap<>();
  private final TreeMap<String, Sightings.Sighting> standIns = new TreeMap<>();
  private final TreeSet<String> zones = new TreeSet<>();
  private int formsSeen;

  Lookout(InputSpec spec) {
    notNulls = spec.notNulls();
  }

  /** The time has just been read from the row's wanted column of this number. */
  void time(Rows rows, int number, String column, Times times) {
    if (times.is(TimeForm.ZONED)
        && zones.add(times.named.getId())
        && zones.size() > Sightings.MAX_ZONES) {
      zones.pollLast();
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
    return new Sightings(forms, standIns, zones, days);
  }
}
