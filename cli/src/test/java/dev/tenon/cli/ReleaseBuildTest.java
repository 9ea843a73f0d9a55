package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static dev.tenon.cli.ReleaseLogs.START;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's commands take up the builds that a release has left. 198aecd has no builds. */
@Tag("heavy")
class ReleaseBuildTest {
  private static final int ROWS = 3000;

  /** From late on 14 November 2023 into the 18th. */
  private static final int SPAN = 4 * 86_400;

  @TempDir static Path shared;
  @TempDir Path dir;

  private static List<String> expected;

  @BeforeAll
  static void buildUndisturbed() throws Exception {
    ReleaseLogs.csv(shared.resolve("shown.csv"), ReleaseLogs.leader(1, ROWS, START, SPAN));
    ReleaseLogs.csv(
        shared.resolve("clicks.csv"), ReleaseLogs.follower(1, ROWS, START, SPAN + 7200));
    OLD.tenon("build", file(shared)).ok();
    expected = rows(OLD, shared);
    assertThat(expected).hasSize(ROWS);
  }

  /** A build into the folder's {@code out}. */
  private static Path file(Path folder) throws IOException {
    return Logs.write(
        folder.resolve("build.yaml"),
        """
        leader: {input: INPUTS/shown.csv, time: event_time}
        add:
          - label: {input: INPUTS/clicks.csv, key: example_id, window: 10m, select: [label]}
          - history:
              name: earlier
              input: INPUTS/clicks.csv
              key: user
              columns:
                spent: {sum: price, window: 6h}
        block-rows: 200
        out: out
        """
            .replace("INPUTS", shared.toString()));
  }

  private static List<String> rows(Release release, Path folder) throws Exception {
    return release.tenon("cat", folder.resolve("out")).ok().out().lines().toList();
  }

  private Map<Path, FileTime> dataFiles() throws IOException {
    Map<Path, FileTime> written = new HashMap<>();
    for (Path file : Logs.files(dir.resolve("out"))) {
      if (file.toString().endsWith(".parquet")) {
        written.put(file, Files.getLastModifiedTime(file));
      }
    }
    return written;
  }

  @Test
  void aFinishedBuildIsReadVerifiedAndFoundDone() throws Exception {
    OLD.tenon("build", file(dir)).ok();
    Map<Path, FileTime> left = dataFiles();

    assertThat(rows(NEW, dir)).isEqualTo(expected);
    NEW.tenon("verify", dir.resolve("out")).ok();
    Object key = ReleaseLogs.leader(1, ROWS, START, SPAN).get(0).get("example_id");
    assertThat(NEW.tenon("explain", dir.resolve("out"), key).ok().out()).contains("shown.csv");
    NEW.tenon("build", file(dir)).ok();
    assertThat(dataFiles()).isNotEmpty().isEqualTo(left);
  }

  @Test
  void aBuildKilledAmongItsBlocksIsFinished() throws Exception {
    Path merged = dir.resolve("out/merged");
    try (Processes processes = new Processes(dir)) {
      ReleaseCrash.run(
          processes,
          () ->
              Logs.files(merged).stream()
                      .filter(file -> file.toString().endsWith(".parquet"))
                      .count()
                  >= 3,
          "build",
          file(dir));
    }
    assertThat(dir.resolve("out/report.json")).doesNotExist();

    NEW.tenon("build", file(dir)).ok();
    assertThat(rows(NEW, dir)).isEqualTo(expected);
    NEW.tenon("verify", dir.resolve("out")).ok();
  }

  @Test
  void finishedDaysAreReadAndKeptAndMoreAreAdded() throws Exception {
    List<String> each = List.of("--each", "1d", "--from", "2023-11-15", "--json", "--to");
    OLD.tenon("build", file(dir), each, "2023-11-17").ok();
    Map<Path, FileTime> left = dataFiles();
    assertThat(rows(NEW, dir)).isNotEmpty().isEqualTo(rows(OLD, dir));

    String report = NEW.tenon("build", file(dir), each, "2023-11-18").ok().out();
    assertThat(Json.parse(report, JsonNode.class).findValuesAsText("outcome"))
        .containsExactly("KEPT", "KEPT", "WRITTEN");
    assertThat(dataFiles()).containsAllEntriesOf(left);
    NEW.tenon("verify", dir.resolve("out")).ok();

    Path atOnce = dir.resolve("at-once");
    OLD.tenon("build", file(atOnce), each, "2023-11-18").ok();
    assertThat(rows(NEW, dir)).isEqualTo(rows(OLD, atOnce));
  }
}
