package dev.tenon.cli;

import static dev.tenon.cli.Namespace.sh;
import static dev.tenon.cli.Processes.signal;
import static dev.tenon.cli.Processes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Block;
import dev.tenon.api.ClusterView;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.ledger.RetryPolicy;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Faults, with real processes. Each test has a network of its own, so its ports and addresses are
 * fixed.
 */
@Tag("heavy")
@Tag("drill")
class DrillsTest {
  @ParameterizedTest
  @ValueSource(strings = {"oneMaster", "threeMasters", "failover", "restore"})
  void nothingIsLost(String drill, @TempDir Path dir) throws Exception {
    Namespace.run(DrillsTest.class, drill, dir);
  }

  /** A process that can be killed and started again. */
  private static final class Node {
    final Callable<Process> command;
    Process process;

    Node(Processes processes, Object... arguments) throws Exception {
      command = () -> processes.start(arguments);
      start();
    }

    void start() throws Exception {
      process = command.call();
    }

    void kill() throws InterruptedException {
      process.destroyForcibly().waitFor();
    }
  }

  static void oneMaster(Path dir) throws Exception {
    Processes processes = new Processes(dir);
    Node master = new Node(processes, "master", "--data-dir", "data");
    Node a = new Node(processes, "worker", "--name", "a", "--slots", 1);
    Node b =
        new Node(processes, "worker", "--name", "b", "--slots", 1, "--server", "127.0.0.1:8080");
    try (Drill drill = new Drill(dir, List.of("127.0.0.1:5701"), List.of("127.0.0.1:8080"), null)) {
      drill.run(
          "a worker is killed",
          () -> {
            drill.signalAndTime(a.process, "a", "KILL");
            a.start();
          });
      drill.run(
          "a worker with a URL is killed",
          () -> {
            drill.signalAndTime(b.process, "b", "KILL");
            b.start();
          });
      for (Node frozen : List.of(a, b)) {
        drill.run(
            frozen == a ? "a worker is frozen past its lease" : "so is one with a URL",
            () -> {
              drill.signalAndTime(frozen.process, frozen == a ? "a" : "b", "STOP");
              signal(frozen.process, "CONT");
            });
      }
      drill.run(
          "the only master is killed",
          () -> {
            master.kill();
            master.start();
          });
      drill.run(
          "everything is killed",
          () -> {
            for (Node node : List.of(a, b, master)) {
              node.kill();
            }
            for (Node node : List.of(a, b, master)) {
              node.start();
            }
          });
    }
  }

  static void threeMasters(Path dir) throws Exception {
    Postgres database = Postgres.create(dir);
    sh("for n in 2 3 4 5; do ip addr add 127.0.0.$n/8 dev lo; done");
    List<String> addresses = List.of("127.0.0.2:5701", "127.0.0.3:5701", "127.0.0.4:5701");
    List<String> urls = List.of("127.0.0.1:8080", "127.0.0.1:8081", "127.0.0.1:8082");
    String join = String.join(",", addresses);
    Processes processes = new Processes(dir);
    Path mastersFile = writeSecrets(dir.resolve("master.yaml"), "old, clients");
    Path workersFile = writeSecrets(dir.resolve("worker.yaml"), "old");
    List<Node> masters = new ArrayList<>();
    for (int at = 0; at < 3; at++) {
      masters.add(
          new Node(
              processes,
              "master",
              "--config",
              mastersFile,
              "--store",
              Postgres.URL,
              "--masters",
              3,
              "--interface",
              "127.0.0." + (2 + at),
              "--http-port",
              8080 + at,
              "--join",
              join));
      if (at == 0) {
        processes.awaitLog(masters.get(0).process, "Not ready: This master sees 1 of 3 masters");
      }
    }
    Process member =
        processes.start(
            "worker",
            "--config",
            workersFile,
            "--name",
            "a",
            "--slots",
            1,
            "--interface",
            "127.0.0.5",
            "--join",
            join);
    processes.start("worker", "--name", "b", "--slots", 1, "--server", String.join(",", urls));
    try (Drill drill = new Drill(dir, addresses, urls, "clients")) {
      Supplier<Integer> oldest =
          () -> addresses.indexOf(drill.api.get("cluster", ClusterView.class).masters().get(0));
      drill.run(
          "the oldest of three masters is killed",
          () -> {
            Node victim = masters.get(oldest.get());
            victim.kill();
            until(() -> assertThat(drill.api.get("jobs/1", JobView.class).ended()).isTrue());
            victim.start();
          });
      drill.run(
          "PostgreSQL is restarted",
          () -> {
            database.crash("data");
            assertThatThrownBy(() -> drill.api.post("workers/a/enable", null, Json.class))
                .isInstanceOfSatisfying(
                    TenonException.class, error -> assertThat(error.code().retryable()).isTrue())
                .hasMessageContaining("is not available");
            database.start("data");
          });
      drill.run(
          "the masters are cut 2 + 1",
          () -> {
            int cut = oldest.get();
            // The minority still reaches the database, and the test's own address.
            sh(
                "nft 'add table ip cut; add chain ip cut in { type filter hook input priority 0; };"
                    + " add rule ip cut in ip saddr X ip daddr != { X, 127.0.0.1 } drop; add rule ip cut in ip daddr X ip saddr != { X, 127.0.0.1 } drop'"
                        .replace("X", "127.0.0." + (2 + cut)));
            until(
                () ->
                    assertThat(
                            new Servers(List.of(urls.get(cut)))
                                .get("cluster", ClusterView.class)
                                .notReady())
                        .contains("1 of 3 masters"));
            until(
                () ->
                    assertThat(
                            new Servers(List.of(urls.get((cut + 1) % 3)))
                                .get("jobs/3", JobView.class)
                                .ended())
                        .isTrue());
            sh("nft delete table ip cut");
          });
      drill.run(
          "the cluster secret is changed",
          () -> {
            writeSecrets(mastersFile, "old, new, clients");
            for (Node master : masters) {
              processes.awaitLog(master.process, "have changed");
            }
            // The worker's connections rest on the old secret alone, so it must make new ones.
            writeSecrets(workersFile, "new");
            writeSecrets(mastersFile, "new, clients");
            processes.awaitLog(member, "have changed");
          });
      drill.run("nothing fails under the new secret", () -> assertThat(member.isAlive()).isTrue());
    }
  }

