package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.assertVerified;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.rows;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Resuming, overwriting and verifying a folder that holds a join. */
class UsedOutputTest {
  @TempDir Path dir;
  private Path log;
  private Path out;
  private JoinReport first;

  @BeforeEach
  void joinOnce() throws IOException {
    log = writeLog(dir.resolve("log.csv"), 100, 1);
    out = dir.resolve("out");
    first = again().report();
  }

  private JobRun again(Object... more) {
    return join(log, log, out, "partitions", 2, "blockRows", 10, List.of(more));
  }

  private Path file(String side, int at) {
    return files(out.resolve(side)).get(at);
  }

  @Test
  void theSameCommandFindsItselfDone() throws IOException {
    FileTime written = Files.getLastModifiedTime(file("leader", 0));
    assertThat(again("memory", 2 << 20).report()).isEqualTo(first);
    assertThat(Files.getLastModifiedTime(file("leader", 0))).isEqualTo(written);
  }

  @Test
  void aHalfPublishedBlockIsCompleted() throws IOException {
    List<Path> followers = files(out.resolve("follower"));
    Files.delete(out.resolve("report.json"));
    Files.delete(followers.get(followers.size() - 1));
    assertThat(again().report()).isEqualTo(first);
    assertVerified(out);
  }

  @Test
  void otherOptionsOrInputsAreRefused() throws IOException {
    again("duplicates", "LAST").refused("another --duplicates", "--overwrite");
    writeLog(log, 101, 1);
    again().refused("other input files");
    assertVerified(out);
  }

  @Test
  void overwriteDeletesOnlyWhatTenonWroteAndOnlyForInputThatOpens() throws IOException {
    List<Path> foreign =
        List.of(
            write(out.resolve("leader/data_block/partition_0001/notes.txt"), "mine"),
            write(out.resolve("readme"), "mine"));
    again("overwrite", true, "key", List.of("typo")).refused("no column 'typo'");
    assertVerified(out);
    again("overwrite", true, "merge", true).ok();
    assertThat(files(out))
        .filteredOn(
            file -> !file.startsWith(out.resolve("merged")) && !file.endsWith("report.json"))
        .isEqualTo(foreign);
  }

  @Test
  void aFolderOfSomeoneElsesIsNeverOverwritten() throws IOException {
    Path report = write(dir.resolve("theirs/report.json"), "mine");
    join(log, log, report.getParent(), "overwrite", true).refused("Tenon has no record of");
    assertThat(report).hasContent("mine");
  }

  /** The folder is as version 1 wrote it, and never changes. */
  @Test
  void outputOfVersion1OpensWhole() throws Exception {
    Path old = Path.of(getClass().getResource("/output-v1").toURI());
    assertThat(Verification.of(Storage.anywhere(), List.of(old), List.of("example_id")))
        .extracting(Verification::ok, Verification::rows, Verification::digestChecked)
        .containsExactly(true, 2L, true);
    assertThat(rows(old).toString())
        .contains("{\"id\":\"b\",\"x\":\"2\",\"follower_x\":\"3\",\"joined\":\"1\"}");
  }

  @Test
  void outputOfANewerFormatIsRefused() throws IOException {
    Path manifest = out.resolve("_tenon/join.json");
    Files.writeString(
        manifest, Files.readString(manifest).replace("\"version\":2", "\"version\":3"));
    again().refused("newer Tenon");
  }

  @ParameterizedTest
  @CsvSource({
    "value,not as it was written",
    "swap,where its meta has",
    "gap,has a gap",
    "tail,is missing",
    "meta,bad checksum",
    "lone,is missing",
    "digest,digest"
  })
  void verifyFindsDamage(String damage, String finding) throws IOException {
    Path data = file("follower", 2);
    List<String> lines = new ArrayList<>(List.of(Files.readString(data).split("\r\n", -1)));
    switch (damage) {
      case "value" -> lines.set(1, lines.get(1) + "0");
      case "swap" -> Collections.swap(lines, 1, 2);
      case "meta" -> Files.writeString(file("leader", 1), "x", StandardOpenOption.APPEND);
      case "lone" -> Files.delete(file("leader", 1));
      case "digest" ->
          Files.writeString(
              out.resolve("report.json"), Json.of(first).toString().replace(first.digest(), "0"));
      default -> {
        for (String side : List.of("leader", "follower")) {
          int at = damage.equals("gap") ? 0 : files(out.resolve(side)).size() - 2;
          Files.delete(file(side, at));
          Files.delete(file(side, at));
        }
      }
    }
    Files.writeString(data, String.join("\r\n", lines));
    assertThat(Verification.of(Storage.anywhere(), List.of(out), List.of("example_id")).problems())
        .anyMatch(problem -> problem.contains(finding));
  }

  @Test
  void theOldOutputOutlastsEveryRefusalOfTheNewInput() throws IOException {
    Path bad = write(dir.resolve("bad.csv"), Files.readString(log) + "k1,1700000000,1,2\n");
    Path repeats = write(dir.resolve("repeats.csv"), "example_id\na\nb\nb\n");
    join(log, bad, out, "overwrite", true).refused("bad.csv, row 102");
    join(log, log, out, "overwrite", true, "joiner", "SORT_RUN").refused("out of order");
    join(repeats, log, out, "overwrite", true, "duplicates", "ERROR").refused("repeats the key");
    join(repeats, repeats, out, "overwrite", true, "maxKeyPairs", 3).refused("--max-key-pairs");
    join(
            log,
            write(dir.resolve("none.csv"), "example_id,x\na\n"),
            out,
            "overwrite",
            true,
            "skipInvalid",
            true)
        .refused("Every row");
    assertHolds(first);
    join(repeats, log, out).refused("pass --overwrite");
    assertThat(again().report()).isEqualTo(first);

    assertHolds(join(repeats, repeats, out, "overwrite", true).report());
    assertThat(out.resolve("_tenon").toFile().list())
        .as("a manifest, a claim and one run")
        .hasSize(3);
  }

  @Test
  void aJoinNeverReadsTheOutputThatItWouldDelete() throws IOException {

    Path block = files(out.resolve("leader")).get(0);
    Path links = Files.createDirectory(dir.resolve("links"));
    Files.createSymbolicLink(links.resolve("a.csv"), block);
    Path door = Files.createSymbolicLink(dir.resolve("door"), out);
    for (Object input :
        List.of(dir + "/o*/leader/data_block/*/*.data", links, dir + "/d*/leader/**.data")) {
      join(input, log, out, "overwrite", true).refused("is part of the output");
      join(log, input, door, "overwrite", true).refused("is part of the output");
    }
    assertHolds(first);
  }

  private void assertHolds(JoinReport report) throws IOException {
    assertVerified(out);
    assertThat(out.resolve("report.json"))
        .content()
        .satisfies(text -> assertThat(Json.parse(text, JoinReport.class)).isEqualTo(report));
  }
}
