package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeExamples;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadInputTest {
  @TempDir Path dir;
  private Path good;
  private Path out;

  @BeforeEach
  void writeInput() throws IOException {
    good = writeLog(dir.resolve("good.csv"), 10, 1);
    out = dir.resolve("out");
  }

  private void refusedWithNoOutput(JobRun run, String... parts) {
    run.refused(parts);
    assertThat(files(out)).isEmpty();
  }

  @Test
  void aMissingFileOrColumnIsNamed() throws IOException {
    refusedWithNoOutput(join(good, dir.resolve("nope.csv"), out), "nope.csv does not exist");
    refusedWithNoOutput(
        join(good, good, out, "key", List.of("id")),
        "good.csv has no column 'id', only example_id, event_time, n",
        "--key");
    refusedWithNoOutput(
        join(good, writeExamples(dir.resolve("f"), List.of(Map.of("a", 1, "b", 2))), out),
        "has no feature 'example_id'",
        "only a, b");
    refusedWithNoOutput(
        join(good, dir.resolve("f"), out, "skipInvalid", true),
        "Every row of the follower is invalid",
        "only a, b");
  }

  @Test
  void aRowWithTooManyCellsStopsTheJoinBeforeAnyBlockUnlessSkipped() throws IOException {
    Path leader = writeLog(dir.resolve("l.csv"), 9000, 1);
    Files.writeString(leader, "k,1,2,3\nk1,1,2\n", StandardOpenOption.APPEND);
    refusedWithNoOutput(
        join(leader, good, out, "blockRows", 1), "l.csv, row 9002 has 4 cells", "--skip-invalid");
    assertThat(Verification.of(Storage.anywhere(), List.of(out), List.of("example_id")).ok())
        .isFalse();
    JoinReport report = join(leader, good, out, "skipInvalid", true).report();
    assertThat(report.leader()).isEqualTo(new JoinReport.Counts(9002, 11, 8990, 0, 0, 1, 0, 0));
    assertThat(report.warnings()).singleElement().asString().contains("row 9002");
  }

  @Test
  void aBadChecksumCanBeSkippedAndACutCannot() throws IOException {
    Path file =
        writeExamples(
            dir.resolve("f"),
            Stream.of("k1", "k2", "k3").map(key -> Map.of("example_id", key)).toList());
    byte[] bytes = Files.readAllBytes(file);
    bytes[60] ^= 1;
    Files.write(file, bytes);
    refusedWithNoOutput(join(good, file, out), file + ", record 2 at offset 40 has a bad checksum");
    assertThat(join(good, file, dir.resolve("skipped"), "skipInvalid", true).report().follower())
        .isEqualTo(new JoinReport.Counts(3, 2, 0, 0, 0, 1, 0, 0));
    Files.write(file, Arrays.copyOf(bytes, 100));
    refusedWithNoOutput(
        join(good, file, out, "skipInvalid", true), "record 3 at offset 80 is cut off");
  }

  @Test
  void cutOffGzipIsBadInput() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      Files.copy(good, gzip);
    }
    refusedWithNoOutput(
        join(
            good,
            Files.write(
                dir.resolve("f.gz"), Arrays.copyOf(packed.toByteArray(), packed.size() - 9)),
            out),
        "f.gz: its GZIP data is cut off");
  }

  @Test
  void partitionFoldersThatDifferAreRefusedUnlessPartitionedAnew() throws IOException {
    for (String name : List.of("l/partition_0000/a", "l/partition_0001/a", "f/partition_0000/a")) {
      writeLog(dir.resolve(name), 4, 1);
    }
    refusedWithNoOutput(
        join(dir.resolve("l"), dir.resolve("f"), out), "has partition_0001", "--partitions");
    assertThat(join(dir.resolve("l"), dir.resolve("f"), out, "partitions", 2).report().pairs())
        .isEqualTo(8);
  }

  @Test
  void aRepeatIsRefusedWithBothItsRows() throws IOException {
    Path repeats = write(dir.resolve("r.csv"), "example_id\n\"a\nb\"\nc\n\"a\nb\"\n");
    refusedWithNoOutput(
        join(repeats, good, out, "duplicates", "ERROR"),
        "r.csv, row 4 repeats the key 'a\nb' of",
        "r.csv, row 2");
    refusedWithNoOutput(join(good, repeats, out, "duplicates", "ERROR"), "r.csv, row 4 repeats");
  }

  @Test
  void filesOfASideMustAgree() throws IOException {
    writeLog(dir.resolve("l/1"), 2, 1);
    write(dir.resolve("l/2"), "example_id,other\nk1,2\n");
    refusedWithNoOutput(
        join(dir.resolve("l"), good, out),
        "has the columns [example_id, other], but the first file has");
    writeExamples(dir.resolve("l/2"), List.of(Map.of("example_id", "k1")));
    refusedWithNoOutput(
        join(dir.resolve("l"), good, out), "is TFRECORD, but the leader's first file is CSV");
  }

  @Test
  void badOptionsAreRefused() throws IOException {
    refusedWithNoOutput(join(good, good, out, "name", "../x"), "--name");
    refusedWithNoOutput(join(good, good, out, "blockRows", 0), "--block-rows");

    refusedWithNoOutput(join(dir, good, out), "would be mixed with the leader's input");
    refusedWithNoOutput(join(good, good, write(dir.resolve("file"), "")), "--out needs a folder");
  }
}
