package dev.tenon.cli;

import static dev.tenon.cli.Cli.column;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobView;
import dev.tenon.engine.keys.CityHash32;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What join, verify, explain, cat and partition take and print. The jobs module tests the joins
 * themselves.
 */
class JoinCommandsTest {
  @TempDir Path dir;

  @Test
  void flagsReachTheJoinAndExplainSaysWhatCameOfAKey() throws IOException {
    Path leader = write(dir.resolve("l"), "id,at\na,1000\nb,1000\n");
    Path follower = write(dir.resolve("f"), "user,at\na,1001\na,1002\nb,1700\n");
    Path out = dir.resolve("out");
    String flags =
        "--key id --follower-key user --time at --joiner stream --window 90s --duplicates last"
            + " --memory 1m --out-format tfrecord --compression zlib";
    assertThat(join(leader, follower, out, List.of(flags.split(" "))).report().pairs()).isOne();
    assertThat(tenon("explain", out, "a").ok().out())
        .containsSubsequence(
            "l, row 2", "matched: block", "f, row 2", "duplicate", "f, row 3", "matched");
    assertThat(tenon("explain", out, "b").ok().out()).contains("outside the window by 10m10s");
    assertThat(tenon("verify", out).ok().out())
        .contains("1 row", "both sides aligned", "digest as reported");
    Path meta = files(out.resolve("leader")).get(1);
    assertThat(rows(meta).get(0).get("indices")).hasToString("[0]");

    Files.delete(meta);
    Cli damaged = tenon("verify", out);
    assertThat(damaged.status()).isOne();
    assertThat(damaged.out()).contains("Not whole", "is missing");
    join(leader, follower, out, "--memory", "lots").refused("512m or 2g");
    Path repeats = write(dir.resolve("r"), "example_id\n\"a\nb\"\n\"a\nb\"\n");
    join(repeats, repeats, dir.resolve("other"), "--duplicates", "error")
        .refused("the key 'a\\x0ab'");
  }

  @Test
  @Tag("heavy")
  void aPlaceThatCannotBeWrittenGetsASentence() throws Exception {
    Path good = writeLog(dir.resolve("good.csv"), 10, 1);
    Path out = dir.resolve("out");
    Path mount = Files.createDirectory(dir.resolve("mount"));
    Namespace.sh("mount -t tmpfs -o ro tmpfs " + mount);
    try {
      join(good, good, mount.resolve("out")).refused("lies on a read-only file system");
    } finally {
      Namespace.sh("umount -l " + mount);
    }
    // No link crosses from one mount to another.
    Path blocks = Files.createDirectories(out.resolve("leader"));
    Namespace.sh("mount -t tmpfs tmpfs " + blocks);
    try {
      join(good, good, out).refused("cannot make a hard link");
    } finally {
      Namespace.sh("umount -l " + blocks);
    }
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

  @Test
  void unsortedInputIsRefusedAndPartitionSortsIt() throws IOException {
    Path log = writeLog(dir.resolve("log.csv"), 30_000, 1);
    join(log, log, dir.resolve("out"), "--joiner", "sort-run")
        .refused("log.csv, row 12 is out of order", "tenon partition");
    tenon(
            "partition",
            "--input",
            log,
            "--out",
            dir.resolve("parts"),
            "--partitions",
            3,
            "--sort",
            "key",
            "--memory",
            "1m")
        .ok();
    assertThat(column(dir.resolve("parts/partition_0002"), "example_id"))
        .isSorted()
        .allMatch(key -> CityHash32.partition(Bytes.of(key), 3) == 2);
    assertThat(dir.resolve("parts/partition_0000"))
        .isDirectoryContaining("glob:**/_SUCCESS.00000000")
        .isDirectoryContaining("glob:**/0000.00000000.0000000000-*.rd");
    assertThat(
            join(
                    dir.resolve("parts"),
                    dir.resolve("parts"),
                    dir.resolve("out"),
                    "--joiner",
                    "sort-run")
                .report()
                .pairs())
        .isEqualTo(30_000);
    tenon(
            "partition",
            "--input",
            dir.resolve("parts"),
            "--out",
            dir.resolve("timed"),
            "--partitions",
            1,
            "--sort",
            "time")
        .ok();
    assertThat(rows(dir.resolve("timed"))).isEqualTo(rows(log));
  }
}
