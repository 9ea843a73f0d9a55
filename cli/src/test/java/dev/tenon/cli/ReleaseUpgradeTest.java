package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Logs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The steps of docs/upgrading.md, with a node of the wrong version at each. {@link
 * ReleaseDatabaseTest} covers the work under way.
 */
@Tag("heavy")
class ReleaseUpgradeTest {
  @Test
  void versionsRefuseEachOtherByNameAndTheCopyLeadsBack(@TempDir Path dir) throws Exception {
    Path log = Logs.writeLog(dir.resolve("log.csv"), 100, 1);
    long job;
    try (ReleaseCluster old = new ReleaseCluster(OLD, dir);
        Processes early = new Processes(dir)) {
      Process master = old.startMaster();
      job =
          old.call(
                  "POST",
                  "jobs",
                  Map.of(
                      "type",
                      "join",
                      "spec",
                      Map.of(
                          "leader",
                          log.toString(),
                          "follower",
                          log.toString(),
                          "out",
                          dir + "/out")))
              .path("id")
              .asLong();
      Process worker = early.start(old.worker("early"));
      Process second =
          early.start(
              "master",
              "--data-dir",
              "other",
              "--port",
              Processes.freePort(),
              "--http-port",
              0,
              "--join",
              old.address);
      for (Process refused : List.of(worker, second)) {
        assertThat(early.exit(refused)).isEqualTo(2);
        assertThat(early.log(refused)).contains("the master " + old.address, "198aecd");
      }
      master.destroy();
      old.processes.exit(master);
    }
    Namespace.sh("cd " + dir + "; cp -r tracker tracker.before");

    try (ReleaseCluster today = new ReleaseCluster(NEW, dir);
        ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      today.startMaster();
      Process forgotten = OLD.start(old.processes, today.worker("forgotten"));
      old.processes.awaitLog(forgotten, "the worker forgotten speaks cluster protocol 1");
      today.startWorker("new");
      assertThat(today.succeeded(job).at("/result/pairs").asInt()).isEqualTo(100);
      assertThat(today.get("workers").findValuesAsText("name")).containsExactly("new");
    }

    OLD.tenon("master", "--data-dir", dir.resolve("tracker")).refused("schema version 2");
    Namespace.sh("cd " + dir + "; rm -r tracker; mv tracker.before tracker");
    try (ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      old.startMaster();
      assertThat(old.get("jobs/" + job).path("state").asText()).isEqualTo("RUNNING");
    }
  }
}
