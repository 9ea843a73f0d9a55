package dev.tenon.engine.steps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Span;
import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Places;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each kind of step on batches alone, against nested loops, whatever the batches, the memory and
 * the way.
 */
class StepMatcherTest {
  private static final int WINDOW = 12;
  private static final int SEEDS = Integer.getInteger("tenon.seeds", 12);

  private static final Span SHORT = Span.fixed(5);

  @TempDir Path dir;
  private Rivals rivals = Rivals.NONE;
  private final Storage storage = Storage.anywhere();

  private record Row(int number, long key, long time) {}

  private enum Case {
    FIRST_LOOKUP(Step.Kind.LOOKUP),
    LAST_LOOKUP(Step.Kind.LOOKUP),
    LATEST(Step.Kind.LATEST),
    HISTORY(Step.Kind.HISTORY),
    LAST_CREDIT(Step.Kind.LABEL),
    ALL_CREDIT(Step.Kind.LABEL);

    final Step.Kind kind;

    Case(Step.Kind kind) {
      this.kind = kind;
    }
  }

  private static BuildLayout layout(Case tried) {
    return layout(tried, Span.fixed(WINDOW), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
  }

  private static BuildLayout layout(
      Case tried, Span window, StepSpec.Credit credit, String count, TimeSpan bounds) {
    boolean label = tried.kind == Step.Kind.LABEL;
    Step.Table table = new Step.Table("input", "-", InputSpec.USUAL, "time", false);
    Step step =
        new Step(
            tried.kind,
            "step",
            table,
            List.of("key"),
            List.of("key"),
            List.of(),
            List.of(),
            "",
            false,
            tried == Case.LAST_LOOKUP ? Rule.Duplicates.LAST : Rule.Duplicates.FIRST,
            new TimeWindow(
                ZoneOffset.UTC,
                Span.ZERO,
                label
                    ? List.of(Span.ZERO)
                    : tried == Case.HISTORY ? List.of(window, SHORT) : List.of(window),
                label ? window : Span.ZERO,
                false,
                true,
                tried == Case.LATEST),
            tried == Case.ALL_CREDIT ? StepSpec.Credit.ALL : credit,
            null,
            false,
            Observed.UNSTATED,
            "mark",
            label ? count : null,
            tried != Case.HISTORY
                ? List.of()
                : List.of(
                    new Step.Measure("rows", Step.Statistic.COUNT, null, window),
                    new Step.Measure("most", Step.Statistic.MAX, "number", window),
                    new Step.Measure("last", Step.Statistic.LAST, "number", window),
                    new Step.Measure("sum", Step.Statistic.SUM, "number", SHORT)));
    BuildPlan plan =
        new BuildPlan(
            new BuildPlan.Recipe(
                table,
                List.of(step),
                null,
                "weight",
                Format.PARQUET,
                Compression.NONE,
                100,
                "UTC",
                null),
            bounds,
            Path.of("-"),
            false,
            false,
            false,
            false,
            List.of(),
            0,
            new Places(null, Map.of()));
    Shape shape =
        new Shape(
            Format.PARQUET,
            Stream.of("key", "time", "number")
                .map(name -> new Column(name, Column.Type.INT64))
                .toList());
    return new BuildLayout(plan, Wiring.direct(plan.steps()), List.of(shape, shape));
  }

  /** Returns the step's columns for one leader row, or nothing if it finds no row. */
  private static List<Long> byLoops(Case tried, Row leader, List<Row> leaders, List<Row> input) {
    List<Row> own = input.stream().filter(row -> row.key == leader.key).toList();
    Comparator<Row> byTime = Comparator.comparingLong(Row::time).thenComparingInt(Row::number);
    List<Long> found =
        (switch (tried) {
              case FIRST_LOOKUP, LAST_LOOKUP -> own.stream();
              case LATEST ->
                  own.stream()
                      .filter(row -> row.time >= leader.time - WINDOW && row.time <= leader.time)
                      .sorted(byTime);
              case HISTORY ->
                  own.stream()
                      .filter(row -> row.time >= leader.time - WINDOW && row.time < leader.time)
                      .sorted(byTime);
              case LAST_CREDIT, ALL_CREDIT ->
                  own.stream()
                      .filter(row -> row.time >= leader.time && row.time < leader.time + WINDOW)
                      .filter(
                          row ->
                              tried == Case.ALL_CREDIT
                                  || leaders.stream()
                                      .noneMatch(
                                          rival ->
                                              rival.key == row.key
                                                  && rival.time <= row.time
                                                  && byTime.compare(rival, leader) > 0))
                      .sorted(byTime);
            })
            .map(row -> (long) row.number)
            .toList();
    long count = found.size();
    return found.isEmpty()
        ? List.of()
        : switch (tried) {
          case FIRST_LOOKUP -> List.of(found.get(0));
          case LAST_LOOKUP, LATEST -> List.of(found.get(found.size() - 1));
          case HISTORY ->
              List.of(
                  count,
                  Collections.max(found),
                  found.get(found.size() - 1),
                  found.stream()
                      .filter(
                          number ->
                              input.get(number.intValue()).time >= leader.time - SHORT.micros())
                      .reduce(0L, Long::sum));
          case LAST_CREDIT, ALL_CREDIT -> List.of(1L, found.get(0), count);
        };
  }

  /** A third of the rows have one key. */
  private static List<Row> rows(Random random, int times) {
    return IntStream.range(0, random.nextInt(400))
        .mapToObj(
            at ->
                new Row(at, random.nextInt(3) == 0 ? 0 : random.nextInt(40), random.nextInt(times)))
        .toList();
  }

  private static Keyed batch(List<Row> rows, boolean asText) {
    long[] numbers = rows.stream().mapToLong(Row::number).toArray();
    Vector keys = Vector.of(rows.stream().mapToLong(Row::key).toArray());
    return new Keyed(
        asText ? KeyVectors.texts(keys) : keys,
        new Moments(rows.stream().mapToLong(Row::time).toArray(), null),
        numbers,
        Batch.of(Vector.of(numbers)));
  }

  private Keys stored(List<Row> rows, int batchRows, boolean asText) throws IOException {
    Path file = dir.resolve(UUID.randomUUID().toString());
    try (BatchFileWriter out = new BatchFileWriter(Files.newOutputStream(file), 1, 0)) {
      for (int from = 0; from < rows.size(); from += batchRows) {
        out.add(0, batch(rows.subList(from, Math.min(rows.size(), from + batchRows)), asText));
      }
    }
    return Keys.of(storage, file, 0);
  }

  private static List<Long> values(Batch batch, int row) {
    return batch.columns.stream().map(column -> column.longs()[row]).toList();
  }

  private List<List<Long>> partitioned(BuildLayout layout, Keys leaders, Keys input, long memory)
      throws IOException {
    return outcome(layout, OwnRows.APART, leaders, input, memory).found;
  }

  private record Outcome(List<List<Long>> found, StepCounts counts) {}

  private Outcome outcome(BuildLayout layout, OwnRows own, Keys leaders, Keys input, long memory)
      throws IOException {
    List<List<Long>> found = new ArrayList<>(Collections.nCopies((int) leaders.rows(), List.of()));
    List<Long> order = new ArrayList<>();
    StepCounts counts =
        new StepMatcher(
                layout,
                0,
                own,
                rivals,
                Long::toString,
                memory,
                new Scratch(storage, dir).staging(),
                () -> {})
            .run(
                leaders,
                input,
                answers -> {
                  for (int at = 0; at < answers.size; at++) {
                    order.add(answers.origins[at]);
                    found.set((int) answers.origins[at], values(answers.values, at));
                  }
                });
    assertThat(order).isSorted().doesNotHaveDuplicates();
    return new Outcome(found, counts);
  }

  @ParameterizedTest
  @EnumSource(Case.class)
  void everyWayGivesTheAnswersOfNestedLoops(Case tried) throws IOException {
    BuildLayout layout = layout(tried);
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<Row> leaders = rows(random, 150);
      // A lookup's input has no times.
      List<Row> input = rows(random, tried.kind == Step.Kind.LOOKUP ? 1 : 150);
      List<List<Long>> expected =
          leaders.stream().map(leader -> byLoops(tried, leader, leaders, input)).toList();
      int batchRows = new int[] {1, 7, 1000}[seed % 3];
      Keys probes = stored(leaders, batchRows, random.nextBoolean());
      Keys rows = stored(input, batchRows, random.nextBoolean());
      for (long memory : new long[] {4000, 40_000, 1 << 24}) {
        assertThat(partitioned(layout, probes, rows, memory))
            .as("seed %d, memory %d", seed, memory)
            .isEqualTo(expected);
      }
      if (tried.kind != Step.Kind.LABEL) {
        Batch all =
            new Broadcast(layout, 0, rows, Long::toString).probing().of(batch(leaders, false));
        assertThat(IntStream.range(0, all.size).mapToObj(row -> values(all, row)))
            .as("seed %d", seed)
            .containsExactlyElementsOf(
                expected.stream()
                    .map(found -> found.isEmpty() ? values(layout.absent(0), 0) : found)
                    .toList());
      }
    }
  }

