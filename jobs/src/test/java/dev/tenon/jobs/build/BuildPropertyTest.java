package dev.tenon.jobs.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.build.BuildReport;
import dev.tenon.api.join.Format;
import dev.tenon.join.scan.Movement;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every kind of step against nested loops, with ties, nulls, window edges, composite keys and keys
 * from earlier steps.
 */
class BuildPropertyTest {
  private static final long HOUR = 3600;
  private static final long START = 1_709_251_200;
  private static final List<Column> COLUMNS =
      List.of(
          new Column("n", Column.Type.INT64),
          new Column("a", Column.Type.TEXT),
          new Column("b", Column.Type.TEXT),
          new Column("ts", Column.Type.INT64),
          new Column("v", Column.Type.INT64),
          new Column("x", Column.Type.DOUBLE));

  /** Files are cut into ranges, keys go to several partitions, and no step's rows fit in memory. */
  private static final Movement TINY = new Movement(3000, () -> 0, 1500);

  @TempDir Path dir;

  private static List<Map<String, Object>> table(Random random, int rows) {
    List<Map<String, Object>> table = new ArrayList<>();
    for (int number = 0; number < rows; number++) {
      Map<String, Object> row = new LinkedHashMap<>();
      row.put("n", (long) number);
      row.put(
          "a",
          number > 0 && random.nextInt(15) == 0
              ? null
              : "a" + (random.nextInt(4) == 0 ? 0 : random.nextInt(12)));
      row.put("b", number > 0 && random.nextInt(15) == 0 ? null : "b\n" + random.nextInt(3));
      row.put("ts", START + HOUR * random.nextInt(72));
      row.put(
          "v", number > 0 && random.nextInt(5) == 0 ? null : (Object) (random.nextLong() >> 12));
      row.put(
          "x",
          number > 0 && random.nextInt(5) == 0
              ? null
              : Math.scalb(random.nextDouble() - 0.5, random.nextInt(80) - 40));
      table.add(row);
    }
    return table;
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 3));
  }

  private static long time(Map<String, Object> row) {
    return (Long) row.get("ts");
  }

  /** One step, as the build names it and as loops work it out. */
  private record Naive(
      String kind,
      String prefix,
      List<String> key,
      List<String> leaderKey,
      int window,
      int delay,
      boolean choice,
      List<Map<String, Object>> rows) {
    String json() {
      String own =
          switch (kind) {
            case "lookup" ->
                "'duplicates': '" + (choice ? "last" : "first") + "', 'select': ['n', 'b']";
            case "latest" ->
                "'strict': "
                    + choice
                    + ", 'delay': '"
                    + delay
                    + "h', 'select': ['n', 'b']"
                    + (window < 5 ? "" : ", 'max-age': '" + window + "h'");
            case "label" ->
                "'window': '"
                    + window
                    + "h', 'mark': '"
                    + prefix
                    + "mark', 'count': '"
                    + prefix
                    + "count', 'select': ['n', 'b']";
            default ->
                "'delay': '"
                    + delay
                    + "h', 'columns': {'rows': {'count': '*', 'window': '"
                    + 2 * window
                    + "h'}, "
                    + Stream.of("count v", "sum v", "sum x", "mean v", "min x", "max v", "last v")
                        .map(
                            one ->
                                "'"
                                    + one.replace(' ', '_')
                                    + "': {'"
                                    + one.replace(" ", "': '")
                                    + "', 'window': '"
                                    + window
                                    + "h'}")
                        .collect(Collectors.joining(", "))
                    + "}";
          };
      return "{'"
          + kind
          + "': {'input': '"
          + prefix
          + "', 'prefix': '"
          + prefix
          + "', 'key': "
          + Json.of(key)
          + ", 'leader-key': "
          + Json.of(leaderKey)
          + ", "
          + own
          + "}}";
    }

    static List<Object> keyOf(Map<String, Object> row, List<String> columns) {
      return columns.stream().map(row::get).toList();
    }

    boolean meets(Map<String, Object> leader, Map<String, Object> row) {
      return keyOf(row, key).stream().allMatch(Objects::nonNull)
          && keyOf(row, key).equals(keyOf(leader, leaderKey));
    }

    void add(Map<String, Object> leader, List<Map<String, Object>> leaders) {
      long at = time(leader);
      long known = at - delay * HOUR;
      List<Map<String, Object>> same = rows.stream().filter(row -> meets(leader, row)).toList();
      List<Map<String, Object>> byTime =
          same.stream().sorted(Comparator.comparingLong(BuildPropertyTest::time)).toList();
      switch (kind) {
        case "lookup" -> take(leader, same, choice);
        case "latest" ->
            take(
                leader,
                byTime.stream()
                    .filter(
                        row ->
                            (choice ? time(row) < known : time(row) <= known)
                                && (window < 5 || at - time(row) <= window * HOUR))
                    .toList(),
                true);
        case "label" -> {
          List<Map<String, Object>> credited =
              byTime.stream()
                  .filter(
                      row ->
                          time(row) - at <= window * HOUR
                              && owner(row, leaders).equals(leader.get("n")))
                  .toList();
          leader.put(prefix + "mark", credited.isEmpty() ? 0L : 1L);
          take(leader, credited, false);
          leader.put(prefix + "count", (long) credited.size());
        }
        default -> {
          leader.put(
              prefix + "rows",
              byTime.stream()
                  .filter(row -> time(row) < known && time(row) >= known - window * HOUR * 2)
                  .count());
          measure(
              leader,
              byTime.stream()
                  .filter(row -> time(row) < known && time(row) >= known - window * HOUR)
                  .toList());
        }
      }
    }

    Object owner(Map<String, Object> row, List<Map<String, Object>> leaders) {
      Map<String, Object> best = null;
      for (Map<String, Object> leader : leaders) {
        if (time(leader) <= time(row)
            && (best == null || time(leader) >= time(best))
            && meets(leader, row)) {
          best = leader;
        }
      }
      return best == null ? -1L : best.get("n");
    }

    void take(Map<String, Object> leader, List<Map<String, Object>> found, boolean last) {
      Stream.of("n", "b")
          .forEach(
              name ->
                  leader.put(
                      prefix + name,
                      found.isEmpty() ? null : found.get(last ? found.size() - 1 : 0).get(name)));
    }

    void measure(Map<String, Object> leader, List<Map<String, Object>> found) {
      List<Long> whole =
          found.stream().map(row -> (Long) row.get("v")).filter(Objects::nonNull).toList();
      List<Double> floats =
          found.stream().map(row -> (Double) row.get("x")).filter(Objects::nonNull).toList();
      long sum = whole.stream().reduce(0L, Math::addExact);
      leader.put(prefix + "count_v", (long) whole.size());
      leader.put(prefix + "sum_v", sum);
      leader.put(
          prefix + "sum_x",
          Double.parseDouble(
              floats.stream()
                  .map(BigDecimal::new)
                  .reduce(BigDecimal.ZERO, BigDecimal::add)
                  .toString()));
      leader.put(prefix + "mean_v", whole.isEmpty() ? null : (double) sum / whole.size());
      leader.put(prefix + "min_x", floats.stream().min(Double::compare).orElse(null));
      leader.put(prefix + "max_v", whole.stream().max(Long::compare).orElse(null));
      leader.put(prefix + "last_v", whole.isEmpty() ? null : whole.get(whole.size() - 1));
    }
  }

  private static List<Naive> steps(Random random, List<String> kinds) {
    List<Naive> steps = new ArrayList<>();
    for (String kind : kinds) {
      List<String> key = random.nextBoolean() ? List.of("a") : List.of("a", "b");
      Naive before = steps.isEmpty() ? null : steps.get(random.nextInt(steps.size()));
      boolean chained =
          key.size() == 2
              && before != null
              && !before.kind.equals("history")
              && random.nextBoolean();
      steps.add(
          new Naive(
              kind,
              kind + steps.size() + "_",
              key,
              chained ? List.of("a", before.prefix + "b") : key,
              random.nextInt(20),
              random.nextInt(3),
              random.nextBoolean(),
              table(random, 20 + random.nextInt(250))));
    }
    return steps;
  }

  private static String prepare(
      Builds builds, Random random, List<Map<String, Object>> leaders, List<Naive> steps)
      throws IOException {
    List<Format> formats = List.of(Format.PARQUET, Format.CSV, Format.JSONL);
    Format format = formats.get(random.nextInt(3));
    builds.write("leader/1", format, COLUMNS, leaders.subList(0, 40));
    builds.write("leader/2", format, COLUMNS, leaders.subList(40, leaders.size()));
    for (Naive step : steps) {
      builds.write(step.prefix, formats.get(random.nextInt(3)), COLUMNS, step.rows);
    }
    return "'leader': {'input': 'leader', 'time': 'ts'}, 'add': ["
        + steps.stream().map(Naive::json).collect(Collectors.joining(", "))
        + "]";
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyStepGivesWhatLoopsGiveInAnyMemoryAndDayByDay(int seed) throws IOException {
    Random random = new Random(seed);
    List<String> kinds = new ArrayList<>(List.of("lookup", "latest", "history", "label", "label"));
    Collections.shuffle(kinds, random);
    List<Naive> steps = steps(random, kinds);
    List<Map<String, Object>> leaders = table(random, 200);
    try (Builds small = new Builds(dir, TINY, 40_000);
        Builds large = new Builds(dir, TINY, 64 << 20)) {
      String build = prepare(small, random, leaders, steps);
      steps.forEach(step -> leaders.forEach(leader -> step.add(leader, leaders)));

      BuildReport report = small.ok(build);
      assertThat(small.rows())
          .isEqualTo(leaders.stream().map(row -> Values.json(row).replace('"', '\'')).toList());
      assertThat(large.ok(build)).isEqualTo(report);
      for (int at = 0; at < steps.size(); at++) {
        Naive step = steps.get(at);
        assertThat(report.steps().get(at).input().rows()).isEqualTo(step.rows.size());
        assertThat(report.steps().get(at).found())
            .isEqualTo(
                leaders.stream()
                    .filter(
                        row ->
                            row.get(step.prefix + "n") != null
                                || (Long) row.getOrDefault(step.prefix + "rows", 0L) > 0)
                    .count());
      }

      String thinned = build + ", 'negative-rate': 0.5, 'seed': " + seed;
      large.ok(thinned);
      List<String> whole = large.rows();
      List<String> days = new ArrayList<>();
      for (int day = 1; day <= 3; day++) {
        large.ok(thinned + ", 'from': '2024-03-0" + day + "', 'to': '2024-03-0" + (day + 1) + "'");
        days.addAll(large.rows());
      }
      assertThat(days).containsExactlyInAnyOrderElementsOf(whole).hasSizeBetween(50, 199);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aLaterRowNeverChangesAFeature(int seed) throws IOException {
    Random random = new Random(seed);
    List<Naive> steps = steps(random, List.of("latest", "history", "latest"));
    List<Map<String, Object>> leaders = table(random, 150);
    long now = START + 36 * HOUR;
    List<List<String>> results = new ArrayList<>();
    try (Builds builds = new Builds(dir, TINY, 64 << 20)) {
      for (int round = 0; round < 2; round++) {
        builds.ok(prepare(builds, random, leaders, steps));
        results.add(builds.rows());
        for (Naive step : steps) {
          step.rows.removeIf(row -> time(row) > now);
          step.rows.addAll(0, table(random, 200).stream().filter(row -> time(row) > now).toList());
        }
      }
    }
    assertThat(results.get(0)).isNotEqualTo(results.get(1));
    IntStream.range(0, leaders.size())
        .filter(row -> time(leaders.get(row)) <= now)
        .forEach(row -> assertThat(results.get(1).get(row)).isEqualTo(results.get(0).get(row)));
  }
}
