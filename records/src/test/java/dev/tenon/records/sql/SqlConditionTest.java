package dev.tenon.records.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.records.rows.Bounds;
import dev.tenon.records.rows.Untyped;
import java.time.Instant;
import java.time.LocalDate;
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
      Map.of(
          "n",
          10L,
          "f",
          0.1f,
          "cell",
          new Untyped("9"),
          "other",
          new Untyped("10"),
          "text",
          "it's",
          "yes",
          true,
          "day",
          LocalDate.of(2024, 3, 1),
          "at",
          Instant.parse("2024-03-01T10:00:00Z"),
          "user.age",
          31L,
          "odd name",
          Double.NaN);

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
        "cell > '10'",
        "cell < other",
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
        "(((((((((((n)))))))))))"
      })
  void whatIsNotEvaluatedIsRefused(String sql) {
    assertThatThrownBy(() -> holds(sql, ROW))
        .isInstanceOf(TenonException.class)
        .hasMessageStartingWith("--where");
  }

  private static String condition(Random random, int depth) {
    String column = random.nextBoolean() ? "a" : "b";
    String relation = List.of("=", "<>", "<", "<=", ">", ">=").get(random.nextInt(6));
    int number = random.nextInt(7) - 3;
    return switch (random.nextInt(depth == 0 ? 5 : 8)) {
      case 0 -> column + " " + relation + " " + number;
      case 1 -> number + ".5 " + relation + " " + column;
      case 2 -> column + " is null";
      case 3 -> column + " in (" + number + ", 2)";
      case 4 -> "a + b " + relation + " " + number;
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
