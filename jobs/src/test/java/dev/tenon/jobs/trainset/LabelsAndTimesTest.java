package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.jobs.explain.BuildExplanation;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a build assumes of labels, times and keys where nobody has told it. */
class LabelsAndTimesTest {
  @TempDir Path dir;
  private Builds builds;

  @BeforeEach
  void start() {
    builds = new Builds(dir);
  }

  @AfterEach
  void stop() {
    builds.close();
  }

  /** Rows are separated by semicolons. */
  private void write(String name, String header, String rows) throws IOException {
    builds.write(name, header + "\n" + rows.replace(';', '\n') + "\n");
  }

  private void logs(String leader, String other) throws IOException {
    write("l.csv", "k,ts", leader);
    write("f.csv", "k,ts,v", other);
  }

  private static String step(String kind, String options) {
    return "{'"
        + kind
        + "': {'input': 'f.csv', 'key': 'k'"
        + (options.isEmpty() ? "" : ", " + options)
        + "}}";
  }

  private static String build(String... steps) {
    return "'leader': {'input': 'l.csv', 'time': 'ts'}, 'add': " + List.of(steps);
  }

  private static String count(String window, String options) {
    return step(
        "history", "'columns': {'n': {'count': '*', 'window': '" + window + "'}}" + options);
  }

  /** The output's values of one column, joined by spaces. */
  private String column(String name, String build) throws IOException {
    builds.ok(build);
    return builds.rows().stream()
        .map(row -> String.valueOf(Json.parse(row.replace('\'', '"'), Map.class).get(name)))
        .collect(Collectors.joining(" "));
  }

  /** So many rows on each of these days of March. */
  private static String busy(int rows, int... days) {
    return IntStream.of(days)
        .boxed()
        .flatMap(
            day ->
                IntStream.range(0, rows)
                    .mapToObj(row -> String.format("a,2024-03-%02d %02d:30,1", day, row % 24)))
        .collect(Collectors.joining(";"));
  }

  @Test
  void aRowInTwoWindowsNeedsACredit() throws IOException {
    logs("a,2024-03-01;a,2024-03-02;a,2024-03-03", "a,2024-03-04,1;z,2024-05-01,1");
    assertThat(builds.refused(build(step("label", ""))))
        .contains("l.csv, row 2", "f.csv, row 2", "credit: all", "credit: last");
    assertThat(column("joined", build(step("label", "'credit': 'all'")))).isEqualTo("1 1 1");
    assertThat(column("joined", build(step("label", "'credit': 'last'")))).isEqualTo("0 0 1");
  }

  @Test
  void creditsThatGiveTheSameRowsAreNotAskedFor() throws IOException {
    logs("a,2024-03-01;a,2024-03-03", "a,2024-03-02,1;a,2024-03-04,2;z,2024-05-01,1");
    assertThat(column("v", build(step("label", "")))).isEqualTo("1 2");
    assertThat(builds.refused(build(step("label", "'count': 'n'")))).contains("credit: all");
  }

  @Test
  void aRowNeverLabelsItselfButAnotherOfItsTimesMay() throws IOException {
    write(
        "l.csv",
        "k,ts,paid",
        "a,2024-03-01 10:00,2024-03-01 10:00;b,2024-03-01 11:00,2024-04-01 00:00;b,2024-03-02"
            + " 11:00,2024-04-01 00:00");
    String own =
        build("{'label': {'input': 'l.csv', 'key': 'k', 'select': [], 'observed': 'all'%s}}");
    assertThat(column("joined", own.formatted(", 'time': 'paid'"))).isEqualTo("1 0 0");
    assertThat(column("joined", own.formatted(""))).isEqualTo("0 1 0");
    BuildExplanation explained =
        BuildExplanation.of(
            BuildRun.under(Storage.anywhere(), builds.out), List.of(), List.of("a"));
    assertThat(explained.toString()).contains("it is the leader row itself");
  }

  @Test
  void oneRowIsNeverBothLabelAndFeature() throws IOException {
    logs("a,2024-03-01", "a,2024-03-01,900;z,2024-06-01,1");
    String both = build(step("label", "'select': []%s"), step("latest", ""));
    assertThat(column("joined", both.formatted(""))).isEqualTo("1");
    assertThat(column("v", both.formatted(""))).isEqualTo("null");
    assertThat(column("joined", both.formatted(", 'strict': true"))).isEqualTo("0");
    assertThat(column("v", both.formatted(", 'strict': true"))).isEqualTo("900");
  }

