package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.StoredJournal;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a join asks of its storage, and what it makes of faults there. */
class StorageUseTest {
  private static final long MEMORY = 64 << 20;
  private static final Movement SHUFFLED = new Movement(1 << 20, () -> 0);

  @TempDir Path dir;
  private final WatchedDisk disk = new WatchedDisk();

  private JoinSpec spec(String out) {
    return JoinSpec.of(dir + "/l", dir + "/f", dir + "/" + out);
  }

  private JobView run(Movement movement, JoinSpec spec) {
    try (JobRunner runner = new JobRunner(disk.job(movement), dir, 1, MEMORY)) {
      return runner.run(spec.request());
    }
  }

  private long writeSides(int rows, int width) throws IOException {
    return Files.size(Logs.counting(dir.resolve("l/a"), 0, rows, width))
        + Files.size(Logs.counting(dir.resolve("f/a"), rows / 4, rows, width));
  }

  @Test
  void onABucketEachPartitionReadsOnlyItsOwnRows() throws IOException {
    long input = writeSides(20_000, 400);
    disk.remote = true;
    JobView job =
        run(new Movement(4 << 20, () -> Long.MAX_VALUE), spec("out").with("partitions", 64));
    assertThat(JobRunner.report(job).pairs()).isEqualTo(15_000);
    assertThat(disk.mapped).isEmpty();
    assertThat(disk.bytesRead()).isBetween(input * 3 / 2, input * 3);
  }

  @Test
  void theResultSaysWhereTheBytesWentAndTheFileDoesNot() throws IOException {
    long input = writeSides(20_000, 100);
    List<JoinReport.Stage> stages =
        run(Movement.USUAL, spec("out").with("duplicates", "ERROR"))
            .result()
            .as(JoinReport.class)
            .stages();
    assertThat(stages).extracting(JoinReport.Stage::name).containsExactly("scan", "check", "join");
    assertThat(stages.get(0).bytesRead()).isBetween(input, input + 10_000);
    assertThat(stages.get(2).bytesWritten()).isBetween(input * 3 / 4, input * 3 / 2);
    assertThat(dir.resolve("out/report.json")).content().doesNotContain("stages");
  }

  @Test
  void aDiskTooSmallForTheShuffleIsNamedBeforeTheWork() throws IOException {
    long input = writeSides(30_000, 100);
    disk.free = input / 2;
    JobView job = run(SHUFFLED, spec("out").with("partitions", 4));
    assertThat(job.failure().message()).contains("MB free", dir + "/out");
    assertThat(job.stages()).isEmpty();
    disk.free = input * 2;
    assertThat(JobRunner.report(run(SHUFFLED, spec("out").with("partitions", 4))).pairs())
        .isEqualTo(22_500);
  }

  private long stateFiles() {
    return disk.published.stream().filter(file -> file.toString().contains("_tenon")).count();
  }

