package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.JobView;
import dev.tenon.api.Tracker;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.ledger.MemoryEntries;
import dev.tenon.tracker.service.Backup;
import dev.tenon.tracker.service.Services;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mended input, withdrawn files, and a tracker that has gone back. */
class UndoingTest {
  @TempDir Path dir;
  private JobRunner runner;
  private Sources sources;
  private Tracker tracker;
  private Path out;

  @BeforeEach
  void start() {
    runner = new JobRunner(new JoinJob(), dir, 2, 64 << 20);
    sources = runner.services.sources();
    tracker = runner.services.tracker();
    out = dir.resolve("out");
  }

  @AfterEach
  void stop() {
    runner.close();
  }

  private Path log(String name, String rows) throws IOException {
    return Logs.write(dir.resolve(name + ".csv"), "example_id,event_time\n" + rows);
  }

  private Path publish(String source, String name, String rows) throws IOException {
    Path path = log(name, rows);
    InputFile file = Storage.anywhere().describe(path);
    sources.publish(
        source,
        new Publication(
            null, file.path(), null, null, file.size(), file.modified(), null, file.tag()),
        false);
    return path;
  }

  private JoinSpec stream(int partitions) {
    Stream.of("l", "f").forEach(name -> sources.create(SourceSpec.of(name, partitions)));
    return JoinSpec.of("source:l", "source:f", out.toString())
        .with("joiner", "STREAM")
        .with("window", 10_000)
        .with("lateness", 0)
        .with("blockRows", 1);
  }

  private JoinReport finish(long job) {
    Stream.of("l", "f").forEach(name -> sources.finish(name, null));
    return JobRunner.report(runner.end(job));
  }

