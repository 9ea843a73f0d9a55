package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.assertVerified;
import static dev.tenon.testing.Logs.column;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhyNoMatchTest {
  @TempDir Path dir;

  private JobRun run(String leader, String follower, Object... options) throws IOException {
    return join(
        write(dir.resolve("l"), "example_id,event_time,kind\n" + leader),
        write(dir.resolve("f"), "example_id,event_time\n" + follower),
        dir.resolve("out"),
        options);
  }

  private String explain(String key) throws IOException {
    JoinExplanation found =
        JoinExplanation.of(Storage.anywhere(), dir.resolve("out"), List.of(key));
    return Stream.concat(found.leader().stream(), found.follower().stream())
        .map(row -> row.file() + ", row " + row.row() + ": " + row.fate())
        .collect(Collectors.joining("\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "Abc,abc,letter case",
    "007,7,leading zeros",
    "1709373600,1709373600000,seconds against milliseconds"
  })
  void theLikelyCauseIsNamed(String leader, String follower, String cause) throws IOException {
    assertThat(run(leader + ",1,x\n", follower + ",1\n", "partitions", 5).report().warnings())
        .anyMatch(warning -> warning.contains(cause) && warning.contains("'" + leader + "'"));
  }

  @Test
  void timesInAnotherUnitAreNamed() throws IOException {
    assertThat(
            run("a,1709373600,x\n", "a,1709373600000\n", "joiner", "STREAM", "timeFormat", "millis")
                .report()
                .warnings())
        .anyMatch(warning -> warning.contains("seconds against milliseconds"));
  }

  @Test
  void foldersThatDisagreeAreRefusedEvenWhenMostRowsMatch() throws IOException {
    write(dir.resolve("l/partition_0000/a"), "example_id\na\nb\nc\nstray\n");
    write(dir.resolve("f/partition_0000/a"), "example_id\na\nb\nc\n");
    write(dir.resolve("l/partition_0001/a"), "example_id\nd\n");
    write(dir.resolve("f/partition_0001/a"), "example_id\nd\nstray\n");
    join(dir.resolve("l"), dir.resolve("f"), dir.resolve("out"))
        .refused("different hashes", "'stray'");
    assertThat(dir.resolve("out/leader/_SUCCESS")).doesNotExist();
    assertThat(explain("stray")).contains("the follower has the key only in partition 1");
    assertThat(
            join(
                    dir.resolve("l"),
                    dir.resolve("f"),
                    dir.resolve("out"),
                    "partitions",
                    3,
                    "overwrite",
                    true)
                .report()
                .pairs())
        .isEqualTo(5);
  }

  @Test
  void explainGivesEachRowsFateAndTheReportOtherWindows() throws IOException {
    JoinReport report =
        run(
                "z,0,x\na,1000,x\nb,1000,x\nc,1000,x\n",
                "z,0\na,1001\na,1002\nb,1700\n",
                "joiner",
                "STREAM",
                "window",
                90_000,
                "duplicates",
                "LAST")
            .report();
    assertThat(report.windows())
        .startsWith(
            new JoinReport.Window("1m", 3),
            new JoinReport.Window("10m", 3),
            new JoinReport.Window("1h", 4));
    assertThat(explain("a"))
        .containsSubsequence(
            "l, row 3",
            "matched: block joined.partition_0000.00000000.0-1002 row 2",
            "f, row 3",
            "duplicate",
            "f, row 4",
            "matched",
            "row 2");
    assertThat(explain("b")).contains("outside the window by 10m10s");
    assertThat(explain("c")).contains("the key is absent from the follower");
  }

  @Test
  void observedLeavesDoubtfulRowsOut() throws IOException {
    String leader = "a,100,ad\nb,100,ad\nc,100,organic\nd,195,ad\ne,195,ad\n";
    String follower = "a,100\nd,200\n";
    List<Object> options =
        List.of(
            "joiner",
            "ATTRIBUTION",
            "window",
            10_000,
            "negativeRate",
            1,
            "negativeFilter",
            "kind=ad",
            "stats",
            List.of("kind"),
            "overwrite",
            true);
    JoinReport open = run(leader, follower, options, "observed", "all").report();
    assertThat(open.stats())
        .isEqualTo(
            Map.of(
                "leader.kind",
                Map.of("ad", new JoinReport.Split(2, 2), "organic", new JoinReport.Split(0, 1))));
    JoinReport observed = run(leader, follower, options, "observed", "100..200").report();
    assertThat(column(dir.resolve("out/leader"), "example_id")).containsExactly("a", "b");
    assertThat(List.of(observed.leader(), observed.follower()))
        .containsExactly(
            new JoinReport.Counts(5, 1, 2, 0, 0, 0, 2, 0),
            new JoinReport.Counts(2, 1, 0, 0, 0, 0, 1, 0));
    assertThat(explain("d")).contains("censored");
  }

  @Test
  void anAbsentKeyFallsToTheNext() throws IOException {
    Path leader = write(dir.resolve("l"), "click,user,event_time\nc1,u1,10\n,u1,20\n");
    Path follower = write(dir.resolve("f"), "click,user,event_time\nc1,u1,30\n,u1,30\nc9,u1,30\n");
    join(
            leader,
            follower,
            dir.resolve("out"),
            "joiner",
            "ATTRIBUTION",
            "key",
            List.of("click"),
            "orKeys",
            List.of(List.of("user")))
        .ok();
    assertThat(column(dir.resolve("out/leader"), "event_time")).containsExactly("10", "20", "20");
    assertVerified(dir.resolve("out"));
  }

  /**
   * The cases in which Fedlearner loses matches: displaced rows, lagging times, and a log shorter
   * than the window.
   */
  @ParameterizedTest
  @CsvSource({
    "STREAM,0,0",
    "STREAM,1000,0",
    "STREAM,10000,0",
    "STREAM,50000,0",
    "STREAM,0,3600",
    "ATTRIBUTION,0,3600"
  })
  void everyMatchIsFound(String joiner, int displacement, int lag) throws IOException {
    Random random = new Random(1);
    Map<String, Long> place = new HashMap<>();
    StringBuilder leader = new StringBuilder();
    for (int row = 0; row < 100_000; row++) {
      leader.append("k").append(row).append(',').append(1_700_000_000 + row / 10).append(",x\n");
      long time = 1_700_000_000L + row / 10 + random.nextInt(lag + 1);
      if (random.nextInt(5) > 0) {
        place.put("k" + row + "," + time + "\n", time * 10 + random.nextInt(displacement + 1));
      }
    }
    assertThat(
            run(
                    leader.toString(),
                    place.keySet().stream()
                        .sorted(Comparator.comparing(place::get))
                        .collect(Collectors.joining()),
                    "joiner",
                    joiner)
                .report()
                .pairs())
        .isEqualTo(place.size());
  }
}
