package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Works out every reading of random input by nested loops. A build must stop if two of them differ,
 * go on if none do, and give the one that an option names.
 */
class ReadingsPropertyTest {
  private static final long HOUR = 3600;
  private static final long DAY = 24 * HOUR;

  /** New York's clocks went back from 02:00 to 01:00 at this moment. */
  private static final long CHANGE = Instant.parse("2024-11-03T06:00:00Z").getEpochSecond();

  @TempDir Path dir;
  private Builds builds;

  private record Row(String key, long time) {}

  private enum Kind {
    LATEST("latest", "'max-age': '2h'"),
    COUNT("history", "'columns': {'v': {'count': '*', 'window': '2h'}}"),
    LABEL("label", "'window': '2h', 'credit': 'all', 'observed': 'all'");

    final String step;
    final String options;

    Kind(String step, String options) {
      this.step = step;
      this.options = options;
    }

    /** A row's value is its number. */
    List<String> answers(List<Row> leaders, List<Row> rows) {
      List<String> answers = new ArrayList<>();
      for (Row leader : leaders) {
        long from = leader.time - (this == LABEL ? 0 : 2 * HOUR);
        long until = leader.time + (this == LABEL ? 2 * HOUR : this == LATEST ? 1 : 0);
        List<Integer> inside =
            IntStream.range(0, rows.size())
                .boxed()
                .filter(at -> rows.get(at).key.equals(leader.key))
                .filter(at -> rows.get(at).time >= from && rows.get(at).time < until)
                .sorted(Comparator.comparing(at -> rows.get(at).time))
                .toList();
        answers.add(
            String.valueOf(
                this == COUNT
                    ? (Object) inside.size()
                    : inside.isEmpty() ? null : inside.get(this == LABEL ? 0 : inside.size() - 1)));
      }
      return answers;
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 9));
  }

  @BeforeEach
  void start() {
    builds = new Builds(dir);
  }

  @AfterEach
  void stop() {
    builds.close();
  }

  private static List<Row> rows(Random random, int count, long from, long span) {
    return IntStream.range(0, count)
        .mapToObj(at -> new Row("" + (1 + random.nextInt(2)), from + random.nextLong(span)))
        .toList();
  }

  private static List<Row> moved(List<Row> rows, LongUnaryOperator move) {
    return rows.stream().map(row -> new Row(row.key, move.applyAsLong(row.time))).toList();
  }

  private void write(String name, List<Row> rows, Function<Instant, Object> time)
      throws IOException {
    builds.write(
        name,
        IntStream.range(0, rows.size())
            .mapToObj(
                at ->
                    "%s,%s,%d\n"
                        .formatted(
                            rows.get(at).key,
                            time.apply(Instant.ofEpochSecond(rows.get(at).time)),
                            at))
            .collect(Collectors.joining("", name.equals("l.csv") ? "k,ts,n\n" : "k,ts,v\n", "")));
  }

  private static String build(Kind kind, String top, String leader, String step) {
    return ("%s'leader': {%s'input': 'l.csv', 'time': 'ts'}, 'add': [{'%s': {%s'input': 'f.csv',"
            + " 'key': 'k', %s}}]")
        .formatted(top, leader, kind.step, step, kind.options);
  }

  private List<String> answers(String build) throws IOException {
    builds.ok(build);
    return builds.rows().stream()
        .map(row -> String.valueOf(Json.parse(row.replace('\'', '"'), Map.class).get("v")))
        .toList();
  }

  /** A label may also stop for a row that lies in its window under one reading and is not first. */
  private void assertStopsIfTheyDiffer(
      Kind kind, Set<List<String>> readings, String build, String option) throws IOException {
    if (readings.size() > 1) {
      assertThat(builds.refused(build)).contains(option);
    } else if (kind == Kind.LATEST || builds.run(build).failure() == null) {
      assertThat(readings).containsExactly(answers(build));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachRowOfARepeatedHourMayBeOfEitherPass(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Kind kind = Kind.values()[seed % 3];
    LongUnaryOperator first = time -> time >= CHANGE && time < CHANGE + HOUR ? time - HOUR : time;
    LongUnaryOperator second = time -> time < CHANGE && time >= CHANGE - HOUR ? time + HOUR : time;
    List<Row> leaders = moved(rows(random, 2, CHANGE - 3 * HOUR, 7 * HOUR), first);
    List<Row> rows = moved(rows(random, 4, CHANGE - 2 * HOUR, 4 * HOUR), first);
    Function<Instant, Object> local =
        time -> time.atZone(ZoneId.of("America/New_York")).toLocalDateTime();
    write("l.csv", leaders, local);
    write("f.csv", rows, local);

    Set<List<String>> readings = new HashSet<>();
    for (int passes = 0; passes < 1 << 6; passes++) {
      int[] bits = {passes << 1};
      LongUnaryOperator either =
          time -> ((bits[0] >>= 1) & 1) == 0 ? time : second.applyAsLong(time);
      readings.add(kind.answers(moved(leaders, either), moved(rows, either)));
    }
    String zone = "'zone': 'America/New_York', ";
    assertStopsIfTheyDiffer(kind, readings, build(kind, zone, "", ""), "clock-change: later");
    assertThat(
            answers(build(kind, zone, "'clock-change': 'earlier', ", "'clock-change': 'later', ")))
        .isEqualTo(kind.answers(leaders, moved(rows, second)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        // The leader's row is inside the bounds at its second instant alone, and then its first.
        "01:30 | 03:00 | LATEST | 'from': '2024-11-03T06:00:00Z',",
        "01:30 | 03:00 | LATEST | 'to': '2024-11-03T06:00:00Z',",
        // The step's row is within reach at its second instant alone.
        "03:10 | 01:30 | COUNT | 'from': '2024-11-03T08:00:00Z',"
      })
  void aRepeatedTimeMayLieOnEitherSideOfABound(String leader, String row, Kind kind, String bound)
      throws IOException {
    builds.write("l.csv", "k,ts\n1,2024-11-03 %s\n2,2024-11-03 00:10\n".formatted(leader));
    builds.write("f.csv", "k,ts,v\n1,2024-11-03 %s,7\n".formatted(row));

    assertThat(builds.refused(build(kind, "'zone': 'America/New_York', " + bound, "", "")))
        .contains("counts at only one of 2024-11-03T05:30:00Z and 2024-11-03T06:30:00Z");
  }

  @ParameterizedTest
  @CsvSource({"2024-11-03 01:30, 2024-11-03 03:00", "2024-11-03 00:00, 2024-11-03 01:30"})
  void aRepeatedTimeMayDecideWhatIsCensored(String leader, String end) throws IOException {
    builds.write("l.csv", "k,ts\n1,%s\n1,2024-11-02 12:00\n".formatted(leader));
    builds.write("f.csv", "k,ts,v\n1,2024-11-02 12:30,7\n2,%s,8\n".formatted(end));

    assertThat(
            builds.refused(
                "'zone': 'America/New_York', 'leader': {'input': 'l.csv', 'time': 'ts'}, 'add':"
                    + " [{'label': {'input': 'f.csv', 'key': 'k', 'window': '2h'}}]"))
        .contains("clock-change: later");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void timesWithNoZoneMayBeInTheOtherInputs(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Kind kind = Kind.values()[seed % 3];
    List<Row> leaders = rows(random, 2, CHANGE, 12 * HOUR);
    List<Row> rows = rows(random, 3, CHANGE, 12 * HOUR);
    ZoneOffset offset = ZoneOffset.ofHours(2);
    boolean stated = seed % 2 == 0;
    write(
        "l.csv",
        leaders,
        time -> stated ? time.atOffset(offset).toLocalDateTime() : time.atOffset(offset));
    write("f.csv", rows, time -> time.atOffset(offset).toLocalDateTime());

    List<String> there = kind.answers(leaders, rows);
    List<String> inUtc = kind.answers(leaders, moved(rows, time -> time + 2 * HOUR));
    String leader = stated ? "'zone': '+02:00', " : "";
    assertStopsIfTheyDiffer(
        kind, Set.copyOf(List.of(there, inUtc)), build(kind, "", leader, ""), "zone: UTC");
    assertThat(answers(build(kind, "", leader, "'zone': '+02:00', "))).isEqualTo(there);
    assertThat(answers(build(kind, "", leader, "'zone': 'UTC', "))).isEqualTo(inUtc);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachColumnHasOneUnitOfItsOwn(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Kind kind = Kind.values()[seed % 3];
    List<Row> leaders = rows(random, 5, CHANGE, 6 * HOUR);
    List<Row> rows = rows(random, 8, CHANGE, 6 * HOUR);
    String ours = "000".repeat(random.nextInt(4));
    int theirs = random.nextInt(4);
    write("l.csv", leaders, time -> time.getEpochSecond() + ours);
    write("f.csv", rows, time -> time.getEpochSecond() + "000".repeat(theirs));
    assertThat(answers(build(kind, "", "", ""))).isEqualTo(kind.answers(leaders, rows));

    long odd = rows.get(random.nextInt(rows.size())).time;
    int other = (theirs + 1 + random.nextInt(3)) % 4;
    write(
        "f.csv",
        rows,
        time ->
            time.getEpochSecond() + "000".repeat(time.getEpochSecond() == odd ? other : theirs));
    assertThat(builds.refused(build(kind, "", "", ""))).contains("A column has one unit");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keysMayBeSpelledInTwoWays(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Kind kind = Kind.values()[seed % 3];
    List<Row> leaders = rows(random, 3, CHANGE, 2 * HOUR);
    List<Row> rows = rows(random, 3, CHANGE, 2 * HOUR);
    Function<Row, Row> pointed = row -> new Row(row.key + ".0", row.time);
    write("l.csv", leaders, time -> time);
    write("f.csv", rows.stream().map(pointed).toList(), time -> time);
    List<String> same = kind.answers(leaders, rows);
    List<String> none = kind.answers(leaders, List.of());
    if (!same.equals(none)) {
      assertThat(builds.refused(build(kind, "", "", ""))).contains("type: {k: double}");
    }
    assertThat(answers(build(kind, "", "", "'type': {'k': 'double'}, "))).isEqualTo(same);
    assertThat(answers(build(kind, "", "", "'type': {'k': 'text'}, "))).isEqualTo(none);
    write("l.csv", leaders.stream().map(pointed).toList(), time -> time);
    assertThat(answers(build(kind, "", "", ""))).isEqualTo(same);

    Function<Row, Row> lost = row -> new Row(row.key.replace("2", "NaN"), row.time);
    write("l.csv", leaders.stream().map(lost).toList(), time -> time);
    write("f.csv", rows.stream().map(lost).toList(), time -> time);
    List<String> nulled = kind.answers(leaders.stream().map(lost).toList(), rows);
    assertStopsIfTheyDiffer(
        kind, Set.copyOf(List.of(same, nulled)), build(kind, "", "", ""), "not-null");
    assertThat(answers(build(kind, "", "", "'null': 'NaN', "))).isEqualTo(nulled);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aWindowNeedsEveryDayOfASteadyLog(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    long start = LocalDate.of(2024, 3, 1).toEpochDay();
    long hole = start + 4 + random.nextInt(4);
    long holeEnd = hole + 1 + random.nextInt(6);
    List<Row> rows = new ArrayList<>();
    for (long day = start; day < start + 16; day++) {
      rows.addAll(rows(random, day >= hole && day < holeEnd ? 0 : 20, day * DAY, DAY));
    }
    long near = (random.nextBoolean() ? hole : holeEnd) * DAY;
    List<Row> leaders = rows(random, 1, near - 3 * HOUR, 6 * HOUR);
    write("l.csv", leaders, time -> time);
    write("f.csv", rows, time -> time);

    long time = leaders.get(0).time;
    if (time > hole * DAY && time - 2 * HOUR < holeEnd * DAY) {
      assertThat(builds.refused(build(Kind.COUNT, "", "", ""))).contains("has no rows on");
    } else {
      assertThat(answers(build(Kind.COUNT, "", "", "")))
          .isEqualTo(Kind.COUNT.answers(leaders, rows));
    }
    assertThat(answers(build(Kind.COUNT, "", "", "'observed': 'all', ")))
        .isEqualTo(Kind.COUNT.answers(leaders, rows));
  }
}
