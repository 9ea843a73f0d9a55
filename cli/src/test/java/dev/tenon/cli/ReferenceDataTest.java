package dev.tenon.cli;

import static dev.tenon.cli.Cli.column;
import static dev.tenon.cli.Cli.files;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.shared;
import static dev.tenon.cli.Cli.tenon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.join.JoinReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that FATE, TFX, TensorFlow and Fedlearner wrote. */
class ReferenceDataTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "breast_hetero_guest,breast_hetero_host,569",
    "breast_hetero_guest_repeated_id,breast_hetero_host,2139",
    "default_credit_hetero_guest,default_credit_hetero_host,30000"
  })
  void fatePairsJoinAlsoShuffledAndThinned(String guest, String host, long pairs)
      throws IOException {
    Path leader = shared("fate/" + guest + ".csv");
    Path follower = shared("fate/" + host + ".csv");
    assertThat(join(leader, follower, dir.resolve("whole"), "--key", "id").report().pairs())
        .isEqualTo(pairs);
    List<String> lines = new ArrayList<>(Files.readAllLines(follower));
    Collections.shuffle(lines.subList(1, lines.size()), new Random(1));
    Path thinned = Files.write(dir.resolve("thinned.csv"), lines.subList(0, lines.size() * 2 / 3));
    Map<String, JsonNode> kept =
        rows(thinned).stream().collect(Collectors.toMap(row -> row.get("id").asText(), row -> row));
    join(leader, thinned, dir.resolve("thin"), "--key", "id").ok();
    List<JsonNode> expected =
        rows(leader).stream().filter(row -> kept.containsKey(row.get("id").asText())).toList();
    assertThat(rows(dir.resolve("thin/leader"))).isEqualTo(expected);
    assertThat(rows(dir.resolve("thin/follower")))
        .isEqualTo(expected.stream().map(row -> kept.get(row.get("id").asText())).toList());
  }

  @Test
  void tfxFilesAreReadWholeAndJoinOnAnIntegerWithRepeats() {
    Path leader = shared("tfx/taxi_tfrecord-00000-of-00002.gz");
    Path follower = shared("tfx/taxi_tfrecord-00001-of-00002.gz");
    List<String> leaders = column(leader, "trip_start_timestamp");
    List<String> followers = column(follower, "trip_start_timestamp");
    assertThat(List.of(leaders.size(), followers.size())).containsExactly(9988, 5012);
    Map<String, Long> counts =
        followers.stream().collect(Collectors.groupingBy(key -> key, Collectors.counting()));
    assertThat(
            join(leader, follower, dir, "--key", "trip_start_timestamp", "--merge")
                .report()
                .pairs())
        .isPositive()
        .isEqualTo(leaders.stream().mapToLong(key -> counts.getOrDefault(key, 0L)).sum());
    tenon("verify", dir).ok();
  }

  @ParameterizedTest
  @CsvSource({"stream,stream", "stream_gzip,stream", "sort_run_csv,sort-run"})
  void theSameJoinerGivesFedlearnersRowsInItsBlocks(String name, String joiner) {
    Path sample = shared("fedlearner/" + name);
    join(
            sample.resolve("raw/leader"),
            sample.resolve("raw/follower"),
            dir,
            "--joiner",
            joiner,
            "--name",
            "ds",
            "--block-rows",
            100)
        .ok();
    List<Path> theirs =
        files(sample.resolve("out")).stream()
            .filter(file -> file.toString().contains("data_block"))
            .toList();
    assertThat(files(dir)).hasSize(theirs.size() + 1);
    theirs.forEach(
        file ->
            assertThat(rows(dir.resolve(sample.resolve("out").relativize(file))))
                .isEqualTo(rows(file)));
  }

  @Test
  void theTailThatFedlearnerDropsIsKept() {
    Path sample = shared("fedlearner/universal_neg");
    JoinReport report =
        join(
                sample.resolve("raw/leader"),
                sample.resolve("raw/follower"),
                dir,
                "--joiner",
                "stream",
                "--window",
                "60s",
                "--negative-rate",
                1)
            .report();
    assertThat(List.of(report.pairs(), report.negatives())).containsExactly(311L, 89L);
    assertThat(rows(dir.resolve("follower")))
        .containsSubsequence(rows(sample.resolve("out/follower")));
  }

  @Test
  void tensorFlowsFilesAreKnownByContent() {
    List<JsonNode> plain = rows(shared("tensorflow/plain.tfrecord"));
    assertThat(plain)
        .hasSize(10)
        .isEqualTo(rows(shared("tensorflow/gzip.tfrecord")))
        .isEqualTo(rows(shared("tensorflow/zlib.tfrecord")));
    assertThat(tenon("cat", shared("tensorflow") + "/empty*").ok().out()).isEmpty();
    Path kinds = shared("tensorflow/all_kinds.tfrecord");
    assertThat(tenon("cat", kinds).ok().out())
        .contains(
            "\"bytes_many\":[\"\",{\"base64\":\"AP8=\"},\"中文\"]",
            "\"kind_unset\":[]",
            "\"NaN\"",
            "-9223372036854775808")
        .endsWith("\n{}\n");
    assertThat(join(kinds, kinds, dir, "--skip-invalid").report().leader())
        .isEqualTo(new JoinReport.Counts(2, 1, 0, 0, 0, 1, 0));
    assertThat(rows(dir.resolve("leader"))).containsExactly(rows(kinds).get(0));
  }

  @ParameterizedTest
  @CsvSource({"stream,316", "stream_gzip,316", "sort_run_csv,309"})
  void exactFindsFedlearnersPairs(String name, long pairs) {
    Path sample = shared("fedlearner/" + name);
    assertThat(
            join(sample.resolve("raw/leader"), sample.resolve("raw/follower"), dir)
                .report()
                .pairs())
        .isEqualTo(pairs);
    for (String side : List.of("leader", "follower")) {
      List<JsonNode> theirs = rows(sample.resolve("out").resolve(side));
      theirs.forEach(row -> ((ObjectNode) row).remove("joined"));
      assertThat(rows(dir.resolve(side))).isEqualTo(theirs);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "stream,316",
    "stream_gzip,316",
    "sort_run_csv,309",
    "universal_neg,385",
    "stream/out/follower,316"
  })
  void verifyAcceptsFedlearnersOutput(String name, long rows) {
    assertThat(
            tenon("verify", shared("fedlearner/" + (name.contains("/") ? name : name + "/out")))
                .ok()
                .out())
        .startsWith("OK: " + rows + " rows");
  }
}
