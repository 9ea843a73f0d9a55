package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Logs;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The steps of CHANGELOG.md, with a node of the wrong version at each. {@link ReleaseDatabaseTest}
 * covers the work under way.
 */
@Tag("heavy")
class ReleaseUpgradeTest {
  @Test
  void versionsStayApartAndTheCopyLeadsBack(@TempDir Path dir) throws Exception {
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
      Process member = early.start(old.worker("member"));
      Process byUrl = early.start("worker", "--name", "by-url", "--server", old.url);
      early.awaitLog(
          member, old.address + " has hung up; it may be stopping, or run an earlier version");
      assertThat(early.exit(byUrl)).isEqualTo(2);
      assertThat(early.log(byUrl)).contains("The versions of Tenon differ", "upgrade the master");
      master.destroy();
      old.processes.exit(master);
    }
    Namespace.sh("cd " + dir + "; cp -r tracker tracker.before");

    try (ReleaseCluster today = new ReleaseCluster(NEW, dir);
        ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      Process master = today.startMaster();
      OLD.start(old.processes, today.worker("member"));
      Process byUrl = OLD.start(old.processes, "worker", "--name", "by-url", "--server", today.url);
      today.processes.awaitLog(master, "it is no Tenon, or an earlier version");
      assertThat(old.processes.exit(byUrl)).isEqualTo(2);
      assertThat(old.processes.log(byUrl)).contains("upgrade the worker by-url");
      today.startWorker("new");
      assertThat(today.succeeded(job).at("/result/pairs").asInt()).isEqualTo(100);
      assertThat(today.get("workers").findValuesAsText("name")).containsExactly("new");
    }

    Namespace.sh("cd " + dir + "; rm -r tracker; mv tracker.before tracker");
    try (ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      old.startMaster();
      assertThat(old.get("jobs/" + job).path("state").asText()).isEqualTo("RUNNING");
    }
  }
}
