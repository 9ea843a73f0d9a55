package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;

/** The blocks that an output folder has at one moment, to check it against after a resume. */
record ReleaseBlocks(Path out, Map<Path, FileTime> written) {
  static ReleaseBlocks in(Path out) throws IOException {
    Map<Path, FileTime> written = new HashMap<>();
    for (Path file : Logs.files(out)) {
      if (file.toString().endsWith(".meta")) {
        written.put(file, Files.getLastModifiedTime(file));
      }
    }
    return new ReleaseBlocks(out, written);
  }

  static JoinReport report(Path folder) throws IOException {
    return Json.parse(Files.readString(folder.resolve("report.json")), JoinReport.class);
  }

  /** Trainers may have read these blocks, so starting afresh is no way to resume. */
  void assertKept() throws IOException {
    assertThat(in(out).written).as("the blocks that were visible").containsAllEntriesOf(written);
  }

  /** The folder is whole, has kept these blocks, and equals that of an undisturbed join. */
  void assertFinishedAs(Path undisturbed) throws IOException {
    assertKept();
    assertThat(report(out))
        .usingRecursiveComparison()
        .comparingOnlyFields(
            "state", "digest", "pairs", "negatives", "blocks", "leader", "follower")
        .isEqualTo(report(undisturbed));
    for (String side : new String[] {"leader", "follower"}) {
      Cli.assertSameBytes(out.resolve(side), undisturbed.resolve(side));
    }
    Cli.tenon("verify", out).ok();
  }
}
