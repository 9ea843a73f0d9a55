package dev.tenon.cli;

import static dev.tenon.cli.ReleaseLogs.START;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** The joins of {@code release-joins.txt} give what they gave in the release. */
class ReleaseDigestsTest {
  private static final int SMALL_ROWS = 600;
  private static final int LARGE_ROWS = 12_000;
  private static final int SPAN = 7200;

  @TempDir static Path inputs;
  @TempDir Path out;

  @BeforeAll
  static void writeInputs() throws IOException {
    writeSide(
        inputs.resolve("leader"),
        ReleaseLogs.leader(1, SMALL_ROWS, START, SPAN),
        ReleaseLogs.leader(2, LARGE_ROWS, START, SPAN));
    writeSide(
        inputs.resolve("follower"),
        ReleaseLogs.follower(1, SMALL_ROWS, START, SPAN),
        ReleaseLogs.follower(2, LARGE_ROWS, START, SPAN));
  }

  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/release-joins.txt", delimiter = '|')
  void aJoinGivesWhatIsStored(String join, String stored) throws Exception {
    assertThat(result(Release.NEW, join)).as(join).isEqualTo(stored);
  }

  @Tag("heavy")
  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/release-joins.txt", delimiter = '|')
  void whatIsStoredIsWhatTheReleaseGives(String join, String stored) throws Exception {
    assertThat(result(Release.OLD, join)).as(join).isEqualTo(stored);
  }

  private String result(Release release, String join) throws Exception {
    List<String> words = List.of(join.split(" "));
    JoinReport report =
        release
            .tenon(
                List.of("join", "--json", "--out", out),
                List.of("--leader", inputs.resolve("leader").resolve(words.get(0))),
                List.of("--follower", inputs.resolve("follower").resolve(words.get(1))),
                words.subList(2, words.size()))
            .report();
    return String.join(
        " ",
        "pairs=" + report.pairs(),
        "negatives=" + report.negatives(),
        "blocks=" + report.blocks(),
        "partitions=" + report.partitions(),
        "leader=" + counts(report.leader()),
        "follower=" + counts(report.follower()),
        "digest=" + report.digest(),
        "files=" + hashOfBlocks());
  }

  private static String counts(JoinReport.Counts side) {
    return String.join(
        "/",
        Cli.flat(
            side.rows(),
            side.matched(),
            side.unmatched(),
            side.duplicate(),
            side.late(),
            side.invalid(),
            side.censored()));
  }

  /** The digest is the join's own word, and leaves out the blocks' names and metas. */
  private String hashOfBlocks() throws Exception {
    MessageDigest hash = MessageDigest.getInstance("SHA-256");
    for (Path file : Logs.files(out)) {
      if (file.toString().endsWith(".data") || file.toString().endsWith(".meta")) {
        hash.update(out.relativize(file).toString().getBytes(UTF_8));
        hash.update(Files.readAllBytes(file));
      }
    }
    return HexFormat.of().formatHex(hash.digest(), 0, 8);
  }

  private static void writeSide(
      Path side, List<Map<String, Object>> small, List<Map<String, Object>> large)
      throws IOException {
    for (String format : List.of("csv", "tfrecord")) {
      write(side.resolve("small." + format), small);
      assertThat(Files.size(write(side.resolve("large." + format), large)))
          .as("large enough to be read in place")
          .isGreaterThan(1 << 20);
      write(side.resolve("sorted." + format), sorted(large));
      write(side.resolve("mixed-" + format + "/0." + format), small);
      Files.copy(side.resolve("large." + format), side.resolve("mixed-" + format + "/1." + format));
      for (int partition = 0; partition < 3; partition++) {
        write(
            side.resolve("folders-" + format + "/partition_000" + partition + "/0." + format),
            share(small, partition));
      }
      try (OutputStream packed =
          new GZIPOutputStream(Files.newOutputStream(side.resolve("small." + format + ".gz")))) {
        Files.copy(side.resolve("small." + format), packed);
      }
    }
    Files.writeString(
        write(side.resolve("invalid.csv"), small),
        """
        k1,1700000100,u1,1,c1,1,1.5,too,many,cells
        k2,1700000100,u1,1,c1,1,1.5,"quoted"tail
        """,
        StandardOpenOption.APPEND);
    byte[] damaged = Files.readAllBytes(side.resolve("small.tfrecord"));
    // The last record's payload checksum.
    damaged[damaged.length - 1] ^= 1;
    Files.write(side.resolve("invalid.tfrecord"), damaged);
  }

  private static List<Map<String, Object>> sorted(List<Map<String, Object>> rows) {
    return rows.stream().sorted(Comparator.comparing(ReleaseDigestsTest::key)).toList();
  }

  private static List<Map<String, Object>> share(List<Map<String, Object>> rows, int partition) {
    return rows.stream().filter(row -> Math.floorMod(key(row).hashCode(), 3) == partition).toList();
  }

  private static String key(Map<String, Object> row) {
    return row.get("example_id").toString();
  }

  private static Path write(Path file, List<Map<String, Object>> rows) throws IOException {
    return file.toString().endsWith(".csv")
        ? ReleaseLogs.csv(file, rows)
        : Logs.writeExamples(file, rows);
  }
}
