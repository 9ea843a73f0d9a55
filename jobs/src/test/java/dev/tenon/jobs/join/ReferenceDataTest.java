package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.assertVerified;
import static dev.tenon.testing.Logs.column;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.rows;
import static dev.tenon.testing.Logs.shared;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.join.JoinReport;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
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
    assertThat(join(leader, follower, dir.resolve("whole"), "key", List.of("id")).report().pairs())
        .isEqualTo(pairs);
    List<String> lines = new ArrayList<>(Files.readAllLines(follower));
    Collections.shuffle(lines.subList(1, lines.size()), new Random(1));
    Path thinned = Files.write(dir.resolve("thinned.csv"), lines.subList(0, lines.size() * 2 / 3));
    Map<String, JsonNode> kept =
        rows(thinned).stream().collect(Collectors.toMap(row -> row.get("id").asText(), row -> row));
    join(leader, thinned, dir.resolve("thin"), "key", List.of("id")).ok();
    List<JsonNode> expected =
        rows(leader).stream().filter(row -> kept.containsKey(row.get("id").asText())).toList();
    assertThat(rows(dir.resolve("thin/leader"))).isEqualTo(expected);
    assertThat(rows(dir.resolve("thin/follower")))
        .isEqualTo(expected.stream().map(row -> kept.get(row.get("id").asText())).toList());
  }

  @Test
  void tfxFilesAreReadWholeAndJoinOnAnIntegerWithRepeats() throws IOException {
    Path leader = shared("tfx/taxi_tfrecord-00000-of-00002.gz");
    Path follower = shared("tfx/taxi_tfrecord-00001-of-00002.gz");
    List<String> leaders = column(leader, "trip_start_timestamp");
    List<String> followers = column(follower, "trip_start_timestamp");
    assertThat(List.of(leaders.size(), followers.size())).containsExactly(9988, 5012);
    Map<String, Long> counts =
        followers.stream().collect(Collectors.groupingBy(key -> key, Collectors.counting()));
    assertThat(
            join(leader, follower, dir, "key", List.of("trip_start_timestamp"), "merge", true)
                .report()
                .pairs())
        .isPositive()
        .isEqualTo(leaders.stream().mapToLong(key -> counts.getOrDefault(key, 0L)).sum());
    assertVerified(dir);
  }

  @ParameterizedTest
  @CsvSource({"stream,STREAM", "stream_gzip,STREAM", "sort_run_csv,SORT_RUN"})
  void theSameJoinerGivesFedlearnersRowsInItsBlocks(String name, String joiner) throws IOException {
    Path sample = shared("fedlearner/" + name);
    join(
            sample.resolve("raw/leader"),
            sample.resolve("raw/follower"),
            dir,
            "joiner",
            joiner,
            "name",
            "ds",
            "blockRows",
            100)
        .ok();
    List<Path> theirs =
        files(sample.resolve("out")).stream()
            .filter(file -> file.toString().contains("data_block"))
            .toList();
    assertThat(files(dir)).hasSize(theirs.size() + 1);
    for (Path file : theirs) {
      Path ours = dir.resolve(sample.resolve("out").relativize(file));
      if (file.toString().endsWith(".meta")) {
        assertThat(meta(ours)).isEqualTo(meta(file));
      } else {
        assertThat(rows(ours)).isEqualTo(rows(file));
      }
    }
  }

  /** Without the places in its input from which Fedlearner would resume. */
  private static DataBlockMeta meta(Path file) throws IOException {
    DataBlockMeta.Builder meta = MetaFile.read(Storage.anywhere(), file).toBuilder();
    meta.getJoinerStatsInfoBuilder()
        .clearStatsCumJoinNum()
        .clearLeaderStatsIndex()
        .clearFollowerStatsIndex();
    return meta.clearFollowerRestartIndex().build();
  }

  @Test
  void theTailThatFedlearnerDropsIsKept() throws IOException {
    Path sample = shared("fedlearner/universal_neg");
    JoinReport report =
        join(
                sample.resolve("raw/leader"),
                sample.resolve("raw/follower"),
                dir,
                "joiner",
                "STREAM",
                "window",
                60_000,
                "observed",
                "all",
                "negativeRate",
                1)
            .report();
    assertThat(List.of(report.pairs(), report.negatives())).containsExactly(311L, 89L);
    assertThat(rows(dir.resolve("follower")))
        .containsSubsequence(rows(sample.resolve("out/follower")));
  }

  @Test
  void tensorFlowsFilesAreKnownByContent() throws IOException {
    List<JsonNode> plain = rows(shared("tensorflow/plain.tfrecord"));
    assertThat(plain)
        .hasSize(10)
        .isEqualTo(rows(shared("tensorflow/gzip.tfrecord")))
        .isEqualTo(rows(shared("tensorflow/zlib.tfrecord")));
    for (Path file : files(shared("tensorflow"))) {
      if (file.getFileName().toString().startsWith("empty")) {
        assertThat(rows(file)).isEmpty();
      }
    }
    Path kinds = shared("tensorflow/all_kinds.tfrecord");
    assertThat(rows(kinds).toString())
        .contains(
            "\"bytes_many\":[\"\",{\"base64\":\"AP8=\"},\"中文\"]",
            "\"kind_unset\":[]",
            "\"NaN\"",
            "-9223372036854775808")
        .endsWith(", {}]");
    assertThat(join(kinds, kinds, dir, "skipInvalid", true).report().leader())
        .isEqualTo(new JoinReport.Counts(2, 1, 0, 0, 0, 1, 0, 0));
    assertThat(rows(dir.resolve("leader"))).containsExactly(rows(kinds).get(0));
  }

  @ParameterizedTest
  @CsvSource({"stream,316", "stream_gzip,316", "sort_run_csv,309"})
  void exactFindsFedlearnersPairs(String name, long pairs) throws IOException {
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
  void verifyAcceptsFedlearnersOutput(String name, long rows) throws IOException {
    Path out = shared("fedlearner/" + (name.contains("/") ? name : name + "/out"));
    assertThat(Verification.of(Storage.anywhere(), List.of(out), List.of("example_id")))
        .extracting(Verification::ok, Verification::rows)
        .containsExactly(true, rows);
  }
}
