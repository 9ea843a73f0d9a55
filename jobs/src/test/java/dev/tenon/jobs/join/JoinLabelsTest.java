package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a join assumes of negatives, times and keys where nobody has told it. */
class JoinLabelsTest {
  private static final String TIMED =
      "'time': 'ts', 'joiner': 'ATTRIBUTION', 'merge': true, 'window': 3600000";
  private static final String LABELS = TIMED + ", 'negativeRate': 1";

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

  /** Rows are separated by semicolons. */
  private static String log(String rows) {
    return "id,ts\n" + rows.replace(';', '\n') + "\n";
  }

  @Test
  void negativesAreCensoredAtTheEndOfTheFollowersLog() throws IOException {
    String leader = log("a,2024-03-01 10:00;b,2024-03-01 11:00;c,2024-03-01 11:01");
    String follower = log("c,2024-03-01 11:30;z,2024-03-01 12:00;z,2737-01-01 00:00");
    assertThat(joins.ok(leader, follower, TIMED).pairs()).isEqualTo(1);
    assertThat(joins.ok(leader, follower, LABELS + ", 'observed': 'all'").leader().censored())
        .isZero();
    JoinReport report = joins.ok(leader, follower, LABELS);
    assertThat(List.of(report.pairs(), report.negatives(), report.leader().censored()))
        .containsExactly(0L, 2L, 1L);
    assertThat(JoinExplanation.of(Storage.anywhere(), joins.out, List.of("c")).toString())
        .contains("censored");
    assertThat(joins.refused(leader, log("c,2024-03-01 10:30"), LABELS))
        .contains("Every leader row is censored", "10:30", "--observed all");
  }

  @Test
  void oneFileOnBothSidesMustBePartedBeforeItGivesLabels() throws IOException {
    Path both =
        Logs.write(
            dir.resolve("events.csv"), "id,ts,kind\na,100,view\na,200,click\nz,9000,click\n");
    assertThat(joins.refused(both, both, LABELS)).contains("would label themselves");
    assertThat(
            joins
                .ok(
                    both,
                    both,
                    LABELS + ", 'where': 'kind = `view`', 'followerWhere': 'kind = `click`'")
                .pairs())
        .isOne();
  }

  @Test
  void aListOfKeysNamesAKeyHoweverItIsWritten() throws IOException {
    String side = "{\"id\": 7.0}\n{\"id\": 8.0}\n{\"id\": \"2024-03-01T00:00:00\"}\n";
    Path gone = Logs.write(dir.resolve("gone.csv"), "id\n7\n2024-03-01\n");
    JoinReport report = joins.ok(side, side, Map.of("excludeKeys", gone.toString()));
    assertThat(List.of(report.pairs(), report.leader().filtered())).containsExactly(1L, 2L);
  }

  @Test
  void negativesNeedEveryDayOfASteadyLog() throws IOException {
    String leader = log("a,2024-03-05 10:00");
    String follower =
        log(
            IntStream.range(0, 240)
                .filter(hour -> hour / 24 != 4)
                .mapToObj(hour -> String.format("z,2024-03-%02d %02d:00", 1 + hour / 24, hour % 24))
                .collect(Collectors.joining(";")));
    assertThat(joins.refused(leader, follower, LABELS))
        .contains("no rows on 2024-03-05", "--quiet 2024-03-05");
    assertThat(joins.ok(leader, follower, LABELS + ", 'quiet': ['tue']").negatives()).isEqualTo(1);
    assertThat(joins.ok(leader, follower, TIMED).pairs()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"STREAM", "ATTRIBUTION"})
  void aNanosecondCountsAtBothEdges(String joiner) throws IOException {
    String leader = log("a,2024-03-01T10:00:00.000000500Z");
    String follower =
        log(
            Stream.of(
                    "09:00:00.000000499",
                    "09:00:00.000000500",
                    "10:00:00.000000499",
                    "11:00:00.000000500",
                    "11:00:00.000000501")
                .map(time -> "a,2024-03-01T" + time + "Z")
                .collect(Collectors.joining(";")));
    assertThat(joins.ok(leader, follower, TIMED.replace("ATTRIBUTION", joiner)).pairs())
        .isEqualTo(joiner.equals("STREAM") ? 3 : 1);
  }

  @Test
  void datesZonesAndKeysStopItOnlyWhereTheyChangeAPair() throws IOException {
    String leader = log("a,2024-03-01 23:30;None,2024-03-01 23:45");
    assertThat(joins.refused(leader, log("a,2024-03-01;None,2024-03-02"), TIMED))
        .contains("2 places", "--dates end", "--null None", "--not-null None");
    assertThat(
            joins
                .ok(
                    leader,
                    log("a,2024-03-01;None,2024-03-02"),
                    TIMED + ", 'dates': 'END', 'nulls': ['None']")
                .pairs())
        .isEqualTo(1);
    assertThat(joins.ok(leader, log("a,2024-03-02;None,2024-03-03"), TIMED).pairs()).isEqualTo(1);
    assertThat(joins.refused(leader, log("a,2024-03-01 23:40+08:00"), TIMED))
        .contains("--zone +08:00", "--zone UTC");
    assertThat(
            joins.ok(leader, log("a,2024-03-01 23:40+08:00"), TIMED + ", 'zone': '+08:00'").pairs())
        .isEqualTo(1);
    assertThat(joins.ok(leader, log("a,2024-03-09 23:40+08:00"), TIMED).pairs()).isZero();
    assertThat(joins.refused(log("a,45353"), log("a,45353"), TIMED))
        .contains("--time-format excel", "--follower-time-format days");
  }

