package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A streamed join shows its partitions by renaming their folders, which can stop at any point. */
class StagedPartitionsTest {
  @TempDir Path dir;
  private final WatchedDisk disk = new WatchedDisk();

  @BeforeEach
  void writeInput() throws IOException {
    for (String side : List.of("l", "f")) {
      Logs.write(dir.resolve(side + "/partition_0000/a.csv"), "id,x\na,1\nb,2\nc,3\n");
      Logs.write(dir.resolve(side + "/partition_0001/a.csv"), "id,x\nd,4\n");
    }
  }

  private JobView run(WatchedDisk under, Path out) {
    return run(under, out, false);
  }

  private JobView run(WatchedDisk under, Path out, boolean overwrite) {
    try (JobRunner runner = new JobRunner(under.job(Movement.USUAL), dir, 1, 64 << 20)) {
      return runner.run(
          JoinSpec.of(dir + "/l", dir + "/f", out.toString())
              .with("key", List.of("id"))
              .with("blockRows", 2)
              .with("overwrite", overwrite)
              .request());
    }
  }

  private static String digest(JobView job) {
    assertThat(job.failure()).isNull();
    return job.result().as(JoinReport.class).digest();
  }

  /** Runs a join, and acts before one change to the disk. Changes count from the first rename. */
  private JobView actingAt(int change, Path out, Runnable action) {
    AtomicInteger seen = new AtomicInteger();
    disk.beforeChange =
        () -> {
          if (Files.exists(out.resolve("leader/data_block")) && seen.getAndIncrement() == change) {
            action.run();
          }
        };
    JobView job = run(disk, out);
    assertThat(seen).hasValueGreaterThan(change);
    return job;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void aJobThatDiesBetweenTwoFoldersIsCompletedByTheNext(int change) throws IOException {
    Path out = dir.resolve("out");
    assertThat(actingAt(change, out, () -> disk.changesLeft.set(0)).failure()).isNotNull();
    WatchedDisk next = new WatchedDisk();
    String completed = digest(run(next, out));
    assertThat(next.published)
        .as("blocks that were written again")
        .noneMatch(file -> file.toString().endsWith(".data"));
    assertThat(completed).isEqualTo(digest(run(new WatchedDisk(), dir.resolve("calm"))));
    Logs.assertVerified(out);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void anEqualJobMayMoveTheFoldersFirst(int change) throws IOException {
    Path out = dir.resolve("out");
    List<String> digests = new ArrayList<>();
    JobView slower = actingAt(change, out, () -> digests.add(digest(run(new WatchedDisk(), out))));
    assertThat(digests).containsExactly(digest(slower));
    Logs.assertVerified(out);
  }

  @Test
  void anOverwriteThatHasLostItsPermitShowsNothing() {
    Path out = dir.resolve("out");
    Runnable death =
        () -> {
          disk.changesLeft.set(0);
          throw new TenonException(ErrorCode.CONFLICT, "The disk is dead.");
        };
    assertThat(actingAt(0, out, death).failure()).isNotNull();
    assertThat(out.resolve("leader/data_block")).isEmptyDirectory();
    WatchedDisk later = new WatchedDisk();
    later.beforePublishing =
        file -> {
          // A newer job revokes it while the last partition is being finished.
          if (file.endsWith("partition_0001.json")) {
            assertThat(
                    file.resolveSibling(Output.REPLACING)
                        .toFile()
                        .renameTo(dir.resolve("revoked").toFile()))
                .isTrue();
          }
        };
    assertThat(run(later, out, true).failure()).isNotNull();
    assertThat(dir.resolve("revoked")).exists();
    assertThat(out.resolve("leader/data_block")).isEmptyDirectory();
  }

  @Test
  void noFileIsLinkedIntoAPartitionThatWasMoved() {
    Path out = dir.resolve("out");
    assertThat(run(disk, out).failure()).isNull();
    assertThat(out.resolve("follower/data_block/partition_0001")).isNotEmptyDirectory();
    assertThat(disk.published).noneMatch(file -> file.startsWith(out.resolve("leader/data_block")));
  }
}