  @Test
  void aLabelLogEndsAtItsLastTimeThatIsNotInTheFuture() throws IOException {
    logs(
        "a,2024-03-01 10:00;b,2024-03-01 11:00;c,2024-03-01 11:01",
        "c,2024-03-01 11:30,1;z,2024-03-01 12:00,0;z,2737-01-01 00:00,1;z,infinity,1");
    assertThat(column("k", build(step("label", "'window': '1h'")))).isEqualTo("a b");
    assertThat(column("k", build(step("label", "'window': '1h', 'where': 'v = 1'"))))
        .isEqualTo("a b");
    assertThat(column("k", build(step("label", "'window': '1h', 'observed': 'all'"))))
        .isEqualTo("a b c");
    assertThat(builds.refused(build(step("label", "'window': '3h'"))))
        .contains("Every leader row is censored", "2024-03-01T12:00:00Z", "observed: all");
    assertThat(builds.ok(build(step("label", "'window': '1h'")) + ", 'each': '1d'").days())
        .extracting(BuildReport.Day::outcome)
        .containsExactly(BuildReport.Outcome.OPEN);
  }

  @Test
  void boundsDoNotHideTheEndOfALog() throws IOException {
    write("l.csv", "k,ts", "a,2024-03-01 23:30");
    write("f/ts=2024-03-01/0.csv", "k", "z");
    write("f/ts=2024-04-01/0.csv", "k", "z");
    assertThat(
            column(
                "joined",
                build("{'label': {'input': 'f', 'key': 'k', 'window': '1h'}}")
                    + ", 'to': '2024-03-02'"))
        .isEqualTo("0");
  }

  @Test
  void aSteadyLogMayLackNoDayThatARowNeeds() throws IOException {
    logs("a,2024-03-04 12:00;a,2024-03-06 12:00", busy(24, 1, 2, 3, 4, 6, 7, 8, 9, 10));
    assertThat(builds.refused(build(count("1d", ""))))
        .contains("f has no rows on 2024-03-05,", "quiet: [2024-03-05]");
    assertThat(builds.refused(build(step("label", "'window': '1d'")))).contains("2024-03-05");
    assertThat(column("n", build(count("1d", ", 'quiet': ['2024-03-05']")))).isEqualTo("24 12");
    assertThat(column("n", build(count("1d", ", 'quiet': 'Tuesday'")))).isEqualTo("24 12");
    assertThat(column("n", build(count("1d", ", 'observed': 'all'")))).isEqualTo("24 12");
    assertThat(column("n", build(count("12h", "")))).isEqualTo("12 12");
    assertThat(column("v", build(step("latest", "")))).isEqualTo("1 1");
    assertThat(builds.ok(build(count("1d", "")) + ", 'each': '1d', 'to': '2024-03-06'").rows())
        .isEqualTo(1);
    assertThat(builds.ok(build(count("1d", "")) + ", 'each': '1d'").remarks().toString())
        .contains("2024-03-06 is left out: f has no rows on 2024-03-05");
    logs("a,2024-03-06 12:00", busy(19, 1, 2, 3, 4, 6, 7, 8, 9, 10));
    assertThat(column("n", build(count("1d", "")))).isEqualTo("12");
  }

  @Test
  void aFeatureIsForgivenOneDayAndALabelNeedsTheLogsStart() throws IOException {
    logs("a,2024-03-04 12:00", busy(24, 2, 3));
    assertThat(column("n", build(count("1d", "")))).isEqualTo("12");
    logs("a,2024-03-05 12:00", busy(24, 2, 3));
    assertThat(builds.refused(build(step("latest", "")))).contains("no rows on 2024-03-05,");
    assertThat(builds.refused(build(step("latest", "'observed': '..2024-03-04'"))))
        .contains("censored");
    logs("a,2024-03-01 12:00", busy(24, 2, 3));
    assertThat(column("n", build(count("1d", "")))).isEqualTo("0");
    assertThat(builds.refused(build(step("label", "'window': '1h'"))))
        .contains("no rows on 2024-03-01,");
  }

  @Test
  void strayRowsAndOldHolesDoNotCount() throws IOException {
    int[] days = IntStream.rangeClosed(1, 31).filter(day -> day != 2).toArray();
    String log =
        "a,1970-01-01 00:00,1;"
            + busy(24, days)
            + ";"
            + busy(24, 1, 2, 3, 4).replace("-03-", "-04-");
    logs("a,2024-04-03 12:00", log);
    assertThat(column("n", build(count("all", "")))).isEqualTo("781");
    logs("a,2024-03-30 12:00", log);
    assertThat(builds.refused(build(count("all", "")))).contains("no rows on 2024-03-02,");
  }

