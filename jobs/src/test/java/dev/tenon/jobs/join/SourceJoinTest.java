package dev.tenon.jobs.join;

import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.rows;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.testing.JobRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Joins over sources, with one slot. */
class SourceJoinTest {
  @TempDir Path dir;
  private JobRunner runner;
  private Sources sources;
  private int files;

  @BeforeEach
  void start() {
    runner = new JobRunner(new JoinJob(), dir, 1, 1 << 20);
    sources = runner.services.sources();
  }

  @AfterEach
  void stop() {
    runner.close();
  }

  private Path log(String rows) throws IOException {
    return write(dir.resolve("logs/" + files++ + ".csv"), "example_id,event_time\n" + rows);
  }

  private JoinSpec stream(int partitions) {
    Stream.of("l", "f").forEach(name -> sources.create(SourceSpec.of(name, partitions)));
    return JoinSpec.of("source:l", "source:f", dir + "/out")
        .with("joiner", "STREAM")
        .with("window", 10_000)
        .with("lateness", 0);
  }

  @Test
  void filesThatHaveServedAreNotReadAgainAndTheirKeysGo() throws IOException {
    long job = submit(stream(1).with("blockRows", 1));
    for (int hour = 0; hour < 12; hour++) {
      for (String name : List.of("l", "f")) {
        publish(name, log("k," + hour * 3600 + "\n"));
      }
      runner.awaitIdle(job);
    }
    for (int old = 0; old < 16; old++) {
      Files.delete(dir.resolve("logs/" + old + ".csv"));
    }
    try (Stream<Path> state = Files.walk(dir.resolve("out"))) {
      assertThat(state.filter(file -> file.toString().endsWith(".keys"))).hasSizeBetween(1, 4);
    }
    runner.replaceWorker();
    Stream.of("l", "f").forEach(name -> sources.finish(name, null));
    assertThat(report(job).pairs()).isEqualTo(12);
  }

  @Test
  void manyPlainFilesBesideASourceAreNeverBehindAWatermark() throws IOException {
    for (int file = 0; file < 70; file++) {
      write(
          dir.resolve("plain/" + (100 + file)),
          "example_id,event_time\n" + (file < 69 ? "new,9000\n" : "old,1\n"));
    }
    JoinSpec spec = stream(1).with("follower", dir + "/plain");
    publish("l", log("old,1\n"));
    assertThat(report(finished(spec)).pairs()).isOne();
  }

  private long finished(JoinSpec spec) {
    Stream.of("l", "f").forEach(name -> sources.finish(name, null));
    return submit(spec);
  }

  @Test
  void sourcesOfHeadersAloneGiveAnEmptyJoin() throws IOException {
    JoinSpec spec = stream(1);
    for (String name : List.of("l", "f")) {
      publish(name, log(""));
    }
    assertThat(report(finished(spec)).warnings())
        .containsExactly("No rows matched: the leader is empty.");
  }

  @Test
  void aRetriedJobIndexesTheBlocksThatAnotherWroteMeanwhile() throws IOException {
    JoinSpec spec = stream(1).with("blockRows", 1);
    for (int round = 0; round < 2; round++) {
      for (String name : List.of("l", "f")) {
        publish(name, log("a," + round * 1000 + "\nb," + (round * 1000 + 100) + "\n"));
      }
      long job = submit(spec);
      runner.awaitIdle(job);
      runner.services.tracker().cancel(job);
    }
    Stream.of("l", "f").forEach(name -> sources.finish(name, null));
    assertThat(report(runner.services.tracker().retry(1).id()).blocks()).isEqualTo(4);
    assertThat(runner.services.tracker().blocks(1, null, 10).items()).hasSize(4);
  }

  @Test
  void aFileMendedInPlaceIsNeverReadByItsOldKeys() throws IOException {
    stream(1);
    Path file = log("b,1\na,1\n");
    sources.publish("l", Publication.of(file, 0), false);
    long job =
        finished(JoinSpec.of("source:l", "source:f", dir + "/out").with("joiner", "SORT_RUN"));
    assertThat(runner.end(job).failure().message()).contains("out of order");
    Files.writeString(file, "example_id,event_time\na,1\nb,1\nc,1\n");
    assertThat(report(runner.services.tracker().retry(job).id()).leader().rows()).isEqualTo(3);
  }

  @Test
  void aPublishedFileThatChangesFailsTheJobByName() throws IOException {
    long job = submit(stream(1).with("follower", log("k,1\n").toString()));
    Path file = log("k,1\n");
    publish("l", file);
    runner.awaitIdle(job);
    Files.writeString(file, "j,2\n", StandardOpenOption.APPEND);
    sources.finish("l", null);
    assertThat(runner.end(job).failure().message()).startsWith(file + " has changed");
  }

  private long submit(JoinSpec spec) {
    return runner.submit(spec.request());
  }

  private JoinReport report(long job) {
    return JobRunner.report(runner.end(job));
  }

  private void publish(String source, Path file) {
    sources.publish(source, Publication.of(file, null), false);
  }
}
