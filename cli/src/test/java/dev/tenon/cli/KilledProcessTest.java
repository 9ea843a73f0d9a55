package dev.tenon.cli;

import static dev.tenon.cli.Cli.assertSameBytes;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Processes.PATIENCE;
import static dev.tenon.cli.Processes.freePort;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Block;
import dev.tenon.api.TaskView;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledProcessTest {
  /** Small blocks make the join long enough to be caught at work. */
  private static final List<Object> OPTIONS = List.of("--partitions", 2, "--block-rows", 50);

  @TempDir static Path dir;
  private static Path leader;
  private static Path follower;

  @BeforeAll
  static void joinUndisturbed() throws IOException {
    leader = writeLog(dir.resolve("l.csv"), 120_000, 1);
    follower = writeLog(dir.resolve("f.csv"), 60_000, 2);
    join(leader, follower, dir.resolve("expected"), OPTIONS).ok();
  }

  private static void awaitFirstBlock(Path out) {
    until(
        () ->
            assertThat(
                    out.resolve(
                        "follower/data_block/partition_0000/joined.partition_0000.00000000.meta"))
                .exists());
  }

  @Tag("heavy")
  @Test
  void aKilledWorkerCostsOnlyTime() throws Exception {
    int port = freePort();
    int http = freePort();
    Servers api = new Servers(List.of("127.0.0.1:" + http));
    Path out = dir.resolve("cluster");
    try (Processes processes = new Processes(dir)) {
      processes.start("master", "--data-dir", "data", "--port", port, "--http-port", http);
      Process doomed =
          processes.start(
              "worker", "--join", "127.0.0.1:" + port, "--name", "doomed", "--slots", 1);
      until(() -> assertThat(api.list("workers", WorkerView.class)).hasSize(1));
      CompletableFuture<Cli> run =
          CompletableFuture.supplyAsync(
              () -> join(leader, follower, out, OPTIONS, "--server", "http://127.0.0.1:" + http));
      awaitFirstBlock(out);
      doomed.destroyForcibly().waitFor();
      assertThat(out.resolve("report.json")).doesNotExist();
      processes.start("worker", "--join", "127.0.0.1:" + port, "--name", "heir");
      JoinReport report = run.get(PATIENCE.toSeconds(), TimeUnit.SECONDS).report();
      assertSameBytes(out, dir.resolve("expected"));
      assertThat(api.list("jobs/1/tasks", TaskView.class))
          .anyMatch(task -> task.token() == 2 && task.worker().equals("heir"));
      assertThat(api.list("jobs/1/blocks?limit=1000&after=" + (1L << 32), Block.class).size() + 1L)
          .isBetween(2L, report.blocks());
      assertThat(tenon("status", "--server", "127.0.0.1:" + http).ok().out())
          .contains("is ready", "heir", "succeeded")
          .doesNotContain("doomed");
    }
  }

  @Test
  void aKilledJoinResumes() throws Exception {
    Path out = dir.resolve("local");
    try (Processes processes = new Processes(dir)) {
      processes.start("join", "--leader", leader, "--follower", follower, "--out", out, OPTIONS);
      awaitFirstBlock(out);
    }
    assertThat(out.resolve("report.json")).doesNotExist();
    join(leader, follower, out, OPTIONS).ok();
    assertSameBytes(out, dir.resolve("expected"));
    try (Stream<Path> state = Files.walk(out.resolve("_tenon"))) {
      assertThat(state).noneMatch(path -> path.endsWith("scratch"));
    }
  }

  @Test
  void theDemoRunsAndExits() throws Exception {
    try (Processes processes = new Processes(dir)) {
      Process demo = processes.start("demo", "--dir", "demo");
      assertThat(processes.exit(demo)).isZero();
      assertThat(processes.log(demo))
          .containsSubsequence("pairs into", "Blocks: ", "bought_7d", "held out", "model.json")
          .doesNotContain("WARN", "ERROR");
    }
    tenon("verify", dir.resolve("demo/out")).ok();
  }
}