  @Test
  void aLogInDayFoldersIsSteadyHoweverSmall() throws IOException {
    write("l.csv", "k,ts", "a,2024-03-01 10:00;a,2024-03-02 10:00;a,2024-03-03 10:00");
    for (int day : List.of(1, 3, 4)) {
      write("f/2024/03/0" + day + "/0.csv", "k,ts", "a,2024-03-0" + day + " 10:10");
    }
    String label = build("{'label': {'input': 'f', 'key': 'k', 'window': '1h'}}");
    assertThat(builds.refused(label)).contains("no rows on 2024-03-02,");
    assertThat(builds.ok(label + ", 'each': '1d'").days())
        .extracting(BuildReport.Day::outcome)
        .containsExactly(
            BuildReport.Outcome.WRITTEN, BuildReport.Outcome.OPEN, BuildReport.Outcome.WRITTEN);
  }

  @Test
  void twoSnapshotsAreNoSteadyLog() throws IOException {
    write("l.csv", "k,ts", "a,2024-03-02 10:00");
    write("f/ts=2024-03-01/0.csv", "k,v", "a,1");
    write("f/ts=2024-03-03/0.csv", "k,v", "a,3");
    assertThat(column("v", build("{'latest': {'input': 'f', 'key': 'k'}}"))).isEqualTo("1");
  }

  @Test
  void aDateOnTheLeaderRowsOwnDayNeedsItsMoment() throws IOException {
    logs("a,2024-03-01 10:00", "a,2024-03-01,7;z,2024-06-01,1");
    assertThat(builds.refused(build(step("label", ""))))
        .contains("f.csv, row 2", "dates: start", "dates: end");
    assertThat(column("joined", build(step("label", "'dates': 'end'")))).isEqualTo("1");
    assertThat(column("v", build(step("latest", "")) + ", 'dates': 'start'")).isEqualTo("7");
    assertThat(column("v", build(step("latest", "'dates': 'end'")))).isEqualTo("null");
    assertThat(column("joined", build(step("label", "'window': '1h'")))).isEqualTo("0");
    assertThat(column("v", build(step("latest", "'delay': '1d'")))).isEqualTo("null");
    logs("a,2024-03-01 00:00;b,2024-03-02 00:00", "a,2024-03-01,7");
    assertThat(column("v", build(step("latest", "")))).isEqualTo("7 null");
  }

  @Test
  void timesWithNoZoneBesideZonedOnesNeedAZoneWhereItMatters() throws IOException {
    logs("a,2024-03-02 10:00 America/New_York", "a,2024-03-02 09:00,9;a,2024-03-02 13:00,13");
    assertThat(builds.refused(build(step("latest", ""))))
        .contains("f.csv, row 3", "zone: America/New_York", "zone: UTC");
    assertThat(column("v", build(step("latest", "'zone': 'America/New_York'")))).isEqualTo("9");
    assertThat(column("v", build(step("latest", "")) + ", 'zone': 'UTC'")).isEqualTo("13");
    logs("a,2024-03-03 10:00-05:00", "a,2024-03-02 09:00,9;a,2024-03-02 13:00,13");
    assertThat(column("v", build(step("latest", "")))).isEqualTo("13");
  }

  @Test
  void midnightsAreDatesOnlyWhereTheyAreAllThatALogHas() throws IOException {
    logs(
        "a,2024-03-07 10:00",
        IntStream.rangeClosed(1, 7)
            .mapToObj(day -> "a,2024-03-0" + day + " 00:00:00," + day)
            .collect(Collectors.joining(";", "", ";z,9999-12-31 23:59:59,0")));
    assertThat(builds.refused(build(step("latest", "")))).contains("dates: end");
    assertThat(builds.refused(build(step("latest", "")) + ", 'dates': 'end'"))
        .contains("dates: end");
    assertThat(column("v", build(step("latest", "'dates': 'end'")))).isEqualTo("6");
    logs("a,2024-03-07 10:00", "a,2024-03-06 23:00,1;a,2024-03-07 00:00,2");
    assertThat(column("v", build(step("latest", "")) + ", 'dates': 'end'")).isEqualTo("2");
    assertThat(builds.refused(build(step("latest", "'dates': 'end'"))))
        .contains("other rows have times of day");
  }

  @Test
  void eachOffsetOfALogAndItsEndCountForTheZone() throws IOException {
    logs("b,2024-07-01 10:00-04:00;a,2024-12-01 10:00-05:00", "a,2024-12-01 10:30,1");
    assertThat(builds.refused(build(step("latest", ""))))
        .contains("-04:00 and -05:00", "the name of its zone");
    logs("b,2024-07-01 10:00;a,2024-12-01 10:00-05:00", "a,2024-12-01 10:30,1");
    assertThat(builds.refused(build(step("latest", "")))).contains("zone: -05:00");
    logs("b,2024-02-01 10:00+09:00;a,2024-03-01 10:00+09:00", "z,2024-03-01 05:00,1");
    assertThat(builds.refused(build(step("label", "'window': '1h'")))).contains("zone: +09:00");
  }

