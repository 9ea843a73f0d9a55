package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.jobs.explain.BuildExplanation;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuildTest {
  private static final String LEADER = "'leader': {'input': 'shown.csv', 'time': 'ts'}, ";
  private static final String CLICKS =
      "{'label': {'input': 'clicks.csv', 'key': 'id', 'window': '1h'}}";
  private static final String BUILD = LEADER + "'add': [" + CLICKS + "]";

  @TempDir Path dir;
  private Builds builds;

  @BeforeEach
  void start() throws IOException {
    builds = new Builds(dir);
    builds.write(
        "shown.csv",
"""
id,ts,user
i1,2024-03-01T10:00:00Z,ann
i2,2024-03-01T23:30:00Z,bob
i3,2024-03-02T10:00:00Z,
""");
    builds.write(
        "clicks.csv", "id,ts,dwell\ni2,2024-03-02T00:30:00Z,7\ni9,2024-03-02T12:00:00Z,1\n");
    builds.write("users.csv", "user,city\nann,Oslo\nbob,007\n");
  }

  @AfterEach
  void stop() {
    builds.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'latest': {'input': 'clicks.csv', 'key': 'id', 'maxage': '1h'}} | add/0/latest/maxage:"
            + " 'maxage' is not known here; did you mean 'max-age'?",
        "{'lookpu': {}} | did you mean 'lookup'?",
        "{'lookup': {'input': 'users.csv', 'key': 'usr'}} | the nearest is 'user'",
        "{'lookup': {'input': 'users.csv', 'key': 'user', 'leader_key': 'who'}} |"
            + " add/0/lookup/leader-key",
        "{'lookup': {'input': 'nowhere.csv', 'key': 'user'}} | add/0/lookup/input",
        "{'lookup': {'input': 'shown.csv', 'key': 'id'}} | 'ts' would come from both the leader and"
            + " shown; give the step a prefix",
        "{'label': {'input': 'clicks.csv', 'key': 'id', 'window': 3600}} | '3600' is not like 90s",
        "{'label': {'input': 'clicks.csv', 'key': 'id', 'where': 'dwel > 1'}} | add/0/label/where",
        "{'history': {'input': 'clicks.csv', 'key': 'id', 'columns': {'n': {'count': '*'}}}} |"
            + " columns/n/window: 'window' is missing",
        "{'history': {'input': 'clicks.csv', 'key': 'id', 'columns': {'n': {'sum': 'dwel',"
            + " 'window': '1d'}}}} | the nearest is 'dwell'"
      })
  void aMistakeIsRefusedBeforeAnyWork(String step, String message) {
    assertThat(builds.refused(LEADER + "'add': [" + step + "]")).contains(message);
    assertThat(builds.out).doesNotExist();
  }

  @Test
  void whatOnlyTheRowsShowIsRefusedBeforeTheOldOutputGoes() throws IOException {
    builds.ok(BUILD + ", 'out': 'out'");
    List<String> before = builds.rows();
    builds.write("twice.csv", "user,ts,v\nann,1,9223372036854775807\nbob,1,x\nann,2,1\n");
    String again = LEADER + "'out': 'out', 'overwrite': true, 'add': [";
    String sum =
        "{'history': {'input': 'twice.csv', 'key': 'user', 'columns': {'s': {'sum': 'v', 'window':"
            + " '30000d'}}";

    assertThat(
            builds.refused(
                again + "{'lookup': {'input': 'twice.csv', 'key': 'user', 'select': 'v'}}]"))
        .contains("twice.csv, row 4 repeats the key 'ann'", "duplicates: first or last");
    assertThat(builds.refused(again + sum + "}}]")).contains("twice.csv, row 3 has 'x' in 'v'");
    assertThat(builds.refused(again + sum + ", 'null': 'x'}}]"))
        .contains("For the key 'ann', 's' is too large for int64");
    assertThat(builds.refused(again + CLICKS + "], 'negative-rate': 1e-9, 'require': 'rows > 1'"))
        .contains("rows is 1");
    assertThat(builds.refused(again + CLICKS + "], 'require': 'steps.clicks.share > 0.5'"))
        .contains("steps.clicks.share is 0.33");
    assertThat(builds.refused(LEADER + "'out': 'out', 'add': [" + CLICKS + "], 'negative-rate': 1"))
        .contains("overwrite: true");
    assertThat(builds.rows()).isEqualTo(before);

    builds.ok(again + sum + ", 'null': 'x', 'type': {'v': 'decimal(20,0)'}}}]");
    assertThat(builds.rows().get(0)).endsWith("'s':9223372036854775808}");
  }

  @Test
  void theResultSaysWhereTheBytesWentAndTheFileDoesNot() throws IOException {
    List<JoinReport.Stage> stages =
        builds.run(BUILD + ", 'out': 'out'").result().as(BuildReport.class).stages();

    assertThat(stages).extracting(JoinReport.Stage::name).startsWith("scan").endsWith("write");
    assertThat(stages.get(0).bytesRead()).isPositive();
    assertThat(stages.get(stages.size() - 1).bytesWritten()).isPositive();
    assertThat(builds.out.resolve("report.json"))
        .content()
        .contains("digest")
        .doesNotContain("stages");
  }

  @Test
  void theWriteStageCountsEveryRow() {
    JobView job = builds.run(BUILD);
    assertThat(job.stages().get(job.stages().size() - 2).rows())
        .isPositive()
        .isEqualTo(job.result().as(BuildReport.class).rows());
  }

  @Test
  void theSameBuildFindsItselfDoneAndMendsALostBlock() throws IOException {
    BuildReport first = builds.ok(BUILD + ", 'out': 'out'");
    InputFile block = builds.files().get(0);
    assertThat(builds.ok(BUILD + ", 'out': 'out'")).isEqualTo(first);
    assertThat(builds.files()).containsExactly(block);
    Files.delete(block.toPath());
    assertThat(builds.ok(BUILD + ", 'out': 'out'")).isEqualTo(first);
  }

  @Test
  void csvKeepsItsCellsAndEveryFormatHasTheRows() throws IOException {
    String build =
        LEADER
            + "'add': ["
            + CLICKS
            + ", {'lookup': {'input': 'users.csv', 'key': 'user'}}], 'out-format': ";
    BuildReport report = builds.ok(build + "'csv'");
    assertThat(builds.files().get(0).toPath())
        .hasContent(
"""
id,ts,user,joined,dwell,city
i1,2024-03-01T10:00:00Z,ann,0,,Oslo
i2,2024-03-01T23:30:00Z,bob,1,7,007
i3,2024-03-02T10:00:00Z,,0,,
""");
    assertThat(report.warnings())
        .containsExactly(
            "users: 1 leader row(s) have a null or empty key in 'user', and match nothing.");
    for (String format : List.of("jsonl", "tfrecord", "parquet")) {
      builds.ok(build + "'" + format + "'");
      assertThat(builds.rows().get(1)).contains("'dwell':7", "'city':'007'", "'joined':1");
    }
  }

  @Test
  void rowsWhoseWindowWasNotObservedAreLeftOutAndOddKeysAreNamed() throws IOException {
    builds.write("loud.csv", "user,age\nANN,3\nBOB,4\n");
    BuildReport report =
        builds.ok(
            LEADER
                + "'add': [{'label': {'input': 'clicks.csv', 'key': 'id', 'window': '1h',"
                + " 'observed': '..2024-03-02', 'select': []}}, {'lookup': {'input': 'loud.csv',"
                + " 'key': 'user'}}]");
    assertThat(builds.rows())
        .containsExactly(
            "{'id':'i1','ts':'2024-03-01T10:00:00Z','user':'ann','joined':0,'age':null}");
    assertThat(report.leader().censored()).isEqualTo(2);
    assertThat(report.steps().get(0).input().censored()).isOne();
    assertThat(report.warnings())
        .anyMatch(warning -> warning.startsWith("loud: Keys differ by letter case"));
  }

  @Test
  void anInfinitySpoilsOnlyTheWindowsThatHoldIt() throws IOException {
    builds.write("at.csv", "k,ts\na,3\na,5\na,7\na,9\n");
    builds.write(
        "values.csv",
        "k,ts,x\na,1,1e300\na,2,Infinity\na,3,NaN\na,5,1e300\na,6,-1e-300\na,7,0.1\na,8,0.2\n");
    builds.ok(
        "'leader': {'input': 'at.csv', 'time': 'ts', 'select': 'k'}, 'add': [{'history': {'input':"
            + " 'values.csv', 'key': 'k', 'columns': {'s': {'sum': 'x', 'window': '2s'}}}}]");
    assertThat(builds.rows())
        .containsExactly(
            "{'k':'a','s':'Infinity'}",
            "{'k':'a','s':0.0}",
            "{'k':'a','s':1.0E300}",
            "{'k':'a','s':0.30000000000000004}");
  }

  @Test
  void thinningTwiceMultipliesTheWeightAndLabelsStayLabels() throws IOException {
    builds.write(
        "shown.csv",
        "id,ts\n"
            + IntStream.range(0, 300)
                .mapToObj(row -> "i" + row + ",2024-03-02T00:00:00Z\n")
                .collect(Collectors.joining()));
    builds.write("kinds.csv", "dwell,kind\n7,long\n");
    builds.ok(
        LEADER
            + "'add': ["
            + CLICKS
            + ", {'lookup': {'input': 'kinds.csv', 'key': 'dwell'}}], 'negative-rate': 0.5, 'out':"
            + " 'first'");
    builds.write("bought.csv", "id,ts\ni2,2024-03-02T01:00:00Z\n");
    BuildReport second =
        builds.ok(
            "'leader': {'input': 'first', 'time': 'ts'}, 'add': [{'label': {'input': 'bought.csv',"
                + " 'key': 'id', 'mark': 'bought', 'observed': 'all'}}], 'negative-rate': 0.25");

    assertThat(builds.rows().stream().map(row -> row.substring(row.indexOf("'joined"))).distinct())
        .containsExactlyInAnyOrder(
            "'joined':1,'dwell':7,'kind':'long','bought':1,'weight':1.0}",
            "'joined':0,'dwell':null,'kind':null,'bought':0,'weight':8.0}");
    assertThat(
            second.columns().stream()
                .filter(BuildReport.Column::label)
                .map(BuildReport.Column::name))
        .containsExactly("joined", "dwell", "kind", "bought");
    assertThat(second.rows()).isBetween(20L, 60L);
    assertThat(second.columns().get(4).origin()).endsWith("kinds.csv: kind");
  }

  @Test
  void whateverFollowsFromALabelIsALabelUnlessADelayMakesItKnown() throws IOException {
    builds.ok(BUILD + ", 'out': 'first', 'out-format': 'csv', 'negative-rate': 0.999");
    builds.write("kinds.csv", "dwell,kind\n7,long\n");
    assertThat(
            builds.refused(
                LEADER + "'add': [{'latest': {'input': 'first', 'key': 'user', 'select': []}}]"))
        .contains("has had its negatives sampled", "observed: all");
    String earlier = "'input': 'first', 'key': 'user', 'observed': 'all', ";
    BuildReport report =
        builds.ok(
            "'leader': {'input': 'first', 'time': 'ts', 'select': 'id'}, 'add': [{'lookup':"
                + " {'input': 'kinds.csv', 'key': 'dwell', 'leader-key': 'DWELL'}},{'latest': {"
                + earlier
                + "'select': 'joined', 'prefix': 'now_'}}, {'latest': {"
                + earlier
                + "'select': 'joined', 'prefix': 'then_', 'delay': '2h'}},"
                + "{'latest': {"
                + earlier
                + "'select': 'joined', 'prefix': 'soon_', 'delay': '1s'}},"
                + "{'history': {"
                + earlier
                + "'columns': {'clicks': {'sum': 'joined', 'window': '1d'}, 'shown': {'count': '*',"
                + " 'window': '1d'}}}}]");
    assertThat(
            report.columns().stream()
                .filter(BuildReport.Column::label)
                .map(BuildReport.Column::name))
        .containsExactly("kind", "now_joined", "soon_joined", "clicks");
  }

  @Test
  void theLastValueOfAHistoryIsAKeyLikeAnyOther() throws IOException {
    builds.write("calls.csv", "user,ts,code\nann,2024-03-01, +44\nbob,2024-03-01,12\n");
    builds.write("lands.csv", "code,land\n+44,uk\n");
    builds.ok(
        LEADER
            + "'add': [{'history': {'input': 'calls.csv', 'dates': 'start', 'key': 'user',"
            + " 'columns': {'code': {'last': 'code', 'window': '1d'}}}}, {'lookup': {'input':"
            + " 'lands.csv', 'key': 'code'}}]");
    assertThat(builds.rows().get(0)).endsWith("'code':'+44','land':'uk'}");
  }

  @Test
  void daysOutliveALaterObservedEndAndAChangeOfSchemaThatFails() throws IOException {
    String daily =
        LEADER
            + "'out': 'days', 'each': '1d', 'add': ["
            + CLICKS.replace("}}", ", 'observed': '..END'}}")
            + ", {'lookup': {'input': 'users.csv', 'key': 'user'}}]";
    builds.ok(daily.replace("END", "2024-03-03"));
    String later = daily.replace("END", "2024-03-04");
    assertThat(days(builds.ok(later))).containsExactly("2024-03-01 KEPT 2", "2024-03-02 WRITTEN 1");

    builds.write("users.csv", "user,city\nann,1\n");
    assertThat(builds.refused(later + ", 'refresh': true, 'require': 'steps.users.found > 0'"))
        .startsWith("dt=2024-03-02: ");
    assertThat(days(builds.ok(later))).containsExactly("2024-03-01 KEPT 2", "2024-03-02 KEPT 1");
    assertThat(builds.rows().get(0)).contains("Oslo");

    builds.write(
        "shown.csv", "id,ts,user\ni1,2024-03-01T10:00:00Z,ann\ni3,2024-03-02T10:00:00Z,ann\n");
    assertThat(days(builds.ok(later + ", 'overwrite': true")))
        .containsExactly("2024-03-01 WRITTEN 1", "2024-03-02 WRITTEN 1");
  }

  @Test
  void eachStepRewritesItsOwnKeyOnBothSides() throws IOException {
    builds.write("people.csv", "mail\nAnn@x.org\nann@x.org\n");
    builds.write("plain.csv", "mail,n\nANN@x.org,1\n");
    builds.write("exact.csv", "mail,m\nann@x.org,2\n");
    builds.ok(
        "'leader': {'input': 'people.csv'}, 'add': [{'lookup': {'input': 'plain.csv', 'key':"
            + " 'mail', 'key-as': 'lower, sha256'}}, {'lookup': {'input': 'exact.csv', 'key':"
            + " 'mail'}}]");
    assertThat(builds.rows())
        .containsExactly("{'mail':'Ann@x.org','n':1,'m':null}", "{'mail':'ann@x.org','n':1,'m':2}");
    assertThat(
            BuildExplanation.of(
                    BuildRun.under(Storage.anywhere(), builds.out), List.of(), List.of("Ann@x.org"))
                .rows()
                .get(0)
                .steps())
        .extracting(BuildExplanation.Taking::rows)
        .containsExactly(1, 0);
  }

  private static List<String> days(BuildReport report) {
    return report.days().stream()
        .map(day -> day.date() + " " + day.outcome() + " " + day.rows())
        .toList();
  }

  @Test
  void daysAreFilledAsTheirLabelsClose() throws IOException {
    builds.write("clicks/1.csv", Files.readString(dir.resolve("clicks.csv")));
    String daily = BUILD.replace("clicks.csv", "clicks") + ", 'out': 'days', 'each': '1d'";
    BuildReport first = builds.ok(daily);
    assertThat(days(first)).containsExactly("2024-03-01 WRITTEN 2", "2024-03-02 OPEN 0");
    assertThat(first.remarks())
        .containsExactly(
            "2024-03-02 is left out: the label window is still open, as clicks ends at"
                + " 2024-03-02T12:00:00Z.");

    builds.write(
        "clicks/2.csv", "id,ts,dwell\ni3,2024-03-02T10:10:00Z,4\ni8,2024-03-03T01:00:00Z,1\n");
    BuildReport second = builds.ok(daily);
    assertThat(days(second)).containsExactly("2024-03-01 KEPT 2", "2024-03-02 WRITTEN 1");
    assertThat(second.warnings()).isEmpty();
    List<String> rows = builds.rows();
    builds.ok(BUILD.replace("clicks.csv", "clicks"));
    assertThat(rows).isEqualTo(builds.rows());

    builds.write("clicks/late.csv", "id,ts,dwell\ni1,2024-03-01T10:01:00Z,2\n");
    assertThat(days(builds.ok(daily))).containsExactly("2024-03-01 WRITTEN 2", "2024-03-02 KEPT 1");
    assertThat(builds.rows().get(0)).endsWith("'joined':1,'dwell':2}");
    assertThat(Logs.names(builds.out.resolve("dt=2024-03-01")))
        .allMatch(name -> name.startsWith("_") || name.endsWith(".parquet"));

    builds.write("clicks/wider.csv", "id,ts,dwell\ni7,2024-03-05T00:00:00Z,0.5\n");
    assertThat(builds.refused(daily + ", 'to': '2024-03-04'"))
        .contains("All days have one schema", "dwell as int64", "dwell as double");
    assertThat(builds.refused(daily.replace("1h", "2h"))).contains("other steps or options");
    assertThat(builds.refused(daily + ", 'from': '2024-03-01T05:00:00Z'")).contains("whole days");
    assertThat(days(builds.ok(daily + ", 'to': '2024-03-04', 'overwrite': true")))
        .containsExactly("2024-03-01 WRITTEN 2", "2024-03-02 WRITTEN 1", "2024-03-03 WRITTEN 0");
  }

  @Test
  void explainNamesTheRowThatWasTakenAndWhyItsNeighboursWereNot() throws IOException {
    builds.write("shown.csv", "id,ts,user\ni1,100,ann\ni1,200,ann\n");
    builds.write("clicks.csv", "id,ts,dwell\ni1,90,1\ni1,110,2\ni1,120,3\ni1,210,4\ni9,9000,5\n");
    builds.write(
        "homes.csv", "user,ts,city\nann,10,Rome\nann,50,Oslo\nann,60,test\nann,150,Bern\n");
    builds.write("cities.csv", "city,land\nOslo,no\n");
    builds.ok(
        LEADER
            + "'add': ["
            + CLICKS
            + ", {'latest': {'input': 'homes.csv', 'key': 'user', 'where': 'city != `test`'}},"
            + " {'lookup': {'input': 'cities.csv', 'key': 'city'}}]");

    BuildExplanation found =
        BuildExplanation.of(
            BuildRun.under(Storage.anywhere(), builds.out), List.of(), List.of("i1"));
    assertThat(found.rows()).hasSize(2);
    assertThat(
            found.rows().get(0).steps().stream()
                .flatMap(
                    step ->
                        step.candidates().stream()
                            .map(
                                row ->
                                    step.name()
                                        + " "
                                        + row.row()
                                        + " "
                                        + row.fate().replace(dir + "/", ""))))
        .containsExactly(
            "clicks 2 not taken: before the leader row",
            "clicks 3 credited, and taken as the earliest",
            "clicks 4 credited too",
            "clicks 5 not taken: credited to the later leader row shown.csv, row 3",
            "homes 2 not taken: a newer row is known",
            "homes 3 taken",
            "homes 4 not taken: filtered by where or exclude-keys",
            "homes 5 not taken: in the leader row's future",
            "cities 2 taken");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "jsonl", "tfrecord"})
  void aLeaderWithNoRowsGivesAFinishedOutputAndAWarning(String format) throws IOException {
    builds.write("shown.csv", "id,ts,user\n");

    BuildReport report = builds.ok(BUILD + ", 'out-format': '" + format + "'");
    assertThat(report.warnings()).contains("The leader has no row.");
    assertThat(builds.out.resolve("merged/_SUCCESS")).exists();
  }
}