  private void caughtUp(long job) {
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(2))
        .failFast(() -> assertThat(tracker.job(job).failure()).isNull())
        .untilAsserted(
            () -> {
              JobView now = tracker.job(job);
              assertThat(now.progress()).as("%s", now).isNotNull();
              assertThat(now.progress().leader().publications())
                  .isEqualTo(sources.show("l").publications());
              assertThat(now.progress().follower().publications())
                  .isEqualTo(sources.show("f").publications());
              assertThat(now.waitingFor()).contains("source:");
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetryReadsTheMendedFile(boolean replacing) throws IOException {
    JoinSpec spec =
        JoinSpec.of(
            log("l", "a,1\nb,2\n").toString(), log("f", "a,1\n").toString(), out.toString());
    if (replacing) {
      JobRunner.report(runner.run(spec.request()));
    }
    log("f", "a,1\nb,2,3\n");
    JobView failed = runner.run(spec.with("overwrite", replacing).request());
    assertThat(failed.failure().message()).contains("row 3");
    tracker.retry(failed.id());
    assertThat(runner.end(failed.id()).failure().message()).contains("row 3");
    log("f", "a,1\nb,2\n");
    tracker.retry(failed.id());
    assertThat(JobRunner.report(runner.end(failed.id())).pairs()).isEqualTo(2);
    Logs.assertVerified(out);
  }

  @Test
  void aRetryLeavesAloneWhatAnotherClusterHasWrittenSince() throws IOException {
    JoinSpec spec =
        JoinSpec.of(
                log("l", "a,1\nb,2\n").toString(), log("f", "b,2,3\n").toString(), out.toString())
            .with("overwrite", true);
    JobView failed = runner.run(spec.request());
    // Claims tell jobs apart by the file system's clock, which has ticks.
    await().until(() -> System.currentTimeMillis() > failed.submittedAt() + 100);
    try (JobRunner other = new JobRunner(new JoinJob(), dir, 1, 64 << 20)) {
      JobRunner.report(other.run(spec.with("follower", log("g", "a,1\n").toString()).request()));
    }
    String report = Files.readString(out.resolve("report.json"));
    log("f", "a,1\nb,2\n");
    tracker.retry(failed.id());
    assertThat(runner.end(failed.id()).failure().message()).contains("submitted after this one");
    assertThat(out.resolve("report.json")).hasContent(report);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aJoinGoesOnOnceItsBadFileIsWithdrawn(int partitions) throws IOException {
    JoinSpec spec = stream(partitions);
    long job = runner.submit(spec.request());
    Path used = publish("l", "l0", "a,100\na,200\n");
    publish("f", "f0", "a,101\na,300\n");
    caughtUp(job);
    assertThat(tracker.blocks(job, null, 1).items()).isNotEmpty();
    assertThatThrownBy(() -> sources.withdraw("l", used.toString()))
        .hasMessageContaining("Job " + job + " has read");

    Path bad = publish("l", "l1", "c,400\nd,never\n");
    assertThat(runner.end(job).failure().message()).contains("l1.csv");
    assertThat(sources.withdraw("l", bad.toString()).withdrawn())
        .extracting(Publication::path)
        .containsExactly(bad.toString());
    tracker.retry(job);
    publish("l", "l1", "c,400\nd,401\n");
    publish("f", "f1", "d,402\n");
    JoinReport report = finish(job);

    assertThat(List.of(report.pairs(), report.leader().rows())).containsExactly(2L, 4L);
    assertThat(JoinExplanation.of(Storage.anywhere(), out, List.of("d")).leader())
        .singleElement()
        .satisfies(row -> assertThat(row.fate()).startsWith("matched: block"));
    assertThat(
            JobRunner.report(
                runner.run(spec.with("out", dir.resolve("again").toString()).request())))
        .isEqualTo(report);
  }

  @Test
  void aJoinWithNoBlocksStartsOverWithoutAFileThatItHadRead() throws IOException {
    long job = runner.submit(stream(1).request());
    Path wrong = publish("l", "wrong", "a,100\n");
    publish("f", "f0", "a,101\nb,102\n");
    caughtUp(job);
    sources.withdraw("l", wrong.toString());
    assertThat(runner.end(job).failure().message()).contains("withdrawn", "Retry");
    publish("l", "right", "b,100\n");
    tracker.retry(job);
    assertThat(finish(job).leader()).isEqualTo(new JoinReport.Counts(1, 1, 0, 0, 0, 0, 0, 0));
  }

  @Test
  void lateRowsShowWhileTheSourceIsOpen() throws IOException {
    long job = runner.submit(stream(1).request());
    publish("l", "l0", "a,100\nb,101\nc,500\n");
    publish("f", "f0", "a,101\nz,500\n");
    publish("l", "old", "d,50\ne,51\n");
    caughtUp(job);
    JoinProgress progress = tracker.job(job).progress();
    assertThat(progress.pairs()).isOne();
    assertThat(progress.leader())
        .extracting(
            JoinProgress.Side::read, JoinProgress.Side::matchRate, JoinProgress.Side::watermark)
        .containsExactly(5L, 0.5, 500_000_000L);
    assertThat(progress.warnings())
        .singleElement()
        .asString()
        .contains("2 leader row(s)", "backfill");
    assertThat(JoinExplanation.of(Storage.anywhere(), out, List.of("d")).leader().get(0).fate())
        .startsWith("late");
  }

  @Test
  void stateDoesNotGrowWithTheFilesThatTheWindowHasLeft() throws IOException {
    long job = runner.submit(stream(2).with("blockInterval", 1).request());
    List<Long> files = new ArrayList<>();
    for (int step = 1; step <= 60; step++) {
      String rows =
          "a"
              + step
              + ","
              + step * 100
              + "\nb"
              + step
              + ","
              + step * 100
              + "\nc,"
              + step * 100
              + "\nd,"
              + step * 100
              + "\n";
      publish("l", "l" + step, rows);
      publish("f", "f" + step, rows);
      caughtUp(job);
      try (Stream<Path> state = Files.walk(out.resolve("_tenon"))) {
        files.add(state.count());
      } catch (UncheckedIOException changing) {
        files.add(-1L);
      }
    }
    // A look can fall into a step, which has files of its own for a moment.
    assertThat(
            files.subList(45, 60).stream()
                .filter(count -> count >= 0)
                .min(Long::compare)
                .orElseThrow())
        .isLessThan(Collections.max(files.subList(0, 20)) + 15);
    assertThat(finish(job).pairs()).isEqualTo(240);
    Logs.assertVerified(out);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void afterARestoreTheLostFilesMustComeAgainInTheirOrder(boolean same) throws IOException {
    JoinSpec spec = stream(1);
    long job = runner.submit(spec.request());
    publish("l", "l0", "a,100\n");
    publish("f", "f0", "a,100\nb,200\nc,300\n");
    caughtUp(job);
    Path backup = dir.resolve("backup");
    runner.services.backUp(Files.newOutputStream(backup));
    publish("l", "l1", "b,200\n");
    caughtUp(job);
    runner.close();

    MemoryEntries restored = new MemoryEntries(System::currentTimeMillis);
    Backup.restore(backup, (key, entry) -> restored.replace(key, null, entry.json()));
    runner =
        new JobRunner(
            new Services(restored, Services.DEFAULT_KEEP).start(), new JoinJob(), dir, 2, 64 << 20);
    sources = runner.services.sources();
    runner.awaitIdle(job);
    if (same) {
      sources.publish("l", Publication.of(dir.resolve("l1.csv"), null), false);
      publish("l", "l2", "c,300\n");
      assertThat(finish(job).pairs()).isEqualTo(3);
    } else {
      publish("l", "l2", "c,300\n");
      assertThat(runner.end(job).failure().message()).contains("no longer has the files");
    }
  }
}
