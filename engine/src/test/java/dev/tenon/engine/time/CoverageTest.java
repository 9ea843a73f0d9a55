package dev.tenon.engine.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.plan.Observed;
import java.time.LocalDate;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CoverageTest {
  private static final long MONDAY = LocalDate.parse("2024-03-04").toEpochDay();

  /** A day has many rows for '#', two for '.' and none for '-'. A '!' is none, and is missing. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "##########!##########",
        "####!!!!!!!!!!####",
        "########!!!!!!#########!!!!!!!!!########",
        "#####!!!!!#####!!!!!#####!!!!!#####",
        "#####--#####--#####--#####--#####",
        "#------#------#------#------#------#------#------#",
        "#-#-#-#-#-#-#-#-#-#-#-#-#-#-#",
        "........------.........---------........"
      })
  void onlyTheGapsOfALogThatRunsDayAfterDayAreMissing(String log) {
    SortedMap<Long, DayRows> days = new TreeMap<>();
    SortedSet<Long> all = new TreeSet<>();
    SortedSet<Long> missing = new TreeSet<>();
    for (int at = 0; at < log.length(); at++) {
      long day = MONDAY + at;
      long noon = (day * 24 + 12) * 3_600_000_000L;
      all.add(day);
      switch (log.charAt(at)) {
        case '#' -> days.put(day, new DayRows(noon, noon, 500));
        case '.' -> days.put(day, new DayRows(noon, noon, 2));
        case '!' -> missing.add(day);
        default -> {}
      }
    }

    assertThat(new Coverage(days, Observed.UNSTATED, false).missing(all, true, 0))
        .isEqualTo(missing);
  }
}