  @Test
  void aLabelsFileUnderAnotherPathIsNoFeatureAtTheSameTime() throws IOException {
    logs("a,2024-03-01", "a,2024-03-01,900;z,2024-06-01,1");
    Files.createSymbolicLink(dir.resolve("g.csv"), dir.resolve("f.csv"));
    assertThat(
            builds.refused(
                build(step("label", "'select': []"), step("latest", "").replace("f.csv", "g.csv"))))
        .contains("strict: true");
  }

  @Test
  void aRefusedRunAndALeaderRowOfNeverDoNotBlockTheDays() throws IOException {
    logs("a,20240302;a,99991231", "a,2024-03-02 10:00,1;z,2024-03-04 10:00,1");
    assertThat(builds.refused(build(step("label", "")) + ", 'out': 'days'")).contains("censored");
    BuildReport report =
        builds.ok(build(step("label", "'window': '1d'")) + ", 'out': 'days', 'each': '1d'");
    assertThat(List.of(report.rows(), report.leader().filtered())).containsExactly(1L, 1L);
  }

  @Test
  void aWholeFloatFromAnEarlierStepIsAKey() throws IOException {
    write("l.csv", "k,ts", "a,2024-03-02");
    builds.write("f.csv", "{\"k\": \"a\", \"v\": 7.0}\n{\"k\": \"b\", \"v\": NaN}\n");
    write("g.csv", "v,name", "7,seven");
    assertThat(
            column("name", build(step("lookup", ""), "{'lookup': {'input': 'g.csv', 'key': 'v'}}")))
        .isEqualTo("seven");
  }

  @Test
  void daysAndMonthsFollowTheCalendar() throws IOException {
    logs("a,2024-11-04", "a,2024-11-03,1;a,2024-08-04,1;a,2024-08-03,1;a,2023-11-04,1");
    String zone = ", 'zone': 'America/New_York'";
    assertThat(column("n", build(count("1d", "")) + zone)).isEqualTo("1");
    assertThat(column("n", build(count("24h", "")) + zone)).isEqualTo("0");
    assertThat(column("n", build(count("3mo", "")))).isEqualTo("2");
    assertThat(column("n", build(count("1y", "")))).isEqualTo("4");
    assertThat(builds.refused(build(count("3M", "")))).contains("3mo or 3m");
  }

  @Test
  void aColumnOfNumbersHasOneUnit() throws IOException {
    logs("a,2024-03-02 10:00", "a,253402214400000,2;b,1704067200000,1;a,0,3");
    assertThat(column("v", build(step("latest", "")))).isEqualTo("3");
    logs("a,2024-03-02 10:00", "a,1704067200000,1;a,1804067200,2");
    assertThat(builds.refused(build(step("latest", ""))))
        .contains("row 3 has 1804067200", "time-format: millis");
    logs("a,2024-03-02 10:00", "a,19723,1;a,19875,2;a,2932896,3");
    assertThat(builds.refused(build(step("latest", ""))))
        .contains("time-format: days", "time-format: excel", "time-format: seconds");
    assertThat(builds.refused(build(step("latest", "")) + ", 'each': '1d'"))
        .contains("time-format: days");
    assertThat(column("v", build(step("latest", "'time-format': 'days'")))).isEqualTo("1");
  }

  @Test
  void aKeyThatStandsInForNoneMustBeSettledIfItWouldPair() throws IOException {
    logs(
        "NaN,2024-03-02;00000000-0000-0000-0000-000000000000,2024-03-02;7,2024-03-02",
        "NaN,2024-03-01,1;00000000-0000-0000-0000-000000000000,2024-03-01,2;7,2024-03-01,3");
    assertThat(builds.refused(build(step("lookup", "'select': ['v']"))))
        .contains("\"null\": \"NaN\"", "not-null: \"NaN\"");
    assertThat(builds.refused(build(step("latest", "'key-as': 'sha256'"))))
        .contains("by the key 'NaN'");
    assertThat(column("v", build(step("latest", "'null': 'NaN'")))).isEqualTo("null null 3");
    assertThat(column("v", build(step("latest", "'not-null': 'NaN'")))).isEqualTo("1 null 3");
    assertThat(
            column(
                "v",
                build(
                    step("latest", "'not-null': ['NaN', '00000000-0000-0000-0000-000000000000']"))))
        .isEqualTo("1 2 3");
    assertThat(column("v", build(step("latest", "'max-age': '1h'")))).isEqualTo("null null null");
  }