  private static Path writeSecrets(Path config, String secrets) throws IOException {
    Path next = Logs.write(config.resolveSibling("next.yaml"), "cluster-secret: [" + secrets + "]");
    return Files.move(next, config, StandardCopyOption.ATOMIC_MOVE);
  }

  static void failover(Path dir) throws Exception {
    Postgres database = Postgres.create(dir);
    Processes processes = new Processes(dir);
    Process master = processes.start("master", "--store", Postgres.URL);
    processes.awaitLog(master, "Ready");
    Servers api = new Servers(List.of("127.0.0.1:8080"));
    api.post("jobs", JobRequest.of("kept", 1), JobView.class);
    database.run("pg_basebackup -h 127.0.0.1 -c fast -R -D replica");
    JobView lost = api.post("jobs", JobRequest.of("lost", 2), JobView.class);
    Process waiting = processes.start("jobs", lost.id(), "--wait");
    processes.awaitLog(waiting, "Waiting for a worker");
    signal(waiting, "STOP");

    database.crash("data");
    // Or the replica would take itself for its primary.
    sh("cd " + database.folder() + "; : > replica/postgresql.auto.conf");
    database.start("replica");
    until(() -> assertThat(api.get("cluster", ClusterView.class).notReady()).contains("read-only"));
    database.run("pg_ctl -s -D replica promote");

    JobRequest next = JobRequest.of("next", 3).withKey("next");
    assertThat(RetryPolicy.USUAL.call(() -> api.post("jobs", next, JobView.class)).type())
        .isEqualTo("next");
    assertThat(api.list("jobs", JobView.class))
        .extracting(JobView::type)
        .containsExactly("next", "kept");
    assertThat(processes.log(master)).contains("has gone back");
    signal(waiting, "CONT");
    assertThat(processes.exit(waiting)).isOne();
    assertThat(processes.log(waiting)).contains("has lost job 2");

    database.sql("ALTER SYSTEM SET default_transaction_read_only = on");
    database.run("pg_ctl -s -D replica reload");
    HttpURLConnection ready =
        (HttpURLConnection) URI.create("http://127.0.0.1:8080/readyz").toURL().openConnection();

    until(() -> assertThat(api.get("cluster", ClusterView.class).notReady()).contains("read-only"));
    assertThat(ready.getResponseCode()).isEqualTo(503);
  }

  /**
   * From SQLite to PostgreSQL and back, each time from a backup that the files have left behind.
   */
  static void restore(Path dir) throws Exception {
    Postgres.create(dir);
    Processes processes = new Processes(dir);
    Process master = processes.start("master", "--data-dir", "first");
    Process worker =
        processes.start(
            "worker", "--slots", 1, "--server", "127.0.0.1:8080", "--log-format", "json");
    Path log = Logs.writeLog(dir.resolve("log.csv"), 60_000, 1);
    List<Object> options = List.of("--partitions", 8, "--block-rows", 40);
    Cli.join(log, log, dir.resolve("expected"), options).ok();
    processes.awaitLog(master, "Ready");
    Servers api = new Servers(List.of("127.0.0.1:8080"));
    int job = 0;
    for (List<Object> store :
        List.of(
            List.<Object>of("--store", Postgres.URL),
            List.<Object>of("--data-dir", dir.resolve("last")))) {
      String route = "jobs/" + ++job;
      Path out = dir.resolve("out-" + job);
      Cli.join(log, log, out, options, "--server", "127.0.0.1:8080", "--detach").ok();
      until(() -> assertThat(api.list(route + "/blocks?limit=1", Block.class)).isNotEmpty());
      signal(worker, "STOP");
      Cli.tenon("backup", "--out", dir.resolve("backup")).ok();
      assertThat(api.get(route, JobView.class).ended()).isFalse();
      if (job == 2) {
        signal(worker, "CONT");
        until(() -> assertThat(api.get(route, JobView.class).ended()).isTrue());
      }
      master.destroyForcibly().waitFor();
      Cli.tenon("restore", dir.resolve("backup"), store).ok();
      master = processes.start("master", store);
      signal(worker, "CONT");
      until(
          () ->
              assertThat(api.get(route, JobView.class).state()).isEqualTo(JobView.State.SUCCEEDED));
      Cli.assertSameBytes(out, dir.resolve("expected"));
      assertThat(api.get("datasets/" + job, DatasetView.class).extent().rows()).isEqualTo(60_000);
    }
    assertThat(
            processes.log(worker).lines().map(line -> Json.parse(line, JsonNode.class).path("mdc")))
        .anyMatch(
            fields ->
                fields.path("job").asText().equals("2")
                    && fields.has("task")
                    && fields.has("attempt"));
  }
}
