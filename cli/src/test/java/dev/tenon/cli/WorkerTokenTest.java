package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.Tenon;
import dev.tenon.tracker.remote.HttpTransport;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.state.Cell;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Workers and clients that reach a master by its URL. */
class WorkerTokenTest {
  @TempDir Path dir;

  private static int status(String url, String token) throws IOException {
    HttpURLConnection http = (HttpURLConnection) URI.create(url).toURL().openConnection();
    http.setRequestProperty("Authorization", "Bearer " + token);
    return http.getResponseCode();
  }

  @Test
  void aWorkerTokenRunsTasksAndSteersNothing() throws Exception {
    try (LocalCluster cluster = new LocalCluster(dir, 64 << 20)) {
      String url = cluster.server().get(1);
      cluster.keyring = new Keyring(List.of("admin"), List.of("look"), List.of("work"));
      try (Link link = new RemoteLink(new HttpTransport(List.of(url), "work", false))) {
        Cells.Address cell = new Cells.Address(Cell.Kind.COUNTER, 0, "n");
        assertThat(link.dispatch().now()).isPositive();
        assertThat(link.cells().read(cell, 0)).isEmpty();
        for (Runnable steering :
            List.<Runnable>of(
                () -> link.tracker().submit(JobRequest.of("t", 1)),
                () -> link.tracker().cancel(1),
                () -> link.tracker().setMode("w", WorkerView.Mode.DISABLED),
                () -> link.sources().delete("s"),
                () -> link.feeds().delete("f"),
                () -> link.cells().write(cell, new Cell.Write("a", 1, -1, Json.of(1)), null))) {
          assertThatThrownBy(steering::run).hasMessageContaining("can only run tasks");
        }
      }
      assertThat(status(url + "/api/v1/jobs", "work")).isEqualTo(403);
      assertThatThrownBy(() -> Tenon.connect(List.of(url), "look"))
          .hasMessageContaining("can only read");
      assertThatThrownBy(() -> Tenon.connect(List.of(url), null))
          .hasMessageContaining("needs a token");
      assertThatThrownBy(() -> Tenon.connect(List.of("http://master.invalid:8080"), "admin"))
          .hasMessageContaining("plain text");
    }
  }

  @Test
  void aWorkerNeedsItsTokenAndOutlastsAChangeOfTheOthers() throws Exception {
    int port = Processes.freePort();
    String url = "http://127.0.0.1:" + port;
    Path config = Logs.write(dir.resolve("master.yaml"), "token: admin\nworker-token: old\n");
    Path log = Logs.writeLog(dir.resolve("log.csv"), 100, 1);
    try (Processes processes = new Processes(dir)) {
      processes.start(
          "master",
          "--config",
          config,
          "--data-dir",
          "data",
          "--port",
          Processes.freePort(),
          "--http-port",
          port);
      Process none = processes.start("worker", "--server", url);
      Process early = processes.start("worker", "--server", url, "--worker-token", "new");
      assertThat(List.of(processes.exit(none), processes.exit(early))).containsOnly(2);
      assertThat(processes.log(none)).contains("needs a token; set TENON_WORKER_TOKEN");
      assertThat(processes.log(early)).contains("does not know the token");

      Files.writeString(config, "token: boss\nworker-token: [old, new]\n");
      Processes.until(() -> assertThat(status(url + "/api/v1/jobs", "admin")).isEqualTo(401));
      processes.start("worker", "--server", url, "--worker-token", "new");
      try (Tenon tenon = Tenon.connect(List.of(url), "boss")) {
        long job =
            tenon
                .tracker()
                .submit(
                    JoinSpec.of(log.toString(), log.toString(), dir.resolve("out").toString())
                        .request())
                .id();
        assertThat(tenon.await(job, Processes.PATIENCE).result().as(JoinReport.class).pairs())
            .isEqualTo(100);

        Path block =
            Logs.files(dir.resolve("out/leader")).stream()
                .filter(file -> file.toString().endsWith(".data"))
                .findAny()
                .orElseThrow();
        String served =
            tenon.tracker().workers().get(0).url()
                + "/blocks?path="
                + URLEncoder.encode(block.toString(), StandardCharsets.UTF_8);
        assertThat(List.of(status(served, "boss"), status(served, "admin"), status(served, "new")))
            .containsExactly(200, 401, 401);
      }
    }
  }
}
