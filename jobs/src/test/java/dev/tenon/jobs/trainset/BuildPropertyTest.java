package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.Format;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every kind of step against {@link NaiveStep nested loops}, with ties, nulls, window edges to the
 * nanosecond, a clock change, dates, composite keys and keys from earlier steps.
 */
class BuildPropertyTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("n", Column.Type.INT64),
          new Column("a", Column.Type.TEXT),
          new Column("b", Column.Type.TEXT),
          new Column("ts", Column.Type.TEXT),
          new Column("v", Column.Type.INT64),
          new Column("x", Column.Type.DOUBLE));

  /** Files are cut into ranges, keys go to several partitions, and no step's rows fit in memory. */
  private static final Movement TINY = new Movement(3000, () -> 0, 1500);

  /** The clocks of the zone go forward on the second of the four days from here. */
  private static final ZonedDateTime START = LocalDate.of(2024, 3, 9).atStartOfDay(NaiveStep.ZONE);

  @TempDir Path dir;

  private static List<Map<String, Object>> table(Random random, int rows, boolean dates) {
    List<Map<String, Object>> table = new ArrayList<>();
    for (int number = 0; number < rows; number++) {
      Map<String, Object> row = new LinkedHashMap<>();
      row.put("n", (long) number);
      row.put(
          "a",
          number > 0 && random.nextInt(15) == 0
              ? null
              : "a" + (random.nextInt(3) == 0 ? 0 : random.nextInt(6)));
      row.put("b", number > 0 && random.nextInt(15) == 0 ? null : "b\n" + random.nextInt(2));
      ZonedDateTime time =
          START
              .plusHours(number == 0 ? 0 : number == 1 ? 94 : random.nextInt(95))
              .plusNanos(random.nextInt(5) / 3 * (1L + random.nextInt(2)));
      row.put("ts", dates ? time.toLocalDate().toString() : time.toInstant().toString());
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

  static IntStream fewSeeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 3));
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 48));
  }

  private static List<NaiveStep> steps(
      Random random, List<String> kinds, List<Map<String, Object>> leaders) {
    List<NaiveStep> steps = new ArrayList<>();
    for (String kind : kinds) {
      List<String> key = random.nextBoolean() ? List.of("a") : List.of("a", "b");
      NaiveStep before = steps.isEmpty() ? null : steps.get(random.nextInt(steps.size()));
      boolean chained =
          key.size() == 2
              && before != null
              && !before.kind().equals("history")
              && random.nextBoolean();
      boolean own = kind.equals("label") && random.nextInt(3) == 0;
      String dates = own || random.nextInt(4) > 0 ? null : random.nextBoolean() ? "start" : "end";
      steps.add(
          new NaiveStep(
              kind,
              kind + steps.size() + "_",
              key,
              chained ? List.of("a", before.prefix() + "b") : key,
              random.nextInt(3) == 0
                  ? "1d"
                  : kind.equals("history") && random.nextInt(5) == 0
                      ? "all"
                      : (2 + random.nextInt(20)) + "h",
              random.nextInt(3),
              random.nextBoolean(),
              random.nextBoolean() ? "all" : "last",
              dates,
              random.nextBoolean(),
              own ? leaders : table(random, 20 + random.nextInt(80), dates != null)));
    }
    return steps;
  }

  private static String prepare(
      Builds builds, Random random, List<Map<String, Object>> leaders, List<NaiveStep> steps)
      throws IOException {
    List<Format> formats = List.of(Format.PARQUET, Format.CSV, Format.JSONL);
    Format format = formats.get(random.nextInt(3));
    builds.write("leader/1", format, COLUMNS, leaders.subList(0, leaders.size() / 3));
    builds.write("leader/2", format, COLUMNS, leaders.subList(leaders.size() / 3, leaders.size()));
    List<String> added = new ArrayList<>();
    for (NaiveStep step : steps) {
      boolean own = step.rows().equals(leaders);
      if (!own) {
        builds.write(step.prefix(), formats.get(random.nextInt(3)), COLUMNS, step.rows());
      }
      added.add(step.json(own ? "leader" : step.prefix()));
    }
    return "'zone': '"
        + NaiveStep.ZONE
        + "', 'leader': {'input': 'leader', 'time': 'ts'}, 'add': "
        + added;
  }

  /**
   * It adds the steps' columns to copies of the leader's rows, and leaves the censored ones out.
   */
  private static List<Map<String, Object>> byLoops(
      List<Map<String, Object>> leaders, List<NaiveStep> steps) {
    List<Map<String, Object>> rows =
        leaders.stream().<Map<String, Object>>map(LinkedHashMap::new).toList();
    for (NaiveStep step : steps) {
      rows.forEach(leader -> step.add(leader, rows, step.rows().equals(leaders)));
    }
    return rows.stream()
        .filter(row -> steps.stream().noneMatch(step -> step.censors(row)))
        .toList();
  }

  private static List<String> json(List<Map<String, Object>> rows) {
    return rows.stream().map(row -> Values.json(row).replace('"', '\'')).toList();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyStepGivesWhatLoopsGive(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    List<String> kinds = new ArrayList<>(List.of("lookup", "latest", "history", "label", "label"));
    Collections.shuffle(kinds, random);
    List<Map<String, Object>> leaders = table(random, 90, false);
    List<NaiveStep> steps = steps(random, kinds, leaders);
    boolean small = seed % 8 == 0;
    try (Builds builds =
        new Builds(dir, small ? TINY : Movement.USUAL, small ? 20_000 : 64 << 20)) {
      BuildReport report = builds.ok(prepare(builds, random, leaders, steps));
      List<Map<String, Object>> expected = byLoops(leaders, steps);
      assertThat(builds.rows()).isEqualTo(json(expected));
      assertThat(report.leader().censored()).isEqualTo(leaders.size() - expected.size());
      for (int at = 0; at < steps.size(); at++) {
        String prefix = steps.get(at).prefix();
        assertThat(report.steps().get(at).input().rows()).isEqualTo(steps.get(at).rows().size());
        assertThat(report.steps().get(at).found())
            .isEqualTo(
                expected.stream()
                    .filter(
                        row ->
                            row.get(prefix + "n") != null
                                || (Long) row.getOrDefault(prefix + "rows", 0L) > 0)
                    .count());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void neitherMemoryNorBoundsChangeARow(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    List<Map<String, Object>> leaders = table(random, 150, false);
    List<NaiveStep> steps = steps(random, List.of("latest", "label", "history", "label"), leaders);
    try (Builds small = new Builds(dir, TINY, 20_000);
        Builds large = new Builds(dir, TINY, 64 << 20)) {
      String build =
          prepare(small, random, leaders, steps) + ", 'negative-rate': 0.5, 'seed': " + seed;
      assertThat(large.ok(build)).isEqualTo(small.ok(build));
      List<String> whole = large.rows();
      large.ok(build + ", 'to': '2024-03-10'");
      List<String> parts = new ArrayList<>(large.rows());
      large.ok(build + ", 'from': '2024-03-10'");
      parts.addAll(large.rows());
      assertThat(parts).containsExactlyInAnyOrderElementsOf(whole).hasSizeBetween(30, 149);
    }
  }

  @Test
  void aLabelThatNamesNoCreditStopsJustWhereTheTwoDiffer() throws IOException {
    int stops = 0;
    int rounds = 24;
    try (Builds builds = new Builds(dir, Movement.USUAL, 64 << 20)) {
      for (int seed = 0; seed < rounds; seed++) {
        Random random = new Random(seed * 7919L);
        List<Map<String, Object>> leaders = table(random, 15, false);
        List<Map<String, Object>> rows = seed % 3 == 0 ? leaders : table(random, 12, false);
        // No row lies just at the end of such a window, where the two credits differ by definition.
        Function<String, List<NaiveStep>> label =
            credit ->
                List.of(
                    new NaiveStep(
                        "label",
                        "l_",
                        List.of("a"),
                        List.of("a"),
                        "750m",
                        0,
                        false,
                        credit,
                        null,
                        true,
                        rows));
        List<String> last = json(byLoops(leaders, label.apply("last")));
        String build = prepare(builds, random, leaders, label.apply(null));
        if (last.equals(json(byLoops(leaders, label.apply("all"))))) {
          builds.ok(build);
          assertThat(builds.rows()).isEqualTo(last);
        } else {
          assertThat(builds.refused(build)).contains("credit: all", "credit: last");
          stops++;
        }
      }
    }
    assertThat(stops).isBetween(3, rounds - 3);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aLaterRowNeverChangesAFeature(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    List<Map<String, Object>> leaders = table(random, 150, false);
    List<NaiveStep> steps = steps(random, List.of("latest", "history", "latest"), leaders);
    Instant now = START.plusHours(36).toInstant();
    List<List<String>> results = new ArrayList<>();
    try (Builds builds = new Builds(dir, TINY, 64 << 20)) {
      for (int round = 0; round < 2; round++) {
        builds.ok(prepare(builds, random, leaders, steps));
        results.add(builds.rows());
        for (NaiveStep step : steps) {
          step.rows().removeIf(row -> step.time(row).isAfter(now));
          step.rows()
              .addAll(
                  0,
                  table(random, 200, step.dates() != null).stream()
                      .filter(row -> step.time(row).isAfter(now))
                      .toList());
        }
      }
    }
    assertThat(results.get(0)).isNotEqualTo(results.get(1));
    IntStream.range(0, leaders.size())
        .filter(row -> !Instant.parse((String) leaders.get(row).get("ts")).isAfter(now))
        .forEach(row -> assertThat(results.get(1).get(row)).isEqualTo(results.get(0).get(row)));
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void neitherBatchesNorTheWayChangeAByteOrACount(int seed) throws IOException {
    Random random = new Random(seed * 104_729L);
    List<Map<String, Object>> leaders = table(random, 60, false);
    List<NaiveStep> steps = steps(random, List.of("lookup", "history", "label", "latest"), leaders);
    // With little memory every step is split, and its most frequent key takes several tables.
    try (Builds broadcast = new Builds(dir, Movement.USUAL, 64 << 20);
        Builds split =
            new Builds(dir, new Movement(64 << 20, () -> 0, 32 << 20, 1 + seed % 3 * 3), 4000)) {
      String build = prepare(broadcast, random, leaders, steps);
      assertThat(split.ok(build)).isEqualTo(broadcast.ok(build));
      assertThat(split.rows()).isEqualTo(json(byLoops(leaders, steps)));
    }
  }
}
