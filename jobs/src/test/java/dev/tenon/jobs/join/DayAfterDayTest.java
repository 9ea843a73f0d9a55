package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.rows.Lineage;
import dev.tenon.jobs.join.state.Provenance;
import dev.tenon.storage.Storage;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --from}, {@code --to}, {@code --require}, and what an output hands on to the next job. */
class DayAfterDayTest {
  private static final long HOUR = 3600;
  private static final long START = 1_709_251_200;

  @TempDir Path dir;
  private Joins joins;

  @BeforeEach
  void start() {
    joins = new Joins(dir);
  }

  @AfterEach
  void stop() {
    joins.close();
  }

  private static String log(Random random, String column, int rows) {
    StringBuilder text = new StringBuilder("id,event_time," + column + "\n");
    for (int row = 0; row < rows; row++) {
      text.append(
          "k" + random.nextInt(40) + "," + (START + HOUR * random.nextInt(72)) + "," + row + "\n");
    }
    return text.toString();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'joiner': 'ATTRIBUTION', 'window': 21600000, 'early': 3600000",
        "'joiner': 'STREAM', 'window': 7200000",
        "'duplicates': 'FIRST'"
      })
  void theDaysTogetherHoldTheRowsOfOneRun(String rule) throws IOException {
    for (int seed = 0; seed < 3; seed++) {
      Random random = new Random(seed);
      String leader = log(random, "l", 300);
      String follower = log(random, "f", 30 + 100 * seed);
      String options =
          rule + ", 'merge': true, 'partitions': " + (1 + seed) + ", 'negativeRate': 0.5";
      List<String> days = new ArrayList<>();
      for (int day = 1; day <= 3; day++) {
        joins.ok(
            leader,
            follower,
            options + ", 'from': '2024-03-0" + day + "', 'to': '2024-03-0" + (day + 1) + "'");
        days.addAll(joins.rows("merged"));
      }
      JoinReport whole =
          joins.ok(leader, follower, options + ", 'from': '2024-03-01', 'to': '2024-03-04'");
      assertThat(days).containsExactlyInAnyOrderElementsOf(joins.rows("merged"));
      assertThat(whole.pairs()).isPositive().isEqualTo(joins.ok(leader, follower, options).pairs());
    }
  }

  @Test
  void aPurchaseIsCreditedOnceThoughTwoDaysCanReachIt() throws IOException {
    String leader = "id,event_time\nu,2024-03-01T23:00:00Z\nu,2024-03-02T01:00:00Z\n";
    String follower = "id,event_time\nu,2024-03-02T02:00:00Z\n";
    JoinReport first =
        joins.ok(
            leader, follower, "'joiner': 'ATTRIBUTION', 'from': '2024-03-01', 'to': '2024-03-02'");
    assertThat(first.pairs()).isZero();
    assertThat(first.follower().filtered()).isOne();
    assertThat(
            joins
                .ok(
                    leader,
                    follower,
                    "'joiner': 'ATTRIBUTION', 'from': '2024-03-02', 'to': '2024-03-03'")
                .pairs())
        .isOne();
    assertThat(
            joins
                .ok(
                    leader,
                    follower,
                    "'joiner': 'ATTRIBUTION', 'zone': 'Asia/Tokyo', 'from': '2024-03-02', 'to':"
                        + " '2024-03-03'")
                .leader()
                .filtered())
        .isZero();
    assertThat(joins.refused(leader, follower, "'from': '2024-03-02', 'to': '2024-03-02'"))
        .contains("must be later");
  }

  @Test
  void anUnmetConditionWritesAndReplacesNothing() throws IOException {
    String condition =
        "'require': ['follower.matched / (follower.rows - follower.filtered) >= 0.6']";
    joins.ok("id\na\nb\n", "id\na\nb\nc\n", condition);
    List<String> before = joins.rows("leader");

    JobView failed =
        joins.run(
            "id\na\n",
            "id\na\nb\nc\n",
            condition + ", 'overwrite': true, 'out': '" + joins.out + "'");
    assertThat(failed.failure().code()).isEqualTo(ErrorCode.UNMET);
    assertThat(failed.failure().message())
        .contains("follower.matched is 1, follower.rows is 3, follower.filtered is 0");
    assertThat(joins.rows("leader")).isEqualTo(before).hasSize(2);
    Logs.assertVerified(joins.out);

    assertThat(joins.run("id\na\n", "id\n", condition).failure().code()).isEqualTo(ErrorCode.UNMET);
    assertThat(Logs.names(joins.out)).allMatch(name -> name.startsWith("_tenon"));
    assertThat(joins.ok("id\na\n", "id\na\n", condition + ", 'out': '" + joins.out + "'").pairs())
        .isOne();
  }

  @Test
  void aFinishedJoinIsJudgedByTheConditionsOfWhoeverRunsItAgain() throws IOException {
    Path log = Logs.write(dir.resolve("log.csv"), "id\na\n");
    joins.ok(log, log, "");
    String same = "'out': '" + joins.out + "', 'require': ";
    assertThat(joins.run(log, log, same + "['leader.rows = 2']").failure().code())
        .isEqualTo(ErrorCode.UNMET);
    assertThat(joins.ok(log, log, same + "['leader.rows = 1 and warnings = 0']").pairs()).isOne();
  }

  @Test
  void aConditionThatCannotBeJudgedIsRefusedBeforeAnyWork() throws IOException {
    assertThat(joins.refused("id\na\n", "id\na\n", "'require': ['follower.mached > 0']"))
        .contains("did you mean 'follower.matched'");
    assertThat(joins.refused("id\na\n", "id\na\n", "'require': ['blocks > 0']"))
        .contains("no figure");
    assertThat(joins.refused("id\na\n", "id\na\n", "'require': ['pairs > `x`']"))
        .contains("compare figures");
  }

  @Test
  void aSecondSamplingWithinBoundsDrawsAnew() throws IOException {
    String options = "'merge': true, 'negativeRate': 0.5, 'from': '2024-03-01'";
    long first = joins.ok(log(new Random(1), "l", 1000), "id\nnone\n", options).negatives();
    assertThat(
            joins
                .ok(joins.out.resolve("merged"), "id\nnone\n", options + ", 'mark': 'again'")
                .negatives())
        .isBetween(first / 3, first * 2 / 3);
  }

  private Lineage lineage() throws IOException {
    Storage storage = Storage.anywhere();
    return Provenance.of(storage, Listing.under(storage, joins.out.resolve("merged"))).lineage();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "TFRECORD", "JSONL", "PARQUET"})
  void aSamplingAndALabelsColumnsFollowTheRows(String format) throws IOException {
    String shown =
        "id,user\n"
            + IntStream.range(0, 200)
                .mapToObj(row -> "i" + row + ",u" + row % 4 + "\n")
                .collect(Collectors.joining());
    joins.ok(
        shown,
        "id,dwell\ni0,7\ni1,8\n",
        "'merge': true, 'negativeRate': 0.5, 'outFormat': '" + format + "'");
    Path first = joins.out.resolve("merged");

    joins.ok(
        first,
        "user,age\nu0,30\nu1,40\n",
        "'key': ['user'], 'merge': true, 'negativeRate': 0.5, 'mark': 'known', 'weightColumn':"
            + " 'w'");
    assertThat(lineage().labelled()).containsExactly("age", "dwell");
    assertThat(lineage().weightColumns()).containsExactly("w");
    assertThat(
            joins.rows("merged").stream()
                .map(
                    row ->
                        Stream.of("joined", "known", "w")
                            .map(name -> row.replaceAll(".*'" + name + "':[ '\\[]*(\\d).*", "$1"))
                            .collect(Collectors.joining()))
                .distinct())
        .containsExactlyInAnyOrder("111", "012", "004");

    JoinReport forgetful =
        joins.ok(first, "user\nu0\n", "'key': ['user'], 'merge': true, 'drop': ['joined']");
    assertThat(forgetful.warnings()).anyMatch(warning -> warning.contains("once sampled at 0.5"));
  }
}