  private static List<Row> oneKey(Random random, int count, int times) {
    return IntStream.range(0, count).mapToObj(at -> new Row(at, 7, random.nextInt(times))).toList();
  }

  @ParameterizedTest
  @EnumSource(Case.class)
  void aKeyInSlicesGivesTheAnswersAndCountsOfOneTable(Case tried) throws IOException {
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
      Random random = new Random(seed);
      int times = List.of(3, 40, 2000).get(seed % 3);
      BuildLayout layout =
          layout(
              tried,
              Span.fixed(SHORT.micros() + random.nextInt(times)),
              null,
              random.nextBoolean() ? "count" : null,
              new TimeSpan(0, times / 2));
      List<Row> input = oneKey(random, 300, tried.kind == Step.Kind.LOOKUP ? 1 : times);
      // The first leader rows may be rows of the input themselves.
      boolean shared = random.nextBoolean();
      int count = random.nextBoolean() ? 3 : 100;
      List<Row> leaders = shared ? input.subList(0, count) : oneKey(random, count, times);
      OwnRows own = shared ? new OwnRows(origin -> origin, origin -> origin) : OwnRows.APART;
      Keys probes = stored(leaders, 50, false);
      Keys rows = stored(input, 50, false);

      assertThat(outcome(layout, own, probes, rows, 8000))
          .as("seed %d", seed)
          .usingRecursiveComparison()
          .ignoringFields("counts.unmatchedKeys")
          .isEqualTo(outcome(layout, own, probes, rows, 1 << 24));
    }
  }

  @ParameterizedTest
  @EnumSource(Case.class)
  void fourTimesTheRowsOfALargeKeyMoveAboutFourTimesTheBytes(Case tried) throws IOException {
    BuildLayout layout =
        layout(tried, Span.fixed(50_000), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
    long[] read = new long[2];
    for (int size = 0; size < 2; size++) {
      List<Row> rows =
          oneKey(new Random(1), 4000 << (2 * size), tried.kind == Step.Kind.LOOKUP ? 1 : 100_000);
      Keys keys = stored(rows, 500, false);
      storage.traffic().read.reset();
      outcome(layout, OwnRows.APART, keys, keys, 400_000);
      read[size] = storage.traffic().read.sum();
    }

    assertThat(read[1]).isBetween(3 * read[0], 6 * read[0]);
  }

  @ParameterizedTest
  @EnumSource(
      value = Case.class,
      names = {"LATEST", "HISTORY", "LAST_CREDIT", "ALL_CREDIT"})
  void aClockChangeLeavesTheSameLeaderRowsInDoubtInSlices(Case tried) throws IOException {
    rivals =
        new Rivals(
            null,
            true,
            List.of(),
            false,
            Set.of(),
            List.of(),
            List.of(new ClockShift(new TimeSpan(400, 499), 100)));
    BuildLayout layout =
        layout(tried, Span.fixed(600), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
    Keys rows = stored(oneKey(new Random(1), 500, 1200), 50, false);
    Set<Integer> counts = new HashSet<>();
    for (long time : new long[] {-150, 200, 450, 550, 800, 1050, 1500}) {
      Keys probe = stored(List.of(new Row(0, 7, time)), 1, false);
      int doubts = outcome(layout, OwnRows.APART, probe, rows, 1 << 24).counts.doubts().size();
      counts.add(doubts);

      assertThat(outcome(layout, OwnRows.APART, probe, rows, 8000).counts.doubts())
          .as("at %d", time)
          .hasSize(doubts);
    }
    assertThat(counts).containsExactlyInAnyOrder(0, 1);
  }

  /**
   * Only rows 2n and 2n + 1 are close enough to change places, and only a latest row's neighbour is
   * in doubt.
   */
  @Test
  void twoRowsThatMaySwapAreSeenOnEitherSideOfACut() throws IOException {
    List<Row> input =
        IntStream.range(0, 400)
            .mapToObj(at -> new Row(at, 7, at / 2 * 1000L + at % 2 * 5L))
            .toList();
    Keys rows = stored(input, 50, false);
    BuildLayout layout =
        layout(Case.LATEST, Span.fixed(900), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
    for (long time = 0; time < 200_000; time += 1000) {
      rivals =
          new Rivals(
              null,
              true,
              List.of(),
              false,
              Set.of(),
              List.of(),
              List.of(new ClockShift(new TimeSpan(time, time), 10)));
      Keys probe = stored(List.of(new Row(0, 7, time + 500)), 1, false);

      assertThat(outcome(layout, OwnRows.APART, probe, rows, 4000).counts.doubts())
          .as("in a step at %d", time)
          .hasSize(1);
      assertThat(searched(layout, probe, rows, 4000)).as("in a search at %d", time).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LATEST", "HISTORY", "ALL_CREDIT"})
  void aSearchFindsTheSameLeaderRowInDoubtWithAnyMemory(Case tried) throws IOException {
    BuildLayout layout = layout(tried);
    Set<Integer> counts = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      long start = random.nextInt(3000);
      rivals =
          new Rivals(
              null,
              true,
              List.of(),
              false,
              Set.of(),
              List.of(),
              List.of(new ClockShift(new TimeSpan(start, start + 7), 8)));
      Keys probes = stored(rows(random, 3000), 30, false);
      Keys rows = stored(rows(random, 3000), 30, false);
      List<Long> inOneTable = searched(layout, probes, rows, 1 << 24);
      counts.add(inOneTable.size());

      assertThat(searched(layout, probes, rows, 4000)).as("seed %d", seed).isEqualTo(inOneTable);
    }
    assertThat(counts).containsExactlyInAnyOrder(0, 1);
  }

  /** As in a log of local times, no row lies in the second pass of the repeated span. */
  @ParameterizedTest
  @EnumSource(names = {"LATEST", "HISTORY", "ALL_CREDIT"})
  void eachLeaderRowNearAClockChangeIsInDoubtInSlicesJustAsInOneTable(Case tried)
      throws IOException {
    BuildLayout layout =
        layout(tried, Span.fixed(100), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
    Set<Integer> counts = new HashSet<>();
    for (int seed = 0; seed < Math.max(1, SEEDS / 3); seed++) {
      Random random = new Random(seed);
      List<Row> input = new ArrayList<>(oneKey(random, 40 + 30 * (seed % 4), 900));
      input.removeIf(row -> row.time >= 500 && row.time < 600);
      LongSummaryStatistics repeated =
          input.stream()
              .mapToLong(Row::time)
              .filter(time -> time >= 400 && time < 500)
              .summaryStatistics();
      rivals =
          new Rivals(
              null,
              true,
              List.of(),
              false,
              Set.of(),
              List.of(),
              List.of(new ClockShift(new TimeSpan(repeated.getMin(), repeated.getMax()), 100)));
      Keys rows = stored(input, 10, false);
      for (long time = 280L + seed; time < 740; time += 17) {
        Keys probe = stored(List.of(new Row(0, 7, time)), 1, false);
        List<Long> inOneTable = searched(layout, probe, rows, 1 << 24);
        counts.add(inOneTable.size());

        assertThat(searched(layout, probe, rows, 1500))
            .as("seed %d at %d", seed, time)
            .isEqualTo(inOneTable);
      }
    }
    assertThat(counts).containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void aRowThatIsTooOldUnderOneReadingMayBeTheLatestUnderTheOther() throws IOException {
    rivals =
        new Rivals(
            null,
            true,
            List.of(),
            false,
            Set.of(),
            List.of(),
            List.of(new ClockShift(new TimeSpan(410, 490), 100)));
    BuildLayout layout =
        layout(Case.LATEST, Span.fixed(150), StepSpec.Credit.LAST, "count", TimeSpan.ALL);
    Keys probe = stored(List.of(new Row(0, 7, 620)), 1, false);
    List<Row> input = List.of(new Row(0, 7, 410), new Row(1, 7, 490), new Row(2, 7, 610));

    assertThat(searched(layout, probe, stored(input.subList(0, 2), 2, false), 1 << 24)).hasSize(1);
    assertThat(searched(layout, probe, stored(input, 2, false), 1 << 24)).isEmpty();
  }

  private List<Long> searched(BuildLayout layout, Keys probes, Keys rows, long memory)
      throws IOException {
    Step step = layout.plan.steps().get(0);
    Splitter splitter = new Splitter(new Scratch.Staging(storage, dir), memory, () -> {});
    return new RivalSearch(rivals, step.window(), RivalSearch.Takes.of(step), 1)
        .run(probes.batches(), rows.batches(), memory, splitter).stream()
            .map(Doubt::leader)
            .toList();
  }
}
