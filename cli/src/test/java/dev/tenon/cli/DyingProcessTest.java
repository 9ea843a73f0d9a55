package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A process that cannot go on ends, and leaves nothing half alive. */
@EnabledOnOs(OS.LINUX)
class DyingProcessTest {
  @TempDir Path dir;

  /** Fills the heap and keeps it full, so that the worker's own threads run out too. */
  public static final class Glutton implements JobType {
    private static Object kept;

    @Override
    public String name() {
      return "glutton";
    }

    @Override
    public Plan plan(PlanContext context) {
      for (int size = 1 << 20; size > 0; ) {
        try {
          kept = new Object[] {kept, new byte[size]};
        } catch (OutOfMemoryError e) {
          size /= 2;
        }
      }
      return new Plan.Done(Json.of(kept != null));
    }

    @Override
    public Outcome run(TaskContext context) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  void aWorkerWithNoMemoryLeftExitsAndNamesTheOption() throws Exception {
    int port = Processes.freePort();
    try (Processes processes = new Processes(dir);
        SqlStore store = new SqlStore("jdbc:sqlite:" + dir.resolve("db"));
        Master master =
            new Master(Network.loopback(port, List.of()), store, 1, Services.DEFAULT_KEEP)) {
      long id = master.link().tracker().submit(JobRequest.of("glutton", 1)).id();
      processes.environment.put("_JAVA_OPTIONS", "-Xmx64m");
      Process worker = processes.start("worker", "--join", "localhost:" + port);
      assertThat(processes.exit(worker)).isOne();
      assertThat(processes.log(worker)).contains("ran out of memory", "JAVA_OPTS=-Xmx");
      Processes.until(
          () ->
              assertThat(master.link().tracker().job(id).waitingFor())
                  .contains("none is connected"));
    }
  }

  @Test
  @Tag("heavy")
  void aWorkerWaitsForAFrozenMaster() throws Exception {
    int port = Processes.freePort();
    try (Processes processes = new Processes(dir)) {
      Process master =
          processes.start("master", "--data-dir", "data", "--port", port, "--http-port", 0);
      processes.awaitLog(master, "Ready");
      Processes.signal(master, "STOP");
      Process worker = processes.start("worker", "--join", "127.0.0.1:" + port);
      processes.awaitLog(worker, "may be slow or frozen");
      Processes.signal(master, "CONT");
      processes.awaitLog(worker, "is connected");
    }
  }
}
