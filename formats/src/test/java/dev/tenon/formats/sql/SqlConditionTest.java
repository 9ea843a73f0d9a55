package dev.tenon.formats.sql;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Untyped;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlConditionTest {
  private static final Map<String, Object> ROW =
      Map.ofEntries(
          entry("n", 10L),
          entry("f", 0.1f),
          entry("cell", new Untyped("9")),
          entry("other", new Untyped("10")),
          entry("stamp", new Untyped("2024-03-01T10:00:00.000000001Z")),
          entry("seconds", new Untyped("1709287200")),
          entry("text", "it's"),
          entry("yes", true),
          entry("day", LocalDate.of(2024, 3, 1)),
          entry("at", Instant.parse("2024-03-01T10:00:00Z")),
          entry("user.age", 31L),
          entry("odd name", Double.NaN));

  private static boolean holds(String sql, Map<String, ?> row) {
    SqlCondition condition = new SqlCondition(sql, "--where", InputSpec.USUAL);
    return condition.holds(column -> row.get(condition.columns().get(column)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n = 10",
        "n <> 11 and not n != 10",
        "n / 4 = 2.5",
        "-n + 3 * 2 = -4",
        "n % 4 = 2",
        "f = 0.1",
        "0.1 + 0.2 = 0.3",
        "cell < 10",
        "cell::text > '10'",
        "cell < other",
        "n / 3 * 3 = n",
        "n > 0 is true",
        "not n > 0 is false",
        "none > 0 is not true is true",
        "n in (1, 10) is true and n between 1 and 2 is false",
        "none is not distinct from null and n is distinct from none",
        "day = cast('2024-03-01' as date) and day = '2024-03-01'::date",
        "at::date = day and at::time = '10:00' and at::text = '2024-03-01 10:00:00+00'",
        "at like '2024-03-01 10%' and at like '2024-03-01T10%'",
        "'infinity'::date > '9999-12-31' and ('-infinity'::timestamp)::text = '-infinity'",
        "at < 'infinity' and day > '-infinity'::date and day = 20240301",
        "stamp < '2024-03-01 12:00' and stamp = '2024-03-01 11:00:00.000000001+01'",
        "stamp > at and stamp::date = '2024-03-01'",
        "seconds > '2024-02-29' and seconds < '2024-03-02'",
        "2.5::int = 3 and 2.5e0::int = 2 and -cell::int = -9",
        "try_cast(text as int) is null and f::text = '0.1' and 1e22::text = '1e+22'",
        "(((((((((((n))))))))))) = 10 /* Ten. */ -- Still ten.\n",
        "text = 'it''s'",
        "text like 'i_%s'",
        "text ilike 'IT%'",
        "text not like 'i!%' escape '!'",
        "yes",
        "yes is true",
        "none is not true",
        "none is null",
        "n is not null",
        "n in (1, 10, null)",
        "n not in (1, 2) and yes",
        "not n in (1, 2) or not yes",
        "n between 10 and 10",
        "day = '2024-03-01'",
        "at > day",
        "at < timestamp '2024-03-01 10:00:01'",
        "day >= date '2024-03-01'",
        "user.age > 30",
        "\"odd name\" > 1e300",
        "none = 1 or yes",
        "not (none = 1 and not yes)",
        "n / 0 is null",
        "n = 1 and n = 2 or n = 10",
        "not n = 1 and yes"
      })
  void aConditionThatHoldsFailsOnceNegated(String sql) {
    assertThat(holds(sql, ROW)).isTrue();
    assertThat(holds("not (" + sql + ")", ROW)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "none = 1",
        "none",
        "n not in (1, null)",
        "none like '%'",
        "none + 1 > 0",
        "none = 1 and yes",
        "n between none and 11"
      })
  void anUnknownHoldsNeitherWay(String sql) {
    assertThat(holds(sql, ROW)).isFalse();
    assertThat(holds("not (" + sql + ")", ROW)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n >",
        "n = 1; drop table x",
        "n = 1 n",
        "lower(text) = 'a'",
        "n in (select 1)",
        "day > 2024-03-01",
        "text = 'open",
        "at < '2025'",
        "at < '2025-03'",
        "at < 2025",
        "'2025030110' > day",
        "at in ('soon')",
        "stamp < timestamp '2025'",
        "cell > '10'",
        "n < cast('ten' as int)",
        "n < 300::tinyint",
        "n::money > 1",
        "n < 1 < 2"
      })
  void whatIsNotEvaluatedIsRefused(String sql) {
    assertThatThrownBy(() -> holds(sql, ROW))
        .isInstanceOf(TenonException.class)
        .hasMessageStartingWith("--where");
  }

  @Test
  void whatWouldExhaustTheStackOrTakeAgesIsRefused() {
    for (String sql :
        List.of(
            "(".repeat(5000) + "n" + ")".repeat(5000),
            "not ".repeat(4000) + "yes",
            "n" + " + n".repeat(4000) + " > 0",
            "(".repeat(40) + "yes" + " in (true, false))".repeat(40))) {
      assertThatThrownBy(() -> holds(sql, ROW)).hasMessageContaining("more simply");
    }
    assertThat(holds("n in (" + "1, ".repeat(6000) + "10)", ROW)).isTrue();
    assertThat(holds("text <> '" + "''".repeat(9000) + "'", ROW)).isTrue();
  }

  @Test
  void textsThatSpellTimesAreComparedAndRuledOutAsTimes() {
    Map<String, String> row = Map.of("t", "2024-03-02T01:00:00+14:00");
    assertThat(holds("t < '2024-03-01 12:00'", row)).isTrue();
    assertThat(holds("t::text < '2024-03-01 12:00'", row)).isFalse();
    Bounds texts = new Bounds(row.get("t"), "2024-03-04", false, true);
    for (int day : List.of(1, 9)) {
      String sql = "t = '2024-03-0" + day + " 11:00'";
      assertThat(new SqlCondition(sql, "--where", InputSpec.USUAL).mayHold(column -> texts))
          .isEqualTo(day == 1);
    }
  }

  @Test
  void cellsAreReadByTheInputsTimeFormatAndConstantsInItsZone() {
    InputSpec spec =
        InputSpec.USUAL.with("timeFormat", "dd/MM/yyyy HH:mm").with("zone", "Asia/Tokyo");
    Untyped cell = new Untyped("31/01/2024 08:00");
    for (String sql :
        List.of("t < '2024-02-01'", "t = '2024-01-30 23:00Z'", "t::date = '2024-01-31'")) {
      assertThat(new SqlCondition(sql, "--where", spec).holds(column -> cell)).as(sql).isTrue();
    }
    assertThatThrownBy(() -> new SqlCondition("t < '2025'", "--where", spec).holds(column -> cell))
        .hasMessageContaining("write a whole date");
  }

  @Test
  void boundsRuleOutCastTimes() {
    LocalDateTime first = LocalDateTime.of(2024, 3, 1, 10, 0);
    Bounds twoDays = new Bounds(first, first.plusDays(1), false, true);
    Map.of(
            "t::date = '2024-03-01'", true,
            "t::date > '2024-03-02'", false,
            "cast('2024-03-03' as date) <= t", false,
            "t > '2024-03-02 11:00'::timestamp is true", false,
            "t > '2024-03-02 11:00'::timestamp is not true", true,
            "t::time = '00:00'", true)
        .forEach(
            (sql, may) ->
                assertThat(new SqlCondition(sql, "--where", InputSpec.USUAL).mayHold(t -> twoDays))
                    .as(sql)
                    .isEqualTo(may));
  }

  private static String condition(Random random, int depth) {
    String column = random.nextBoolean() ? "a" : "b";
    String relation = List.of("=", "<>", "<", "<=", ">", ">=").get(random.nextInt(6));
    int number = random.nextInt(7) - 3;
    return switch (random.nextInt(depth == 0 ? 5 : 9)) {
      case 0 -> column + " " + relation + " " + number;
      case 1 -> number + ".5 " + relation + " " + column;
      case 2 -> column + " is null";
      case 3 -> column + " in (" + number + ", 2)";
      case 4 -> "a + b " + relation + " " + number;
      case 6 -> "(" + condition(random, depth - 1) + ") is " + random.nextBoolean();
      case 5 -> "not (" + condition(random, depth - 1) + ")";
      default ->
          "("
              + condition(random, depth - 1)
              + (random.nextBoolean() ? ") and (" : ") or (")
              + condition(random, depth - 1)
              + ")";
    };
  }

  @Test
  void boundsNeverRuleOutARowThatPasses() {
    int ruledOut = 0;
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      String sql = condition(random, 2);
      List<Map<String, Long>> rows =
          Stream.generate(
                  () ->
                      Stream.of("a", "b")
                          .filter(column -> random.nextInt(4) > 0)
                          .collect(
                              Collectors.toMap(column -> column, column -> random.nextLong(7) - 3)))
              .limit(1 + random.nextInt(3))
              .toList();
      boolean may =
          new SqlCondition(sql, "--where", InputSpec.USUAL)
              .mayHold(
                  column -> {
                    List<Long> values =
                        rows.stream()
                            .map(row -> row.get(column))
                            .filter(Objects::nonNull)
                            .sorted()
                            .toList();
                    return values.isEmpty()
                        ? Bounds.of(null)
                        : new Bounds(
                            values.get(0),
                            values.get(values.size() - 1),
                            values.size() < rows.size(),
                            true);
                  });
      assertThat(may || rows.stream().noneMatch(row -> holds(sql, row)))
          .as("%s over %s", sql, rows)
          .isTrue();
      ruledOut += may ? 0 : 1;
    }
    assertThat(ruledOut).isGreaterThan(200);
  }
}
