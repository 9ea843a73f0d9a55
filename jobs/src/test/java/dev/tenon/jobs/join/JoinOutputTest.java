package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.assertSameBytes;
import static dev.tenon.testing.Logs.assertVerified;
import static dev.tenon.testing.Logs.column;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.rows;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeExamples;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.join.JoinReport;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.storage.Storage;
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
            "blockRows",
            2,
            "name",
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
    assertThat(MetaFile.read(Storage.anywhere(), files(leader).get(3)).getIndicesList())
        .containsExactly(2L);
    assertThat(out().resolve("_tenon")).isDirectoryRecursivelyContaining("glob:**/layout.json");
  }

  @Test
  void anIntegerEqualsItsDecimalTextAndNothingElse() throws IOException {
    Path leader =
        writeExamples(
            dir.resolve("l"), List.of(Map.of("id", 7), Map.of("id", -1), Map.of("id", 8)));
    join(
            leader,
            csv("f", "user\n007\n -1 \n8\n8.5\n"),
            out(),
            "key",
            List.of("id"),
            "followerKey",
            List.of("user"))
        .ok();
    assertThat(rows(out().resolve("leader"))).hasToString("[{\"id\":-1}, {\"id\":8}]");
    assertVerified(out());
  }

  @Test
  void partsOfACompositeKeyDoNotRunTogether() throws IOException {
    assertThat(
            join(
                    csv("l", "a,b\nx,yz\nxy,z\n"),
                    csv("f", "b,a\nz,xy\n"),
                    out(),
                    "key",
                    List.of("a", "b"))
                .report()
                .pairs())
        .isOne();
    assertThat(column(out().resolve("leader"), "a")).containsExactly("xy");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "TFRECORD"})
  void mergingKeepsTheKeyOnceAndPrefixesClashes(String format) throws IOException {
    Path follower =
        writeExamples(
            dir.resolve("f"), List.of(Map.of("id", "a", "x", 2, "follower_x", 3, "y", "p,q")));
    join(
            csv("l", "id,x\na,1\nb,5\n"),
            follower,
            out(),
            "key",
            List.of("id"),
            "merge",
            true,
            "negativeRate",
            1,
            "outFormat",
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
    assertVerified(out());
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
            "key",
            List.of("id"),
            "outFormat",
            "TFRECORD",
            "compression",
            "ZLIB")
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
    join(csv("l", "example_id,event_time\n1,5\n2,9\n"), follower, out(), "negativeRate", 1).ok();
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
    JoinReport first = join(leader, follower, out(), "negativeRate", 0.25).report();
    assertThat(first.negatives()).isBetween(2350L, 2650L);
    assertThat(join(leader, follower, out(), "negativeRate", 0.25, "overwrite", true).report())
        .isEqualTo(first);
    assertThat(
            join(leader, follower, out(), "negativeRate", 0.25, "overwrite", true, "seed", 1)
                .report()
                .digest())
        .isNotEqualTo(first.digest());
  }

  @Test
  void aSizeCapClosesBlocks() throws IOException {
    Path log = writeLog(dir.resolve("l"), 1000, 1);
    assertThat(join(log, log, out(), "blockBytes", 4 << 10).report().blocks()).isEqualTo(6);
    assertThat(files(out()))
        .filteredOn(file -> file.toString().endsWith(".data"))
        .allMatch(file -> file.toFile().length() < 4096 + 30);
  }

  @Test
  void emptyInputAndAnEmptyOverlapWarn() throws IOException {
    Path log = writeLog(dir.resolve("l"), 3, 1);
    assertThat(join(log, csv("empty", ""), out()).report().warnings())
        .containsExactly("No rows matched: the follower is empty.");
    assertVerified(out());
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
    join(leader, follower, dir.resolve("spilled"), "memory", 1 << 20).ok();
    assertSameBytes(dir.resolve("spilled"), out());
  }
}
