package dev.tenon.cli;

import static dev.tenon.cli.Cli.files;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Cli.write;
import static dev.tenon.cli.Cli.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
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

  private Cli again(Object... more) {
    return join(log, log, out, "--partitions", 2, "--block-rows", 10, List.of(more));
  }

  private Path file(String side, int at) {
    return files(out.resolve(side)).get(at);
  }

  @Test
  void theSameCommandFindsItselfDone() throws IOException {
    FileTime written = Files.getLastModifiedTime(file("leader", 0));
    assertThat(again("--memory", "2m").report()).isEqualTo(first);
    assertThat(Files.getLastModifiedTime(file("leader", 0))).isEqualTo(written);
  }

  @Test
  void aHalfPublishedBlockIsCompleted() throws IOException {
    List<Path> followers = files(out.resolve("follower"));
    Files.delete(out.resolve("report.json"));
    Files.delete(followers.get(followers.size() - 1));
    assertThat(again().report()).isEqualTo(first);
    tenon("verify", out).ok();
  }

  @Test
  void otherOptionsOrInputsAreRefused() throws IOException {
    again("--duplicates", "last").refused("another --duplicates", "--overwrite");
    writeLog(log, 101, 1);
    again().refused("other input files");
    tenon("verify", out).ok();
  }

  @Test
  void overwriteDeletesOnlyWhatTenonWroteAndOnlyForInputThatOpens() throws IOException {
    List<Path> foreign =
        List.of(
            write(out.resolve("leader/data_block/partition_0001/notes.txt"), "mine"),
            write(out.resolve("readme"), "mine"));
    again("--overwrite", "--key", "typo").refused("no column 'typo'");
    tenon("verify", out).ok();
    again("--overwrite", "--merge").ok();
    assertThat(files(out))
        .filteredOn(
            file -> !file.startsWith(out.resolve("merged")) && !file.endsWith("report.json"))
        .isEqualTo(foreign);
  }

  @Test
  void aFolderOfSomeoneElsesIsNeverOverwritten() throws IOException {
    Path report = write(dir.resolve("theirs/report.json"), "mine");
    join(log, log, report.getParent(), "--overwrite").refused("Tenon has no record of");
    assertThat(report).hasContent("mine");
  }

  /** The folder is as version 1 wrote it, and never changes. */
  @Test
  void outputOfVersion1OpensWhole() throws Exception {
    Path old = Path.of(getClass().getResource("/output-v1").toURI());
    assertThat(tenon("verify", old).ok().out()).contains("2 rows", "digest as reported");
    assertThat(tenon("cat", old).ok().out())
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
    assertThat(tenon("verify", out))
        .satisfies(run -> assertThat(run.out()).contains(finding))
        .extracting(Cli::status)
        .isEqualTo(1);
  }
}
