package dev.tenon.cli;

import static dev.tenon.cli.Cli.rows;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static dev.tenon.testing.Logs.writeExamples;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sources through the CLI and REST, with one slot. */
class SourcesTest {
  @TempDir Path dir;
  private LocalCluster cluster;
  private int files;

  @BeforeEach
  void start() {
    cluster = new LocalCluster(dir, 1 << 20);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  private Cli source(Object... arguments) {
    return tenon("source", List.of(arguments), cluster.server());
  }

  private Path log(String rows) throws IOException {
    return write(dir.resolve("logs/" + files++ + ".csv"), "example_id,event_time\n" + rows);
  }

  private JoinSpec stream(int partitions) {
    Stream.of("l", "f").forEach(name -> source("create", name, "--partitions", partitions).ok());
    return JoinSpec.of("source:l", "source:f", dir + "/out")
        .with("joiner", "STREAM")
        .with("window", 10_000)
        .with("lateness", 0);
  }

  @Test
  void anUnmetConditionWithholdsTheReportAndFailsTheFeedThatFollows() throws IOException {
    long job = cluster.submit(stream(1).with("require", List.of("follower.unmatched = 0")));
    source("publish", "l", log("a,100\n")).ok();
    source("publish", "f", log("a,101\nb,102\n")).ok();
    cluster.awaitIdle(job);
    tenon("feed", "create", "train", "--dataset", dir.resolve("out"), "--follow", cluster.server())
        .ok();
    Stream.of("l", "f").forEach(name -> source("finish", name).ok());

    assertThat(cluster.awaitJob(job, JobView::ended).failure().message())
        .contains("follower.unmatched is 1");
    assertThat(dir.resolve("out/report.json")).doesNotExist();
    await()
        .untilAsserted(
            () ->
                assertThat(tenon("feed", "show", "train", "--json", cluster.server()).out())
                    .contains("FAILED"));
  }

  @Test
  void aSourceRefusesRepeatsOtherSettingsAndFilesAfterItsFinish() throws IOException {
    Stream.of(1, 2)
        .forEach(
            again -> source("create", "s", "--partitions", 2, "--end-time", "2030-01-01").ok());
    source("create", "s").refused("other settings");
    Path first = log("");
    source("publish", "s", first, "--partition", 1, "--timestamp", "2024-03-02").ok();
    source("publish", "s", log(""), first).refused("--dedup");
    source("publish", "s", log(""), "--timestamp", "2031-01-01").refused("outside the time range");
    assertThat(source("show", "s").out())
        .containsPattern("0 +0 +- ")
        .containsPattern("1 +1 +2024-03-02T00:00:00Z +- +open +unsynced +unjoined");
    for (int more = 0; more < 150; more++) {
      log("");
    }
    assertThat(source("publish", "s", dir.resolve("logs"), "--dedup").out())
        .contains("152 files, skipped 1");
    source("publish", "s", first).refused("already has");
    assertThat(cluster.sources.publications("s", 0).get(0).path()).isEqualTo(first.toString());
    Stream.of(1, 2).forEach(again -> source("finish", "s").ok());
    source("publish", "s", log("")).refused("is finished");
    source("delete", "s").ok();
    source("show", "s").refused("no source s");
    source("create", "s").ok();
    source("publish", "s", first).ok();
  }

  @Test
  void sixteenPartitionsEmitBlocksOnOneSlotOnceTheWatermarkHasPassed() throws IOException {
    long job = cluster.submit(stream(16).with("blockInterval", 1).with("negativeRate", 1));
    assertThat(
            cluster
                .awaitJob(job, view -> String.valueOf(view.waitingFor()).contains("first rows"))
                .phase())
        .isEqualTo(JobView.Phase.INIT);
    source(
            "publish",
            "l",
            log(
                IntStream.range(0, 200)
                    .mapToObj(at -> "k" + at + ",100\n")
                    .collect(Collectors.joining())))
        .ok();
    source("publish", "f", log("k0,105\n")).ok();
    cluster.awaitIdle(job);
    assertThat(files(dir.resolve("out"))).as("no negative while its window is open").isEmpty();
    source("publish", "f", "--complete-through", 111).ok();
    until(() -> assertThat(cluster.services.tracker().blocks(job, null, 100).items()).hasSize(16));
    assertThat(cluster.services.tracker().job(job).phase()).isEqualTo(JobView.Phase.PROCESSING);
    assertThat(source("show", "f").out()).contains("syncing by job:1", "joining by job:1");
    source("publish", "f", log("k1,106\n")).ok();
    Stream.of("l", "f").forEach(name -> source("finish", name).ok());
    JoinReport report = cluster.report(job);
    assertThat(List.of(report.pairs(), report.negatives(), report.follower().late()))
        .containsExactly(1L, 199L, 1L);
    assertThat(report.warnings()).anyMatch(warning -> warning.contains("--lateness"));
    assertThat(source("show", "l").out())
        .doesNotContain("unsynced", "syncing", "unjoined", "joining");
    assertThat(tenon("explain", dir.resolve("out"), "k1").ok().out())
        .contains("late: the watermark was 1970-01-01T00:01:51Z", "as a negative in block");
  }

  @ParameterizedTest
  @CsvSource({
    "partition_0007/a,x,to be moved away",
    "a,'',to be complete",
    "a,\"open,to be complete"
  })
  void aWatchOutlivesAFileThatItCannotTake(String name, String text, String reason)
      throws IOException {
    Path file = write(dir.resolve("in/" + name), text);
    source("create", "s", "--watch", dir.resolve("in"), "--settle", "20ms").ok();
    until(
        () ->
            assertThat(cluster.services.tracker().tasks(1, null, 1).items())
                .anyMatch(
                    task ->
                        task.token() > 2 && String.valueOf(task.waitingFor()).contains(reason)));
    Files.delete(file);
    source("finish", "s").ok();
    assertThat(cluster.awaitJob(1, running -> false).state()).isEqualTo(JobView.State.SUCCEEDED);
    assertThat(cluster.sources.show("s").publications()).isZero();
  }

  @Test
  void aWatchedFolderGivesUpOnlyCompleteFilesAndAllOfThemBeforeItsFinish() throws IOException {
    Path file = writeExamples(dir.resolve("in/a"), List.of(Map.of("example_id", "k")));
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, 20));
    write(dir.resolve("in/b.tmp"), "half");
    source("create", "s", "--watch", dir.resolve("in"), "--settle", "20ms").ok();
    until(
        () ->
            assertThat(cluster.services.tracker().tasks(1, null, 1).items())
                .anyMatch(
                    task ->
                        task.token() > 2 && (file + " to be complete").equals(task.waitingFor())));
    assertThat(source("finish", "s").ok().out()).contains("is finishing");
    Files.write(file, whole);
    assertThat(cluster.awaitJob(1, running -> false).state()).isEqualTo(JobView.State.SUCCEEDED);
    assertThat(cluster.sources.show("s").finished()).isTrue();
    assertThat(cluster.sources.publications("s", 0))
        .extracting(Publication::size)
        .containsExactly((long) whole.length);
  }
}
