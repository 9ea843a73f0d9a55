package dev.tenon.cli;

import static dev.tenon.cli.Cli.tenon;
import static dev.tenon.cli.Processes.PATIENCE;
import static dev.tenon.cli.Processes.freePort;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.TaskView;
import dev.tenon.tracker.Tenon;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkerLifeTest {
  @TempDir Path dir;

  @Test
  void aUsersJobTypeRunsInProcess() throws Exception {
    try (Tenon tenon = Tenon.inProcess(new OwnJobType())) {
      long id = tenon.tracker().submit(JobRequest.of("own", dir.toString())).id();
      assertThat(tenon.await(id, PATIENCE).result()).isEqualTo(Json.of("opened"));
      assertThat(tenon.state().ofJob(id).counter("started").get()).isOne();
    }
  }

  @Tag("heavy")
  @Test
  void workersComeFirstAndLeaveOnSigtermOrWhenDrained() throws Exception {
    int port = freePort();
    List<Object> server = List.of("--server", "127.0.0.1:1,127.0.0.1:" + freePort());
    try (Processes processes = new Processes(dir)) {
      Process patient =
          processes.start(
              "worker",
              "--join",
              "127.0.0.1:" + port,
              "--name",
              "patient",
              "--grace",
              "10m",
              "--label",
              "slow");
      Process hasty =
          processes.start(
              "worker",
              "--join",
              "127.0.0.1:" + port,
              "--name",
              "hasty",
              "--grace",
              "0",
              "--label",
              "fast");
      processes.awaitLog(patient, "No master of the cluster 'tenon' answers at 127.0.0.1:" + port);
      processes.awaitLog(
          processes.start(
              "master",
              "--data-dir",
              "data",
              "--port",
              port,
              "--http-port",
              server.get(1).toString().replaceAll(".*:", "")),
          "Ready");
      try (Tenon tenon = Tenon.connect("127.0.0.1:" + port)) {
        List<Long> jobs =
            Stream.of("slow", "fast")
                .map(
                    label ->
                        tenon
                            .tracker()
                            .submit(
                                JobRequest.of("own", dir.resolve("gate").toString())
                                    .withLabels(List.of(label)))
                            .id())
                .toList();
        jobs.forEach(
            id ->
                until(() -> assertThat(tenon.state().ofJob(id).counter("started").get()).isOne()));
        patient.destroy();
        hasty.destroy();
        processes.exit(hasty);
        assertThat(tenon.tracker().tasks(jobs.get(1), null, 1).items())
            .extracting(
                TaskView::index,
                TaskView::partition,
                TaskView::state,
                TaskView::worker,
                TaskView::token,
                TaskView::failure)
            .containsExactly(Assertions.tuple(0, -1, TaskView.State.QUEUED, null, 1, null));
        until(
            () ->
                assertThat(tenon("workers", server).out())
                    .containsPattern("patient +draining +1")
                    .doesNotContain("hasty"));
        assertThat(tenon("jobs", server).ok().out())
            .contains("waits for a worker with the label fast");
        assertThat(tenon("cancel", jobs.get(1), server).ok().out()).contains("cancelled");
        write(dir.resolve("gate"), "");
        processes.exit(patient);
        assertThat(tenon.tracker().tasks(jobs.get(0), null, 1).items())
            .extracting(
                TaskView::index,
                TaskView::partition,
                TaskView::state,
                TaskView::worker,
                TaskView::token,
                TaskView::failure)
            .containsExactly(Assertions.tuple(0, -1, TaskView.State.DONE, "patient", 1, null));

        Process last =
            processes.start(
                "worker", "--join", "127.0.0.1:" + port, "--name", "last", "--label", "slow,fast");
        tenon("retry", jobs.get(1), server).ok();
        jobs.forEach(
            id ->
                assertThat(tenon("jobs", id, "--wait", server).ok().out())
                    .contains("Result: \"opened\""));
        tenon("workers", "drain", "last", server).ok();
        assertThat(processes.exit(last)).isZero();
      }
    }
  }
}
