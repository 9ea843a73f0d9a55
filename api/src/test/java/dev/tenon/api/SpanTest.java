package dev.tenon.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpanTest {
  private static long micros(ZonedDateTime time) {
    return time.toEpochSecond() * 1_000_000;
  }

  @ParameterizedTest
  @CsvSource({
    "1d, 2024-03-30T12:00+01:00, 2024-03-31T12:00+02:00",
    "24h, 2024-03-30T11:00+01:00, 2024-03-31T12:00+02:00",
    "1.5d, 2024-03-30T00:00+01:00, 2024-03-31T12:00+02:00",
    "2w, 2024-03-17T12:00+01:00, 2024-03-31T12:00+02:00",
    "1mo, 2024-02-29T12:00+01:00, 2024-03-31T12:00+02:00",
    "1y, 2023-02-28T12:00+01:00, 2024-02-29T12:00+01:00"
  })
  void aSpanGoesBackByTheCalendar(String text, ZonedDateTime start, ZonedDateTime end) {
    Span span = Span.of(text);
    assertThat(span.before(micros(end), ZoneId.of("Europe/Berlin"))).isEqualTo(micros(start));
    assertThat(micros(end) - micros(start)).isBetween(span.shortest(), span.longest());
  }

  @ParameterizedTest
  @CsvSource({
    "3M, months or minutes",
    "1.5mo, whole number of months",
    "101y, 36500d",
    "1201mo, 36500d",
    "7, is not like"
  })
  void aDoubtfulSpanIsRefused(String text, String reason) {
    assertThatThrownBy(() -> Span.of(text)).hasMessageContaining(reason);
  }

  @Test
  void itsTextIsReadAsTheSameSpan() {
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      String unit = List.of("ms", "s", "m", "h", "d", "w").get(random.nextInt(6));
      Span span =
          Span.of(
              BigDecimal.valueOf(random.nextInt(5000), random.nextInt(9)).toPlainString() + unit);
      assertThat(Span.of(span.toString())).isEqualTo(span);
    }
  }

  @Test
  void aPeriodHasDaysOfTheCalendarAndADurationHasHours() {
    assertThat(Span.of(Period.ofDays(1))).isEqualTo(Span.of("1d"));
    assertThat(Span.of(Duration.ofDays(1))).isEqualTo(Span.of("24h")).isNotEqualTo(Span.of("1d"));
    assertThat(Span.of(Period.ofYears(1))).hasToString("12mo");
    assertThatThrownBy(() -> Span.of(Period.of(0, 1, 1))).hasMessageContaining("both");
  }
}
