package dev.tenon.cli;

import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.train.TrainReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.tracker.Tenon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet, JSON lines and the options of input, in the commands other than a plain join. */
class FormatsTest {
  @TempDir Path dir;
  private Path lines;
  private Path table;

  @BeforeEach
  void writeInput() throws IOException {
    lines =
        write(
            dir.resolve("log.jsonl"),
            IntStream.range(0, 200)
                .mapToObj(
                    at ->
                        String.format(
                            "{\"example_id\":%s,\"event_time\":%d,\"user\":{\"age\":%d},\"bot\":%b,\"bid\":0.1,\"y\":%d}\n",
                            at == 7 ? null : at,
                            1_700_000_000 + at,
                            at % 50,
                            at % 4 == 0,
                            at % 50 / 25))
                .collect(Collectors.joining()));
    join(
            lines,
            lines,
            dir.resolve("table"),
            "--out-format",
            "parquet",
            "--negative-rate",
            1,
            "--mark",
            "seen",
            "--block-rows",
            64)
        .ok();
    table = dir.resolve("table/leader");
  }

  @Test
  void catShowsTypesAndChoosesRows() {
    for (Path input : List.of(lines, table)) {
      assertThat(tenon("cat", "--schema", input).ok().out())
          .containsPattern("user +struct<age: int64>\\s+bot +boolean\\s+bid +double");
      assertThat(
              tenon(
                      "cat",
                      input,
                      "--where",
                      "user.age = 3 and example_id < 60",
                      "--select",
                      "user.age,example_id")
                  .ok()
                  .out()
                  .lines())
          .containsExactly(
              "{\"user.age\":3,\"example_id\":3}", "{\"user.age\":3,\"example_id\":53}");
    }
  }

  @Test
  void aggregateTakesBothKindsOfFilter() {
    for (Path input : List.of(lines, table)) {
      assertThat(
              tenon(
                      "aggregate",
                      "--csv",
                      "--input",
                      input,
                      "--group-by",
                      "bot",
                      "--sum",
                      "bid",
                      "--where",
                      "y = 1 and user.age >= 40",
                      "--range-bytes",
                      900)
                  .ok()
                  .out()
                  .lines())
          .containsExactly("bot,count,sum_bid", "false,30,3", "true,10,1");
    }
  }

  @Test
  void trainAndScoreReadStructsAndFilters() throws IOException {
    List<Double> losses = new ArrayList<>();
    for (Path input : List.of(lines, table)) {
      TrainReport report =
          Json.parse(
              tenon(
                      "train",
                      "--json",
                      "--input",
                      input,
                      "--label",
                      "y",
                      "--where",
                      "not bot",
                      "--drop",
                      "bid",
                      "--out",
                      dir.resolve("model"),
                      "--overwrite")
                  .ok()
                  .out(),
              TrainReport.class);
      assertThat(report.rows()).isEqualTo(150);
      assertThat(report.features()).containsKeys("user.age").doesNotContainKeys("bid", "seen");
      losses.add(report.auc());
    }
    assertThat(losses).containsOnly(1.0);
    assertThat(
            tenon(
                    "score",
                    "--input",
                    table,
                    "--model",
                    dir.resolve("model"),
                    "--where",
                    "example_id < 5",
                    "--out",
                    dir.resolve("scores"))
                .ok()
                .out())
        .startsWith("Scored 5 rows");
  }

  @Test
  void partitionFoldersOfParquetJoinAsTheirRowsDo() {
    tenon(
            "partition",
            "--input",
            table,
            "--out",
            dir.resolve("parts"),
            "--partitions",
            3,
            "--sort",
            "key",
            "--where",
            "not bot",
            "--drop",
            "user")
        .ok();
    JoinReport report =
        join(
                dir.resolve("parts"),
                dir.resolve("parts"),
                dir.resolve("out"),
                "--joiner",
                "sort-run",
                "--partitions",
                3)
            .report();
    assertThat(List.of(report.pairs(), report.leader().unmatched())).containsExactly(149L, 1L);
    assertThat(rows(dir.resolve("out/leader"))).noneMatch(row -> row.has("user"));
  }

