package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.testing.Logs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's code restores a release's backup. 198aecd makes none. */
@Tag("heavy")
class ReleaseBackupTest {
  /** Each is a route, and after the space a part of its answer. */
  private static final List<String> KEPT =
      List.of(
          "jobs/1 /result/digest",
          "jobs/1 /endedAt",
          "jobs/1/blocks /items",
          "datasets/1 /extent",
          "sources/s /partitions",
          "sources/s/publications /items",
          "feeds/f /spec",
          "feeds/f/position /passes",
          "counters/rows /value",
          "references/best /value",
          "topics/news /items");

  @TempDir Path dir;

  private static List<JsonNode> kept(ReleaseCluster cluster) throws Exception {
    List<JsonNode> parts = new ArrayList<>();
    for (String part : KEPT) {
      String[] words = part.split(" ", 2);
      parts.add(cluster.get(words[0]).requiredAt(words[1]));
    }
    return parts;
  }

  @Test
  void allThatItHoldsComesBackAndAWaitingJobRuns() throws Exception {
    Path log = Logs.writeLog(dir.resolve("log.csv"), 100, 1);
    List<String> join =
        Cli.flat("join", "--leader", log, "--follower", log, "--block-rows", 20, "--out");
    Path backup = dir.resolve("backup");
    List<JsonNode> before;
    try (ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      old.startMaster();
      Process worker = old.startWorker("first");
      old.tenon(join, dir.resolve("done"));
      worker.destroyForcibly().waitFor();
      old.tenon(join, dir.resolve("waiting"), "--detach");
      old.call("POST", "sources", Map.of("name", "s", "partitions", 2));
      old.call("POST", "sources/s/publications", Map.of("path", log.toString()));
      old.call("POST", "feeds", Map.of("name", "f", "dataset", dir + "/done"));
      JsonNode seat = old.call("POST", "feeds/f/readers", Map.of("session", "reader"));
      JsonNode read =
          old.call("POST", "feeds/f/exchange", Map.of("seat", seat, "claim", 1, "wanted", 1))
              .requiredAt("/blocks/0/position");
      old.call(
          "POST",
          "feeds/f/exchange",
          Map.of("seat", seat, "claim", 1, "acknowledge", List.of(read)));
      old.call("POST", "counters/rows", Map.of("amount", 2.5));
      old.call("PUT", "references/best", Map.of("value", Map.of("auc", 0.75)));
      old.call("POST", "topics/news", Map.of("value", "first"));
      before = kept(old);
      old.tenon("backup", "--out", backup);
    }
    Namespace.sh("rm -r " + dir.resolve("tracker"));

    NEW.tenon("restore", backup, "--data-dir", dir.resolve("tracker")).ok();
    try (ReleaseCluster today = new ReleaseCluster(NEW, dir)) {
      today.startMaster();
      assertThat(kept(today)).isEqualTo(before);
      today.startWorker("second");
      assertThat(today.succeeded(2).at("/result/digest")).isEqualTo(before.get(0));
    }
  }
}