  @Test
  void stateGrowsWithTheSumOfFilesAndPartitions() throws IOException {
    for (int file = 0; file < 200; file++) {
      Logs.counting(dir.resolve("l/" + file), file * 50, 50, 1);
    }
    Logs.counting(dir.resolve("f/a"), 0, 10_000, 1);
    assertThat(
            JobRunner.report(
                    run(new Movement(1 << 14, () -> 0), spec("out").with("partitions", 100)))
                .pairs())
        .isEqualTo(10_000);
    assertThat(stateFiles()).isBetween(100L, 2L * (200 + 100));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileWithNoPartitionIsReadOnceForAllOfASource(boolean remote) throws IOException {
    disk.remote = remote;
    List<Path> files = new ArrayList<>();
    try (JobRunner runner = new JobRunner(disk.job(Movement.USUAL), dir, 2, MEMORY)) {
      runner.services.sources().create(SourceSpec.of("l", 64));
      for (int file = 0; file < 4; file++) {
        files.add(Logs.counting(dir.resolve("l/" + file), file * 5000, 5000, 400));
        runner.services.sources().publish("l", Publication.of(files.get(file), null), false);
      }
      files.add(Logs.counting(dir.resolve("f/a"), 0, 10_000, 400));
      runner.services.sources().finish("l", null);
      assertThat(
              JobRunner.report(runner.run(spec("out").with("leader", "source:l").request()))
                  .pairs())
          .isEqualTo(10_000);
    }
    for (Path file : files) {
      assertThat(disk.read.get(file).sum()).isBetween(Files.size(file), Files.size(file) * 2);
    }
    // Each partition has its checkpoints, its blocks and its result, and nothing for each file.
    assertThat(stateFiles()).isLessThan(64 * 5);
  }

  @Test
  void sharedScansGoOnceEveryPartitionIsPastThem() throws IOException {
    try (JobRunner runner = new JobRunner(disk.job(Movement.USUAL), dir, 1, MEMORY)) {
      runner.services.sources().create(SourceSpec.of("s", 3));
      long job = runner.submit(withItself());
      for (int file = 0; file < 20; file++) {
        runner
            .services
            .sources()
            .publish(
                "s",
                Publication.of(Logs.counting(dir.resolve("l/" + file), file * 60, 60, 1), null),
                false);

        int published = file + 1;
        await()
            .pollInterval(Duration.ofMillis(5))
            .ignoreExceptions()
            .until(
                () -> {
                  Run run =
                      Run.find(Storage.anywhere(), new Output(dir.resolve("out"))).orElseThrow();
                  for (int partition = 0; partition < 3; partition++) {
                    if (new StoredJournal(run, partition).latest().leader().next() < published) {
                      return false;
                    }
                  }
                  return true;
                });
      }
      assertThat(disk.published)
          .filteredOn(file -> file.toString().endsWith(".keys"))
          .hasSize(40)
          .filteredOn(Files::exists)
          .hasSizeLessThan(16);
      runner.services.sources().finish("s", null);
      assertThat(JobRunner.report(runner.end(job)).pairs()).isEqualTo(1200);
    }
  }

  @Test
  void aDeathAtAnyChangeToTheDiskCostsNoByte() throws IOException {
    writeSides(40, 10);
    Movement tiny = new Movement(600, () -> 0);
    Function<String, JoinSpec> spec = out -> spec(out).with("partitions", 2).with("blockRows", 10);
    try (JobRunner runner = new JobRunner(disk.job(tiny), dir, 1, MEMORY)) {
      JobRunner.report(runner.run(spec.apply("whole").request()));
      long changes = Long.MAX_VALUE - disk.changesLeft.get();
      assertThat(changes).isGreaterThan(100);
      for (long change = 0; change < changes; change += 7) {
        disk.changesLeft.set(change);
        assertThat(runner.run(spec.apply("out" + change).request()).failure()).isNotNull();
        disk.changesLeft.set(Long.MAX_VALUE);
        JobRunner.report(runner.run(spec.apply("out" + change).request()));
        Logs.assertSameBytes(dir.resolve("out" + change), dir.resolve("whole"));
      }
    }
  }

  @Test
  void aBlockThatIsDeletedUnderAnOpenSourceFailsTheJoin() throws IOException {
    try (JobRunner runner = new JobRunner(disk.job(Movement.USUAL), dir, 1, MEMORY)) {
      runner.services.sources().create(SourceSpec.of("s", 1));
      runner
          .services
          .sources()
          .publish("s", Publication.of(Logs.counting(dir.resolve("l/a"), 0, 60, 1), null), false);
      long job = runner.submit(withItself());
      await()
          .until(
              () -> disk.published.stream().anyMatch(file -> file.getParent().endsWith("steps")));
      Files.delete(
          disk.published.stream()
              .filter(file -> file.toString().endsWith(".data"))
              .findAny()
              .orElseThrow());
      runner.services.sources().finish("s", null);
      assertThat(runner.end(job).failure().message())
          .contains("partition 0 were deleted", "--overwrite");
    }
  }

  private JobRequest withItself() {
    return JoinSpec.of("source:s", "source:s", dir + "/out")
        .with("joiner", "STREAM")
        .with("window", 1000)
        .with("lateness", 0)
        .with("blockRows", 5)
        .request();
  }

  @Test
  void aPublishedFileThatWasRefusedCanBeMended() throws IOException {
    try (JobRunner runner = new JobRunner(disk.job(Movement.USUAL), dir, 1, MEMORY)) {
      runner.services.sources().create(SourceSpec.of("s", 2));
      Path bad =
          Logs.write(dir.resolve("l/b"), "example_id,event_time,text\nk60,1060,x\nk61,never,x\n");
      for (Path file : List.of(Logs.counting(dir.resolve("l/a"), 0, 60, 1), bad)) {
        runner.services.sources().publish("s", Publication.of(file, null), false);
      }
      runner.services.sources().finish("s", null);

      assertThat(runner.run(withItself()).failure().message()).contains("row 3");
      Logs.counting(bad, 60, 2, 3);
      assertThat(JobRunner.report(runner.run(withItself())).pairs()).isEqualTo(62);
    }
  }
}
