package dev.tenon.engine.scan;

import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.rows.TimeForm;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a scan has seen of an input's times and keys, which shows where they may have two readings.
 *
 * @param forms the first row with each
 * @param standIns the first row with each {@link StandInKeys stand-in} that no option has settled,
 *     by the value as it is matched
 * @param zones a few of those other than UTC that times name
 * @param zonedLead by how many rows those zones outnumber UTC
 * @param integers by key column, the first row whose key is a plain integer
 * @param points likewise for an integer with a point, such as 7.0, in CSV with no declared type
 * @param days by their number
 */
public record Sightings(
    SortedMap<TimeForm, Sighting> forms,
    SortedMap<String, Sighting> standIns,
    SortedSet<String> zones,
    long zonedLead,
    List<ClockShift> shifts,
    SortedMap<String, Sighting> integers,
    SortedMap<String, Sighting> points,
    SortedMap<Long, DayRows> days) {
  public static final Sightings NONE =
      new Sightings(
          new TreeMap<>(),
          new TreeMap<>(),
          new TreeSet<>(),
          0,
          List.of(),
          new TreeMap<>(),
          new TreeMap<>(),
          new TreeMap<>());

  /** A spreadsheet can spoil any number of keys. */
  static final int MAX_STAND_INS = 200;

  static final int MAX_ZONES = 4;

  /** A value as it is written, and where. */
  public record Sighting(String file, long row, String column, String value) {
    public String where() {
      return file + ", row " + row;
    }
  }

  public boolean has(TimeForm form) {
    return forms.containsKey(form);
  }

  /** The other rows come later in the input. */
  public Sightings plus(Sightings more) {
    TreeMap<String, Sighting> keys = firsts(standIns, more.standIns);
    // The words sort after the numbers, and are the ones to keep.
    while (keys.size() > MAX_STAND_INS) {
      keys.pollFirstEntry();
    }
    return new Sightings(
        firsts(forms, more.forms),
        keys,
        Stream.concat(zones.stream(), more.zones.stream())
            .sorted()
            .distinct()
            .limit(MAX_ZONES)
            .collect(Collectors.toCollection(TreeSet::new)),
        zonedLead + more.zonedLead,
        ClockShift.plus(shifts, more.shifts),
        firsts(integers, more.integers),
        firsts(points, more.points),
        DayRows.sum(days, more.days));
  }

  private static <K> TreeMap<K, Sighting> firsts(
      SortedMap<K, Sighting> earlier, SortedMap<K, Sighting> later) {
    TreeMap<K, Sighting> all = new TreeMap<>(later);
    all.putAll(earlier);
    return all;
  }

  Sightings withDays(SortedMap<Long, DayRows> others) {
    return new Sightings(forms, standIns, zones, zonedLead, shifts, integers, points, others);
  }

  Sightings after(long rowsBefore) {
    return new Sightings(
        after(forms, rowsBefore),
        after(standIns, rowsBefore),
        zones,
        zonedLead,
        shifts,
        after(integers, rowsBefore),
        after(points, rowsBefore),
        days);
  }

  private static <K> SortedMap<K, Sighting> after(SortedMap<K, Sighting> seen, long rowsBefore) {
    SortedMap<K, Sighting> moved = new TreeMap<>(seen);
    moved.replaceAll(
        (key, one) -> new Sighting(one.file, one.row + rowsBefore, one.column, one.value));
    return moved;
  }
}