  @Test
  void aPaddedFolderAgainstItsNumberNeedsAType() throws IOException {
    write("l.csv", "k,ts", "6,2024-03-02");
    write("f/k=06/0.csv", "v", "1");
    String lookup = build("{'lookup': {'input': 'f', 'key': 'k'%s}}");
    assertThat(builds.refused(lookup.formatted("")))
        .contains("k=06", "type: {k: int}", "type: {k: text}");
    assertThat(column("v", lookup.formatted(", 'type': {'k': 'int'}"))).isEqualTo("1");
    assertThat(column("v", lookup.formatted(", 'type': {'k': 'text'}"))).isEqualTo("null");
  }

  @Test
  void oneRefusalNamesEveryPlace() throws IOException {
    logs(
        "a,2024-03-01 10:00;a,2024-03-02 10:00;None,2024-03-03 10:00",
        "a,2024-03-03,1;None,2024-03-03,1;None,2024-03-04,1;z,2024-06-01,1");
    write("g.csv", "k,ts", "a,45353");
    assertThat(
            builds.refused(build(step("label", ""), "{'latest': {'input': 'g.csv', 'key': 'k'}}")))
        .contains(
            "in 4 places", "credit: all", "dates: end", "not-null: \"None\"", "time-format: excel");
  }

  @Test
  void anOptionOfAnotherKindOfStepIsNamedAsSuch() {
    assertThat(builds.refused(build(step("label", "'delay': '1h'"))))
        .contains("A label takes no 'delay'; that is for latest and history.");
  }

  @Test
  void aHistoryIgnoresNaNAndCountsIt() throws IOException {
    logs("a,2024-03-02", "a,2024-03-01,1.5;a,2024-03-01,NaN");
    String measures =
        Stream.of("sum", "mean", "max", "last", "count")
            .map(name -> "'%1$s': {'%1$s': 'v', 'window': '7d'}".formatted(name))
            .collect(Collectors.joining(", "));
    assertThat(
            builds
                .ok(build(step("history", "'columns': {" + measures + "}")))
                .steps()
                .get(0)
                .nans())
        .isEqualTo(1);
    assertThat(builds.rows().get(0))
        .endsWith("'sum':1.5,'mean':1.5,'max':1.5,'last':1.5,'count':1}");
  }

  @Test
  void aStrayRowAfterALogHasStoppedHidesNothing() throws IOException {
    logs("a,2024-03-15 10:00", busy(20, 1, 2, 3, 4, 5, 6, 7, 8) + ";a,2024-03-28 10:00,1");
    assertThat(builds.refused(build(step("label", "'window': '1h'"))))
        .contains("no rows on 2024-03-15");
  }

  @Test
  void oneRowInUtcDoesNotHideALogsZone() throws IOException {
    logs(
        "a,2024-03-02 10:00",
        "a,2024-03-02T15:00+08:00,1;b,2024-03-02T15:00+08:00,1;b,2024-03-02T15:00Z,1");
    assertThat(builds.refused(build(step("latest", "")))).contains("zone: +08:00");
  }

  @Test
  void aDayReadsOnlyItsStretchesOfALargeFileAndStillNamesRowsByNumber() throws IOException {
    String rows =
        IntStream.range(0, 6000)
            .mapToObj(
                row ->
                    "%s,%d,\"%s\"\n"
                        .formatted(
                            row == 4500 ? "" : row % 50,
                            1_709_251_200L + row * 43L,
                            "x\n".repeat(100)))
            .collect(Collectors.joining());
    builds.write("l.csv", "k,ts,note\n" + rows);
    builds.write("f.csv", "k,ts,note\n" + rows);
    String build = build(count("1h", "")) + ", 'to': '2024-03-04'";
    builds.ok(build);
    List<String> whole =
        builds.rows().stream().map(row -> row.substring(0, row.length() - 1)).toList();

    BuildReport days = builds.ok(build + ", 'each': '1d'");
    assertThat(builds.rows()).zipSatisfy(whole, (day, once) -> assertThat(day).startsWith(once));
    assertThat(days.warnings())
        .anyMatch(text -> text.startsWith("2024-03-03") && text.contains("f.csv, row 4502"));
    for (BuildRun day : BuildRun.under(Storage.anywhere(), builds.out)) {
      assertThat(day.read(day.report(), BuildReport.class).leader().rows()).isLessThan(4500);
    }
  }
}
