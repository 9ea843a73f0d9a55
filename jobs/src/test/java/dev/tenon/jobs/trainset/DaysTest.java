package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.jobs.delete.DeleteJob;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DaysTest {
  private static final String DAILY =
      "'leader': {'input': 'shown', 'time': 'ts'}, 'out': 'out', 'each': '1d', 'add': [{'label':"
          + " {'input': 'clicks', 'key': 'id', 'window': '1h'}},{'lookup': {'input': 'users.csv',"
          + " 'key': 'user'}},{'history': {'input': 'bought', 'key': 'user', 'columns': {'spent':"
          + " {'sum': 'cents', 'window': '7d'}}}}]";
  private static final String REFRESH = ", 'refresh': true";
  private static final String OPT_OUT = ", 'exclude-keys': 'gone.csv'";

  @TempDir Path dir;
  private Builds builds;

  @BeforeEach
  void threeDaysAreFinished() throws IOException {
    builds = new Builds(dir);
    for (int day = 1; day <= 4; day++) {
      addDay(day);
    }
    builds.write("users.csv", "user,city\nann,Oslo\nbob,Bern\n");
    assertThat(outcomes(DAILY)).isEqualTo("WWWO");
  }

  @AfterEach
  void close() {
    builds.close();
  }

  private void addDay(int day) throws IOException {
    UnaryOperator<String> dated = text -> text.replace("#", "" + day);
    builds.write(
        "shown/" + day + ".csv",
        dated.apply("id,ts,user\na#,2024-03-0# 10:00,ann\nb#,2024-03-0# 11:00,bob\n"));
    builds.write("clicks/" + day + ".csv", dated.apply("id,ts\na#,2024-03-0# 10:05\n"));
    builds.write(
        "bought/" + day + ".csv", dated.apply("user,ts,cents\nann,2024-03-0# 09:00,100\n"));
  }

  private void expire(int day) throws IOException {
    for (String log : List.of("shown", "clicks", "bought")) {
      Files.delete(dir.resolve(log + "/" + day + ".csv"));
    }
  }

  /** A letter for each day: written, kept or open. */
  private String outcomes(String build) throws IOException {
    return builds.ok(build).days().stream()
        .map(day -> day.outcome().name().substring(0, 1))
        .collect(Collectors.joining());
  }

  private List<String> spentByAnn() throws IOException {
    return builds.rows().stream()
        .filter(row -> row.contains("ann"))
        .map(row -> row.replaceAll(".*'spent':|}", ""))
        .toList();
  }

  @Test
  void aLateRowRedoesJustTheDaysThatItReaches() throws IOException {
    builds.write("bought/late.csv", "user,ts,cents\nann,2024-03-02 08:00,5\n");
    assertThat(outcomes(DAILY + ", 'keep-finished': true")).isEqualTo("KKKO");
    assertThat(spentByAnn()).containsExactly("100", "200", "300");
    assertThat(outcomes(DAILY + ", 'require': 'warnings = 0'")).isEqualTo("KWWO");
    assertThat(spentByAnn()).containsExactly("100", "205", "305");
  }

  @Test
  void compactingOrAppendingRedoesNothing() throws IOException {
    StringBuilder all = new StringBuilder("cents,ts,user\n");
    for (int day = 4; day >= 1; day--) {
      Files.delete(dir.resolve("bought/" + day + ".csv"));
      all.append("100,2024-03-0" + day + " 09:00,ann\n");
    }
    builds.write("bought/all.csv", all + "1,2024-03-04 00:00,bob\n");
    assertThat(outcomes(DAILY + REFRESH)).isEqualTo("KKKO");
    assertThat(outcomes(DAILY + ", 'overwrite': true")).isEqualTo("WWWO");
  }

  @Test
  void aLookupTableRedoesDaysOnlyOnRefresh() throws IOException {
    builds.write("users.csv", "user,city\nann,Rome\nbob,Bern\n");
    assertThat(outcomes(DAILY)).isEqualTo("KKKO");
    assertThat(outcomes(DAILY + REFRESH)).isEqualTo("WWWO");
    assertThat(builds.rows().get(0)).contains("Rome");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", REFRESH, ", 'overwrite': true"})
  void noDayIsRebuiltFromLess(String option) throws IOException {
    List<String> before = builds.rows();
    expire(1);
    assertThat(outcomes(DAILY + option)).isEqualTo("KKKO");
    BuildReport again = builds.ok(DAILY + option);
    assertThat(builds.rows()).isEqualTo(before);
    assertThat(option.isEmpty() ? again.remarks() : again.warnings())
        .contains(
            "2 days from 2024-03-02 to 2024-03-03 are kept as built: bought has lost its rows"
                + " before 2024-03-02T00:00:00Z.");
  }

  @Test
  void aStragglerDoesNotHideALoss() throws IOException {
    builds.write("bought/1.csv", "user,ts,cents\n" + "ann,2024-03-01 09:00,5\n".repeat(20));
    builds.write("bought/straggler.csv", "user,ts,cents\nbob,2024-03-01 01:00,1\n");
    assertThat(outcomes(DAILY)).isEqualTo("WWWO");
    Files.delete(dir.resolve("bought/1.csv"));
    assertThat(outcomes(DAILY)).isEqualTo("KKKO");
  }

  @Test
  void theDaysThemselvesKnowOfALossWhereNoRecordWasKept() throws IOException {
    Files.delete(dir.resolve("out/_days/times.json"));
    expire(1);
    assertThat(outcomes(DAILY + REFRESH)).isEqualTo("KKKO");
    assertThat(outcomes(DAILY + REFRESH)).isEqualTo("KKKO");
  }

  @Test
  void aNewDayThatNeedsLostRowsIsRefusedUntilObservedAcceptsThat() throws IOException {
    expire(1);
    addDay(5);
    assertThat(builds.refused(DAILY))
        .contains("2024-03-04 needs rows that are gone", "observed: '2024-03-02T00:00:00Z..'");
    String accepted =
        DAILY.replace("'input': 'bought',", "'input': 'bought', 'observed': '2024-03-02..',");
    assertThat(outcomes(accepted)).isEqualTo("KKKWO");
    builds.write("bought/late.csv", "user,ts,cents\nann,2024-03-03 08:00,5\n");
    assertThat(outcomes(accepted)).isEqualTo("KKKWO");
    assertThat(spentByAnn()).containsExactly("100", "200", "300", "305");
  }

  @Test
  void aFolderNeverHoldsTwoMeaningsOfAColumn() throws IOException {
    String other = DAILY.replace("7d", "1d");
    addDay(5);
    assertThat(builds.refused(other + ", 'from': '2024-03-04'"))
        .contains("other steps or options", "refresh: true");
    assertThat(builds.refused(other + ", 'from': '2024-03-04'" + REFRESH))
        .contains("outside 'from'");
    assertThat(outcomes(other + REFRESH)).isEqualTo("WWWWO");
    expire(1);
    assertThat(builds.refused(DAILY + REFRESH))
        .contains("2024-03-01", "has lost its rows", "tenon delete");
    assertThat(spentByAnn()).containsExactly("100", "100", "100", "100");
  }

  @Test
  void aNewColumnIsLeftOutUntilRefresh() throws IOException {
    addDay(5);
    builds.write("shown/4.csv", "id,device,ts,user\na4,phone,2024-03-04 10:00,ann\n");
    assertThat(builds.ok(DAILY).warnings())
        .singleElement()
        .asString()
        .startsWith("leader: device is new and left out");
    assertThat(builds.rows()).hasSize(7).noneMatch(row -> row.contains("device"));
    assertThat(outcomes(DAILY + REFRESH)).isEqualTo("WWWWO");
    assertThat(builds.rows()).allMatch(row -> row.contains("device"));

    // It stays when the only file that had it is gone.
    builds.write("shown/4.csv", "id,ts,user\na4,2024-03-04 10:00,ann\n");
    assertThat(outcomes(DAILY)).isEqualTo("KKKWO");
    assertThat(builds.rows()).allMatch(row -> row.contains("'device':null"));
  }

  @Test
  void anOptOutLeavesEveryDayWhetherItCanBeRedoneOrNot() throws IOException {
    builds.write("gone.csv", "user\nzed\n");
    assertThat(outcomes(DAILY + OPT_OUT)).isEqualTo("KKKO");
    List<String> ofBob = builds.rows().stream().filter(row -> row.contains("bob")).toList();
    expire(1);
    builds.write("gone.csv", "user\nzed\nann\n");
    BuildReport report = builds.ok(DAILY + OPT_OUT + ", 'from': '2024-03-02'");
    assertThat(builds.rows()).isEqualTo(ofBob);
    assertThat(report.rows()).isEqualTo(2);
    builds.write("gone.csv", "user\nzed\nann\nbob\n");
    assertThat(builds.ok(DAILY + OPT_OUT).rows()).isZero();
    assertThat(builds.rows()).isEmpty();
    Logs.assertVerified(builds.out);
  }

  @Test
  void aKeptDayThatCannotLoseAnOptOutFailsTheJob() throws IOException {
    expire(1);
    builds.write("gone.csv", "id\na1\n");
    assertThat(
            builds.refused(
                DAILY.replace(
                    "'input': 'clicks',", "'input': 'clicks', 'exclude-keys': 'gone.csv',")))
        .contains("2024-03-01 cannot lose the keys", "tenon delete");
  }

  @Test
  void theWholeRunIsJudgedBeforeAnyDayIsShownAndCountsEachRowOnce() throws IOException {
    addDay(5);
    assertThat(builds.refused(DAILY + ", 'require': 'rows < 8'"))
        .startsWith("require: 'rows < 8' is not met: rows is 8");
    assertThat(dir.resolve("out/dt=2024-03-04")).doesNotExist();
    BuildReport report = builds.ok(DAILY);
    assertThat(
            List.of(report.leader().rows(), report.leader().written(), report.leader().filtered()))
        .containsExactly(10L, 8L, 2L);
    assertThat(report.steps())
        .extracting(BuildReport.Step::input)
        .containsExactly(
            new JoinReport.Counts(5, 4, 0, 0, 0, 0, 0, 1),
            new JoinReport.Counts(2, 2, 0, 0, 0, 0, 0, 0),
            new JoinReport.Counts(5, 4, 0, 0, 0, 0, 0, 1));
  }

  @Test
  void aListAtTheTopHoldsBesideAnInputsOwnAndThroughKeyAs() throws IOException {
    builds.write("people.csv", "mail,plan\nAnn@X.org,paid\nbob@x.org,free\ncy@x.org,test\n");
    builds.write("ages.csv", "mail,age\nANN@x.org,30\nbob@x.org,40\n");
    builds.write("gone.csv", "mail\nann@x.org\n");
    builds.write("plans.csv", "plan\ntest\n");
    String build =
        "'leader': {'input': 'people.csv', 'exclude-keys': 'plans.csv'}, 'add': [{'lookup':"
            + " {'input': 'ages.csv', 'key': 'mail', 'key-as': 'lower'}}]"
            + OPT_OUT;
    assertThat(builds.ok(build).steps().get(0).input().filtered()).isOne();
    assertThat(builds.rows()).containsExactly("{'mail':'bob@x.org','plan':'free','age':40}");
    builds.write("gone.csv", "email\nann@x.org\n");
    assertThat(builds.refused(build)).contains("has no column 'email'");
  }

  @Test
  void rowsWithWrongOldTimesDoNotHideALoss() throws IOException {
    builds.write("bought/junk.csv", "user,ts,cents\n" + "bob,1970-01-01 00:00,1\n".repeat(5));
    assertThat(outcomes(DAILY)).isEqualTo("KKKO");
    Files.delete(dir.resolve("bought/1.csv"));
    assertThat(outcomes(DAILY)).isEqualTo("KKKO");
  }

  @Test
  void aHoleInALogKeepsItsDaysUntilTheyAreDeleted() throws IOException {
    builds.write("bought/1.csv", "user,ts,cents\n" + "ann,2024-03-01 09:00,1\n".repeat(20));
    builds.write("bought/3.csv", "user,ts,cents\n" + "ann,2024-03-03 09:00,1\n".repeat(20));
    assertThat(outcomes(DAILY)).isEqualTo("WWWO");
    Files.delete(dir.resolve("bought/3.csv"));
    Files.delete(dir.resolve("shown/2.csv"));
    assertThat(builds.ok(DAILY).remarks())
        .contains(
            "2024-03-02 is kept as built: leader has lost its rows of 2024-03-02.",
            "2024-03-03 is kept as built: bought has lost its rows of 2024-03-03.");
    JobRun.of(
            new DeleteJob(),
            spec -> JobRequest.of(DeleteSpec.TYPE, spec),
            "out",
            dir.resolve("out/dt=2024-03-03"),
            "force",
            false)
        .ok();
    assertThat(outcomes(DAILY)).isEqualTo("KKWO");
    assertThat(spentByAnn()).containsExactly("20", "120", "120");
  }

  @Test
  void aDayWithoutARecordIsHeldAgainstItsCounts() throws IOException {
    builds.write("shown/late.csv", "id,ts,user\nc2,2024-03-02 01:00,ann\n");
    assertThat(outcomes(DAILY)).isEqualTo("KWKO");
    Files.delete(DayRecord.fileOf(BuildRun.under(Storage.anywhere(), builds.out).get(1)));
    Files.delete(dir.resolve("out/_days/times.json"));
    Files.delete(dir.resolve("shown/2.csv"));
    assertThat(builds.ok(DAILY).remarks())
        .contains("2024-03-02 is kept as built: leader has fewer rows than it had.");
  }

  @Test
  void anOptOutGivesNobodyElseTodaysValuesOfALookup() throws IOException {
    builds.write("users.csv", "user,city\nann,Oslo\nbob,Rome\n");
    builds.write("gone.csv", "user\nann\n");
    assertThat(builds.ok(DAILY + OPT_OUT).steps().get(1).share()).isOne();
    assertThat(outcomes(DAILY + OPT_OUT)).isEqualTo("KKKO");
    assertThat(builds.rows()).hasSize(3).allMatch(row -> row.contains("Bern"));
  }

  @Test
  void aListHoldsForAColumnThatOnlyLaterFilesHave() throws IOException {
    String build = DAILY.replace("'out': 'out'", "'out': 'mails'") + OPT_OUT;
    builds.write("shown/2.csv", "id,ts,user,mail\na2,2024-03-02 10:00,ann,ann@x\n");
    builds.write("gone.csv", "mail\nann@x\n");
    assertThat(builds.ok(build).rows()).isEqualTo(4);
    assertThat(builds.rows()).noneMatch(row -> row.contains("ann@x"));
    builds.write("shown/3.csv", "id,ts,user,email\na3,2024-03-03 10:00,ann,ann@x\n");
    assertThat(builds.refused(build)).contains("3.csv has no column 'mail'");
  }

  @Test
  void aTypeSettlesAColumnWhileOldDaysAreKept() throws IOException {
    expire(1);
    assertThat(
            outcomes(
                DAILY.replace(
                    "'input': 'users.csv',", "'input': 'users.csv', 'type': {'city': 'text'},")))
        .isEqualTo("KKKO");
    assertThat(
            builds.refused(
                DAILY.replace("'input': 'users.csv',", "'input': 'users.csv', 'drop': 'city',")))
        .contains("All days have one schema");
  }

  @Test
  void anotherTypeForAKeyIsAnotherDefinition() {
    assertThat(
            builds.refused(
                DAILY.replace(
                    "'input': 'users.csv',", "'input': 'users.csv', 'type': {'user': 'text'},")))
        .contains("other steps or options");
  }
}
