package dev.tenon.cli;

import static dev.tenon.cli.Cli.column;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Cli.write;
import static dev.tenon.cli.Cli.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.join.keys.CityHash32;
import dev.tenon.records.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhyNoMatchTest {
  @TempDir Path dir;

  private Cli run(String leader, String follower, Object... options) throws IOException {
    return join(
        write(dir.resolve("l"), "example_id,event_time,kind\n" + leader),
        write(dir.resolve("f"), "example_id,event_time\n" + follower),
        dir.resolve("out"),
        options);
  }

  private String explain(String key) {
    return tenon("explain", dir.resolve("out"), key).ok().out();
  }

  @ParameterizedTest
  @CsvSource({
    "Abc,abc,letter case",
    "007,7,leading zeros",
    "123,123.0,a decimal point",
    "1709373600,1709373600000,seconds against milliseconds"
  })
  void theLikelyCauseIsNamed(String leader, String follower, String cause) throws IOException {
    assertThat(run(leader + ",1,x\n", follower + ",1\n", "--partitions", 5).report().warnings())
        .anyMatch(warning -> warning.contains(cause) && warning.contains("'" + leader + "'"));
  }

  @Test
  void timesInAnotherUnitAreNamed() throws IOException {
    assertThat(
            run(
                    "a,1709373600,x\n",
                    "a,1709373600000\n",
                    "--joiner",
                    "stream",
                    "--time-format",
                    "millis")
                .report()
                .warnings())
        .anyMatch(warning -> warning.contains("seconds against milliseconds"));
  }

  @Test
  void foldersThatDisagreeAreNamedEvenWhenMostRowsMatch() throws IOException {
    write(dir.resolve("l/partition_0000/a"), "example_id\na\nb\nc\nstray\n");
    write(dir.resolve("f/partition_0000/a"), "example_id\na\nb\nc\n");
    write(dir.resolve("l/partition_0001/a"), "example_id\nd\n");
    write(dir.resolve("f/partition_0001/a"), "example_id\nd\nstray\n");
    assertThat(join(dir.resolve("l"), dir.resolve("f"), dir.resolve("out")).report().warnings())
        .singleElement()
        .asString()
        .contains("different hashes", "'stray'");
    assertThat(explain("stray")).contains("the follower has the key only in partition 1");
  }

  @Test
  void explainGivesEachRowsFateAndTheReportOtherWindows() throws IOException {
    JoinReport report =
        run(
                "z,0,x\na,1000,x\nb,1000,x\nc,1000,x\n",
                "z,0\na,1001\na,1002\nb,1700\n",
                "--joiner",
                "stream",
                "--window",
                "90s",
                "--duplicates",
                "last")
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
  void doubtfulNegativesWarnAndObservedLeavesTheirRowsOut() throws IOException {
    String leader = "a,100,ad\nb,100,ad\nc,100,organic\nd,195,ad\ne,195,ad\n";
    String follower = "a,100\nd,200\n";
    List<Object> options =
        List.of(
            "--joiner",
            "attribution",
            "--window",
            "10s",
            "--negative-rate",
            1,
            "--negative-filter",
            "kind=ad",
            "--stats",
            "kind",
            "--overwrite");
    JoinReport open = run(leader, follower, options).report();
    assertThat(open.warnings())
        .singleElement()
        .asString()
        .contains("--observed 1970-01-01T00:01:40Z..1970-01-01T00:03:20Z");
    assertThat(open.stats())
        .isEqualTo(
            Map.of(
                "leader.kind",
                Map.of("ad", new JoinReport.Split(2, 2), "organic", new JoinReport.Split(0, 1))));
    JoinReport observed = run(leader, follower, options, "--observed", "100..200").report();
    assertThat(column(dir.resolve("out/leader"), "example_id")).containsExactly("a", "b");
    assertThat(List.of(observed.leader(), observed.follower()))
        .containsExactly(
            new JoinReport.Counts(5, 1, 2, 0, 0, 0, 2), new JoinReport.Counts(2, 1, 0, 0, 0, 0, 1));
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
            "--joiner",
            "attribution",
            "--key",
            "click",
            "--or-key",
            "user")
        .ok();
    assertThat(column(dir.resolve("out/leader"), "event_time")).containsExactly("10", "20", "20");
    tenon("verify", dir.resolve("out")).ok();
  }

  @Test
  void unsortedInputIsRefusedAndPartitionSortsIt() throws IOException {
    Path log = writeLog(dir.resolve("log.csv"), 30_000, 1);
    join(log, log, dir.resolve("out"), "--joiner", "sort-run")
        .refused("log.csv, row 12 is out of order", "tenon partition");
    tenon(
            "partition",
            "--input",
            log,
            "--out",
            dir.resolve("parts"),
            "--partitions",
            3,
            "--sort",
            "key",
            "--memory",
            "1m")
        .ok();
    assertThat(column(dir.resolve("parts/partition_0002"), "example_id"))
        .isSorted()
        .allMatch(key -> CityHash32.partition(Bytes.of(key), 3) == 2);
    assertThat(dir.resolve("parts/partition_0000"))
        .isDirectoryContaining("glob:**/_SUCCESS.00000000")
        .isDirectoryContaining("glob:**/0000.00000000.0000000000-*.rd");
    assertThat(
            join(
                    dir.resolve("parts"),
                    dir.resolve("parts"),
                    dir.resolve("out"),
                    "--joiner",
                    "sort-run")
                .report()
                .pairs())
        .isEqualTo(30_000);
    tenon(
            "partition",
            "--input",
            dir.resolve("parts"),
            "--out",
            dir.resolve("timed"),
            "--partitions",
            1,
            "--sort",
            "time")
        .ok();
    assertThat(rows(dir.resolve("timed"))).isEqualTo(rows(log));
  }

  /**
   * The cases in which Fedlearner loses matches: displaced rows, lagging times, and a log shorter
   * than the window.
   */
  @ParameterizedTest
  @CsvSource({
    "stream,0,0",
    "stream,1000,0",
    "stream,10000,0",
    "stream,50000,0",
    "stream,0,3600",
    "attribution,0,3600"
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
                    "--joiner",
                    joiner)
                .report()
                .pairs())
        .isEqualTo(place.size());
  }
}