  @Test
  void aFollowersOptionLeavesTheLeaderAlone() throws IOException {
    Path follower = write(dir.resolve("f"), "1:a\n2:b\n");
    JoinReport report =
        join(
                write(dir.resolve("l"), "example_id,x\n1,a\n2,a\n"),
                follower,
                dir.resolve("out"),
                "--follower-header",
                "example_id,x",
                "--follower-separator",
                ":",
                "--follower-where",
                "x = 'b'")
            .report();
    assertThat(List.of(report.pairs(), report.leader().filtered(), report.follower().filtered()))
        .containsExactly(1L, 0L, 1L);
  }

  @Test
  void aPipeIsInput() throws Exception {
    Path pipe = dir.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process writer =
        new ProcessBuilder(
                "cp", files(table).get(files(table).size() - 1).toString(), pipe.toString())
            .start();
    assertThat(join(pipe, lines, dir.resolve("out")).report().pairs()).isEqualTo(8);
    assertThat(writer.waitFor()).isZero();
  }

  @Test
  void sourcesOfParquetGiveTheRowsOfTheirFiles() throws IOException {
    try (LocalCluster cluster = new LocalCluster(dir, 1 << 24)) {
      cluster.sources.create(SourceSpec.of("shown", 2));
      files(table).stream()
          .filter(file -> file.toString().endsWith(".parquet"))
          .forEach(file -> tenon("source", "publish", "shown", file, cluster.server()).ok());
      cluster.sources.finish("shown", null);
      Path out = dir.resolve("out");
      JoinReport report =
          join(
                  "source:shown",
                  table,
                  out,
                  "--joiner",
                  "stream",
                  "--merge",
                  "--where",
                  "not bot",
                  "--follower-select",
                  "y",
                  cluster.server())
              .report();
      assertThat(List.of(report.pairs(), report.leader().filtered(), report.leader().unmatched()))
          .containsExactly(149L, 50L, 1L);
      tenon("verify", out).ok();
      assertThat(files(out.resolve("merged")))
          .filteredOn(file -> file.toString().endsWith(".parquet"))
          .hasSize(2);
      assertThat(cluster.services.datasets().at(out.resolve("merged").toString()).folders())
          .containsExactly(out.resolve("_merged_blocks").toString());
      cluster.services.feeds().create(FeedSpec.of("f", out.resolve("merged").toString()));
      Feeds feeds = cluster.services.feeds();
      Feeds.Seat seat = feeds.open("f", Feeds.Opening.of("reader"));
      assertThat(
              feeds
                  .exchange("f", new Feeds.Turn(seat, List.of(), 1, 2, null, false, null, null))
                  .blocks())
          .flatExtracting(Feeds.Leased::files)
          .extracting(Feeds.Part::side)
          .containsExactly("merged", "merged");
    }
  }

  @Test
  void aJavaReaderGetsTheRowsOfParquetAsJson() {
    List<String> records = new ArrayList<>();
    try (Tenon tenon = Tenon.inProcess()) {
      tenon.feeds().create(FeedSpec.of("f", table.toString()));
      try (FeedReader reader =
          tenon.read("f", Feeds.Opening.of("reader"), FeedReader.Acknowledge.ON_NEXT)) {
        reader.forEach(
            block -> block.records().forEach(record -> records.add(new String(record, UTF_8))));
      }
    }
    assertThat(records)
        .containsExactlyInAnyOrderElementsOf(tenon("cat", table).ok().out().lines().toList());
  }

  @Test
  void twoPartiesJoinParquetAndSendNoNullKey() throws Exception {
    Path out = dir.resolve("out");
    Parties parties = new Parties(out);
    var leader =
        parties.start(
            Side.LEADER,
            table,
            "--negative-rate",
            1,
            "--where",
            "example_id is null or example_id < 100");
    JoinReport follower =
        Parties.end(parties.start(Side.FOLLOWER, table, "--negative-rate", 1, "--where", "not bot"))
            .report();
    assertThat(Parties.end(leader).report().negatives()).isEqualTo(26);
    assertThat(follower.pairs()).isEqualTo(74);
    tenon("verify", out).ok();
    try (Stream<Path> entries = Files.list(out.resolve("leader"))) {
      assertThat(entries.map(entry -> entry.getFileName().toString()))
          .contains("_report.json")
          .allMatch(name -> name.matches("_.*|.*\\.parquet"));
    }
  }
}
