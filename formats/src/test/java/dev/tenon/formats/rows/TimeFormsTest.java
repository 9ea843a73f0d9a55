package dev.tenon.formats.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.storage.bytes.Bytes;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeFormsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-03-02 04:59:00.000 America/New_York      |        | 2024-03-02T09:59:00Z
          2024-07-02 10:00 AM America/Argentina/Salta   |        | 2024-07-02T13:00:00Z
          2024-03-02T10:00:00+01:00[Europe/Paris]       |        | 2024-03-02T09:00:00Z
          2024-03-02 10:00:00 -0600 CST                 |        | 2024-03-02T16:00:00Z
          2024-03-02 10:00:00 CET                       |        | 2024-03-02T09:00:00Z
          2024-03-02 10:00:00 GMT+0530                  |        | 2024-03-02T04:30:00Z
          2024-03-02 10:00:00 CST                       |        |
          2024-03-02 10:00:00 Mars/Olympus              |        |
          1709373600.000000007                          |        | 2024-03-02T10:00:00.000000007Z
          1709373600000000007                           |        | 2024-03-02T10:00:00.000000007Z
          -0.25                                         |        | 1969-12-31T23:59:59.750Z
          20240302100000.5                              |        | 2024-03-02T10:00:00.500Z
          253402214400                                  |        | 9999-12-31T00:00:00Z
          253402300799999                               |        | 9999-12-31T23:59:59.999Z
          253402214400000000                            |        | 9999-12-31T00:00:00Z
          -62135596800000                               |        | 0001-01-01T00:00:00Z
          19784                                         | days   | 2024-03-02T00:00:00Z
          45353.416666667                               | excel  | 2024-03-02T10:00:00Z
          45353.5                                       |        |
          1709373600000000                              | micros | 2024-03-02T10:00:00Z
          """)
  void readsATimeToTheNanosecondOrNotAtAll(String text, String format, Instant expected) {
    Times times = new Times("UTC", format);
    assertThat(
            times.read(Bytes.of(text)) ? Times.instant(times.micros).plusNanos(times.nanos) : null)
        .isEqualTo(expected);
  }

  @Test
  void farTimesSortWhereTheyBelong() {
    Times times = new Times("Asia/Tokyo", null);
    List<Long> read = new ArrayList<>();
    for (Object time :
        List.of("-infinity", "0001-01-01", "2024-03-02", "9999-12-31 23:59:59", "Infinity")) {
      assertThat(times.read(time)).isTrue();
      read.add(times.micros);
    }
    assertThat(read).isSorted().doesNotHaveDuplicates();
    assertThat(times.read(LocalDate.ofEpochDay(Integer.MAX_VALUE))).isTrue();
    assertThat(Times.text(times.micros)).isEqualTo("infinity");
  }

  @Test
  void numbersAreReadInBulkOnlyWhereEachWouldBeReadAlike() {
    Random random = new Random(1);
    int inBulk = 0;
    for (String format :
        Arrays.asList(null, "seconds", "millis", "micros", "nanos", "days", "yyyyMMddHH")) {
      Times times = new Times("America/New_York", format);
      for (int round = 0; round < 4000; round++) {
        long least = (long) Math.pow(10, 3 + 15 * random.nextDouble());
        long greatest = least + (long) (least * random.nextDouble() * 3);
        long unit = times.microsOfUnit(least, greatest);
        if (unit > 0) {
          inBulk++;
          assertThat(times.read(least)).isTrue();
          int forms = times.forms;
          for (long value : new long[] {least, random.nextLong(least, greatest + 1), greatest}) {
            assertThat(times.read(value)).isTrue();
            assertThat(List.of(times.stamp, times.micros, (long) times.forms))
                .containsExactly(value, value * unit, (long) forms);
          }
        }
      }
    }
    assertThat(inBulk).isGreaterThan(500);
  }

  /** With a space in front, a time goes through the pattern that knows all forms. */
  @Test
  void theCommonFormIsReadAsThePatternReadsIt() {
    Random random = new Random(1);
    int read = 0;
    for (int round = 0; round < 20_000; round++) {
      StringBuilder text =
          new StringBuilder("2024-03-31T02:30:59.123456789".substring(0, 18 + random.nextInt(12)));
      text.append(random.nextBoolean() ? "Z" : "");
      text.setCharAt(random.nextInt(text.length()), "0123456789 T:-./Z".charAt(random.nextInt(17)));
      Times times = new Times(round % 2 == 0 ? "Europe/Berlin" : "+05:30", null);
      List<Object> common = outcome(times, text.toString());
      assertThat(common).as("%s", text).isEqualTo(outcome(times, " " + text));
      read += common.isEmpty() ? 0 : 1;
    }
    assertThat(read).isGreaterThan(2000);
  }

  private static List<Object> outcome(Times times, String text) {
    return times.read(Bytes.of(text))
        ? List.of(times.micros, times.nanos, times.stamp, times.shift, times.forms)
        : List.of();
  }
}