  @Test
  void aUuidOfZerosIsNullAndAWholeFloatItsInteger() throws IOException {
    String zeros = "00000000-0000-0000-0000-000000000000";
    String leader =
        "{\"id\": \"" + zeros + "\"}\n{\"id\": 7.0}\n{\"id\": \"2024-03-01T00:00:00\"}\n";
    String follower = "id\n" + zeros + "\n7\n2024-03-01\n";
    assertThat(joins.ok(leader, follower, "").pairs()).isEqualTo(2);
    assertThat(joins.ok(leader, follower, "'notNulls': ['" + zeros + "']").pairs()).isEqualTo(3);
    assertThat(joins.refused("{\"id\": 7.5}\n", follower, "")).contains("a fraction");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "NaN,2024-03-02|nulls|NaN|1",
        "NaN,2024-03-02|notNulls|NaN|2",
        "b,2024-03-01|dates|END|2",
        "b,2024-03-01|dates|START|1"
      })
  void overASourceItStopsAtThatRowAndResumesWithTheOption(
      String row, String option, String value, long pairs) throws IOException {
    JoinSpec spec =
        JoinSpec.of("source:l", "source:f", dir + "/out")
            .with("key", List.of("id"))
            .with("time", "ts")
            .with("joiner", "ATTRIBUTION")
            .with("blockRows", 1)
            .with("lateness", 0);
    try (JobRunner cluster = new JobRunner(new JoinJob(), dir, 1, 64 << 20)) {
      Sources sources = cluster.services.sources();
      Stream.of("l", "f").forEach(name -> sources.create(SourceSpec.of(name, 1)));
      sources.publish(
          "l",
          Publication.of(
              Logs.write(dir.resolve("l1"), log("a,2024-01-01 10:00;y,2024-02-01 10:00")), null),
          false);
      sources.publish(
          "f",
          Publication.of(Logs.write(dir.resolve("f1"), log("a,2024-01-02;z,2024-02-01")), null),
          false);
      long job = cluster.submit(spec.request());
      cluster.awaitIdle(job);
      assertThat(Logs.column(dir.resolve("out/leader"), "id")).containsExactly("a");
      // The step that stops is then the first to read both files, and has stored their keys.
      cluster.services.tracker().cancel(job);
      cluster.replaceWorker();
      sources.publish(
          "l",
          Publication.of(
              Logs.write(dir.resolve("l2"), log("NaN,2024-03-01 10:00;b,2024-03-01 10:00")), null),
          false);
      sources.publish("f", Publication.of(Logs.write(dir.resolve("f2"), log(row)), null), false);
      Stream.of("l", "f").forEach(name -> sources.finish(name, null));
      assertThat(cluster.run(spec.request()).failure().message()).contains("l2, row", "f2, row 2");
      JoinSpec settled = spec.with(option, option.equals("dates") ? value : List.of(value));
      assertThat(JobRunner.report(cluster.run(settled.request())).pairs()).isEqualTo(pairs);
      assertThat(cluster.run(spec.request()).failure().code()).isEqualTo(ErrorCode.CONFLICT);
    }
  }

  private JoinSpec overSources(JobRunner cluster, String leader, String follower)
      throws IOException {
    Sources sources = cluster.services.sources();
    for (String name : List.of("l", "f")) {
      sources.create(SourceSpec.of(name, 1));
      sources.publish(
          name,
          Publication.of(
              Logs.write(dir.resolve(name), log(name.equals("l") ? leader : follower)), null),
          false);
      sources.finish(name, null);
    }
    return JoinSpec.of("source:l", "source:f", dir + "/out")
        .with("key", List.of("id"))
        .with("time", "ts")
        .with("joiner", "ATTRIBUTION")
        .with("window", 3_600_000)
        .with("negativeRate", 1);
  }

  @Test
  void aSourceStopsAtAMissingDayAndResumesOnceItIsQuiet() throws IOException {
    String busy =
        IntStream.range(0, 14 * 24)
            .filter(hour -> hour / 24 != 4)
            .mapToObj(hour -> String.format("z,2024-03-%02d %02d:30", 1 + hour / 24, hour % 24))
            .collect(Collectors.joining(";"));
    try (JobRunner cluster = new JobRunner(new JoinJob(), dir, 1, 64 << 20)) {
      JoinSpec spec = overSources(cluster, "a,2024-03-05 10:00", busy);
      assertThat(cluster.run(spec.request()).failure().message()).contains("no rows on 2024-03-05");
      assertThat(
              JobRunner.report(cluster.run(spec.with("quiet", List.of("2024-03-05")).request()))
                  .negatives())
          .isOne();
    }
  }

  @Test
  void aSourceStopsAtARepeatedHourAndAtKeysWithAPoint() throws IOException {
    try (JobRunner cluster = new JobRunner(new JoinJob(), dir, 1, 64 << 20)) {
      JoinSpec spec =
          overSources(cluster, "1,2024-10-27 02:30", "1.0,2024-10-27 02:40;2.0,2024-10-28 10:00")
              .with("zone", "Europe/Berlin");
      assertThat(cluster.run(spec.request()).failure().message()).contains("clock-change later");
      spec = spec.with("clockChange", "LATER");
      assertThat(cluster.run(spec.request()).failure().message())
          .contains("--follower-type id=double");
      assertThat(
              JobRunner.report(
                      cluster.run(spec.with("followerTypes", Map.of("id", "double")).request()))
                  .pairs())
          .isOne();
    }
  }
}
