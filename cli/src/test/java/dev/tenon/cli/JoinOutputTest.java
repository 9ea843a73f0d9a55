package dev.tenon.cli;

import static dev.tenon.cli.Cli.assertSameBytes;
import static dev.tenon.cli.Cli.column;
import static dev.tenon.cli.Cli.files;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Cli.write;
import static dev.tenon.cli.Cli.writeExamples;
import static dev.tenon.cli.Cli.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinOutputTest {
  @TempDir Path dir;

  private Path out() {
    return dir.resolve("out");
  }

  private Path csv(String name, String text) throws IOException {
    return write(dir.resolve(name), text);
  }

  @Test
  void blocksHaveFedlearnersNamesAndStandardCsv() throws IOException {
    join(
            csv("l", "example_id,x\na,\"1,5\"\nb,\"2\"\nc,3"),
            csv("f", "event_time,example_id\n20231114221340,c\n7,b\n2023-11-14T22:13:20Z,a\n"),
            out(),
            "--block-rows",
            2,
            "--name",
            "ds")
        .ok();
    Path leader = out().resolve("leader/data_block/partition_0000");
    assertThat(files(leader))
        .extracting(file -> file.getFileName().toString())
        .containsExactly(
            "ds.partition_0000.00000000.7-1700000000.data",
            "ds.partition_0000.00000000.meta",
            "ds.partition_0000.00000001.20231114221340-20231114221340.data",
            "ds.partition_0000.00000001.meta");
    assertThat(Files.readString(files(leader).get(0)))
        .isEqualTo("example_id,x\r\na,\"1,5\"\r\nb,2\r\n");
    assertThat(rows(files(leader).get(3)).get(0).get("indices")).hasToString("[2]");
    assertThat(out().resolve("_tenon")).isDirectoryRecursivelyContaining("glob:**/layout.json");
  }

  @Test
  void anIntegerEqualsItsDecimalTextAndNothingElse() throws IOException {
    Path leader =
        writeExamples(
            dir.resolve("l"), List.of(Map.of("id", 7), Map.of("id", -1), Map.of("id", 8)));
    join(
            leader,
            csv("f", "user\n007\n -1 \n8\n8.0\n"),
            out(),
            "--key",
            "id",
            "--follower-key",
            "user")
        .ok();
    assertThat(rows(out().resolve("leader"))).hasToString("[{\"id\":-1}, {\"id\":8}]");
    tenon("verify", out()).ok();
  }

  @Test
  void partsOfACompositeKeyDoNotRunTogether() throws IOException {
    assertThat(
            join(csv("l", "a,b\nx,yz\nxy,z\n"), csv("f", "b,a\nz,xy\n"), out(), "--key", "a,b")
                .report()
                .pairs())
        .isOne();
    assertThat(column(out().resolve("leader"), "a")).containsExactly("xy");
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "tfrecord"})
  void mergingKeepsTheKeyOnceAndPrefixesClashes(String format) throws IOException {
    Path follower =
        writeExamples(
            dir.resolve("f"), List.of(Map.of("id", "a", "x", 2, "follower_x", 3, "y", "p,q")));
    join(
            csv("l", "id,x\na,1\nb,5\n"),
            follower,
            out(),
            "--key",
            "id",
            "--merge",
            "--negative-rate",
            1,
            "--out-format",
            format)
        .ok();
    List<JsonNode> rows = rows(out().resolve("merged"));
    assertThat(texts(rows.get(0)))
        .isEqualTo(
            Map.of(
                "id",
                "a",
                "x",
                "1",
                "follower_follower_x",
                "2",
                "follower_x",
                "3",
                "y",
                "p,q",
                "joined",
                "1"));
    assertThat(texts(rows.get(1))).isEqualTo(Map.of("id", "b", "x", "5", "joined", "0"));
    assertThat(out().resolve("merged/columns.json"))
        .content()
        .contains(
            "\"follower\":[\"follower_x\",\"follower_follower_x\",\"y\"]",
            "\"leader\":[\"id\",\"x\"]");
    tenon("verify", out()).ok();
  }

  private static Map<String, String> texts(JsonNode row) {
    return row.properties().stream()
        .filter(field -> !field.getValue().asText().isEmpty())
        .collect(Collectors.toMap(Map.Entry::getKey, field -> field.getValue().asText()));
  }

  @Test
  void conversionGivesAColumnOneTypeAcrossAllFiles() throws IOException {
    csv("l/1", "id,int,float,zip,blank\n1,4,1,10115,\n");
    csv("l/2", "id,int,float,zip,blank\n2,,2.5,01067,\n");
    join(
            dir.resolve("l"),
            dir.resolve("l"),
            out(),
            "--key",
            "id",
            "--out-format",
            "tfrecord",
            "--compression",
            "zlib")
        .ok();
    assertThat(rows(out().resolve("follower")))
        .extracting(JsonNode::toString)
        .containsExactly(
            "{\"blank\":[],\"float\":1.0,\"id\":\"1\",\"int\":4,\"zip\":\"10115\"}",
            "{\"blank\":[],\"float\":2.5,\"id\":\"2\",\"int\":[],\"zip\":\"01067\"}");
  }

  @Test
  void aNegativesFollowerHasTheLeadersKeyAndTimeInItsOwnTypes() throws IOException {
    Path follower =
        writeExamples(
            dir.resolve("f"), List.of(Map.of("example_id", 1, "event_time", 6, "label", 1f)));
    join(csv("l", "example_id,event_time\n1,5\n2,9\n"), follower, out(), "--negative-rate", 1).ok();
    assertThat(rows(out().resolve("follower")))
        .extracting(JsonNode::toString)
        .containsExactly(
            "{\"event_time\":6,\"example_id\":1,\"joined\":1,\"label\":1.0}",
            "{\"event_time\":9,\"example_id\":2,\"joined\":0,\"label\":0.0}");
  }

  @Test
  void negativesAreAShareChosenByTheSeed() throws IOException {
    Path leader = writeLog(dir.resolve("l"), 10_000, 1);
    Path follower = csv("f", "example_id\n");
    JoinReport first = join(leader, follower, out(), "--negative-rate", 0.25).report();
    assertThat(first.negatives()).isBetween(2350L, 2650L);
    assertThat(join(leader, follower, out(), "--negative-rate", 0.25, "--overwrite").report())
        .isEqualTo(first);
    assertThat(
            join(leader, follower, out(), "--negative-rate", 0.25, "--overwrite", "--seed", 1)
                .report()
                .digest())
        .isNotEqualTo(first.digest());
  }

  @Test
  void aSizeCapClosesBlocks() throws IOException {
    Path log = writeLog(dir.resolve("l"), 1000, 1);
    assertThat(join(log, log, out(), "--block-bytes", "4k").report().blocks()).isEqualTo(6);
    assertThat(files(out()))
        .filteredOn(file -> file.toString().endsWith(".data"))
        .allMatch(file -> file.toFile().length() < 4096 + 30);
  }

  @Test
  void emptyInputAndAnEmptyOverlapWarn() throws IOException {
    Path log = writeLog(dir.resolve("l"), 3, 1);
    assertThat(join(log, csv("empty", ""), out()).report().warnings())
        .containsExactly("No rows matched: the follower is empty.");
    tenon("verify", out()).ok();
    assertThat(join(log, csv("f", "example_id\nz\n"), dir.resolve("out2")).report().warnings())
        .singleElement()
        .asString()
        .startsWith("No rows matched");
  }

  @Test
  void largeFilesAreCopiedFromWhereTheyLieAndMemoryChangesNothing() throws IOException {
    Path leader = writeLog(dir.resolve("l"), 150_000, 2);
    Path follower = writeLog(dir.resolve("f"), 100_000, 3);
    assertThat(join(leader, follower, out()).report().pairs()).isEqualTo(50_000);
    assertThat(column(out().resolve("follower"), "n"))
        .isEqualTo(IntStream.range(0, 50_000).mapToObj(at -> Integer.toString(at * 2)).toList());
    join(leader, follower, dir.resolve("spilled"), "--memory", "1m").ok();
    assertSameBytes(dir.resolve("spilled"), out());
  }

  @Test
  void theBarShowsRateAndTimeLeft() {
    assertThat(
            JobWatch.bar(
                new JobView.Stage("scan", 4, 0, 0, 0, 0),
                new JobView.Stage("scan", 4, 1, 0, 0.25, 3_000_000),
                30))
        .isEqualTo("scan  [######------------------]  25%  100,000 rows/s  1:30 left");
  }
}
