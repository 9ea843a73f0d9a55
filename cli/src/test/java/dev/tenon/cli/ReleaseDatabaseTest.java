package dev.tenon.cli;

import static dev.tenon.cli.Processes.PATIENCE;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static dev.tenon.cli.ReleaseLogs.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.feed.FeedReader;
import dev.tenon.api.feed.Feeds;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.Tenon;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster of the release is killed at work, and today's starts on its database. */
@Tag("heavy")
class ReleaseDatabaseTest {
  private static final int BLOCK_ROWS = 200;
  private static final long NEXT_DAY = START + 86_400;
  private static final List<String> SIDES = List.of("leader", "follower");

  @TempDir static Path dir;
  private static ReleaseCluster today;

  private static JsonNode finishedJob;
  private static long runningJob;

  private static long aggregateJob;
  private static long sourceJob;
  private static ReleaseBlocks sourceBlocks;
  private static List<String> acknowledged;

  @BeforeAll
  static void upgrade() throws Exception {
    // With an hour's lateness, the second files settle all of the first day and a part of the next.
    // The third files move no watermark, so that the timer can close a block at one point only.
    writeLogs(0, 600, START, 3000);
    writeLogs(1, 12_000, NEXT_DAY, 5400);
    writeLogs(2, 600, NEXT_DAY + 2400, 2400);
    try (ReleaseCluster old = new ReleaseCluster(OLD, dir)) {
      old.startMaster();
      Process worker = old.startWorker("first");
      finishedJob = old.succeeded(submit(old, log("leader", 1), log("follower", 1), "plain", 0));
      leaveAFeedHalfRead(old);
      long undisturbed = joinSources(old, "undisturbed");
      finishSources(old, "undisturbed");
      old.succeeded(undisturbed);
      sourceJob = joinSources(old, "open");
      for (String side : SIDES) {
        Files.delete(log(side, 0));
      }
      old.call("POST", "counters/rows", Map.of("amount", 2.5));
      old.call("PUT", "references/best", Map.of("value", Map.of("auc", 0.75)));
      old.call("POST", "topics/news", Map.of("value", "first"));
      worker.destroyForcibly().waitFor();
      runningJob = submit(old, log("leader", 1), log("follower", 1), "running", 0);
      ReleaseCrash.run(
          old.processes,
          ReleaseCrash.afterBlock(dir.resolve("running/leader"), 1, 5),
          old.worker("second"));
      assertThat(old.get("jobs/" + runningJob).path("state").asText()).isEqualTo("RUNNING");
      Path sales =
          Logs.write(dir.resolve("sales.csv"), "shop,n\nnorth,1\nnorth,2\nnorth,\nsouth,4\n");
      Map<String, Object> filtered =
          Map.of(
              "input",
              sales.toString(),
              "sum",
              List.of("n"),
              "where",
              List.of("shop=north", "n!=1"));
      aggregateJob =
          old.call("POST", "jobs", Map.of("type", "aggregate", "spec", filtered))
              .path("id")
              .asLong();
    }

    sourceBlocks = ReleaseBlocks.in(dir.resolve("open"));
    today = new ReleaseCluster(NEW, dir);
    today.startMaster();
    today.startWorker("third");
  }

  @AfterAll
  static void stop() {
    if (today != null) {
      today.close();
    }
  }

  @Test
  void aTimedJoinOverFilesStartsAgainUnderTodaysRules() throws Exception {
    JsonNode again = today.succeeded(runningJob).path("result");
    long fresh = submit(today, log("leader", 1), log("follower", 1), "fresh", 0);

    assertThat(again.at("/leader/censored").asLong()).isPositive();
    assertThat(again.path("digest")).isEqualTo(today.succeeded(fresh).at("/result/digest"));
    assertThat(blocks(today, runningJob)).isEqualTo(blocks(today, fresh));
  }

  @Test
  void aJoinOverOpenSourcesGoesOnWithoutTheFilesThatItHasLeftBehind() throws Exception {
    finishSources(today, "open");
    JsonNode result = today.succeeded(sourceJob).path("result");
    sourceBlocks.assertFinishedAs(dir.resolve("undisturbed"));
    assertThat(blocks(today, sourceJob)).hasSize(result.path("blocks").asInt());
  }

  @Test
  void anAggregateKeepsTheMeaningOfItsFilters() {
    assertThat(today.succeeded(aggregateJob).at("/result/groups"))
        .hasToString("[{\"count\":2,\"sum_n\":2}]");
  }

  @Test
  void aHalfReadFeedAcknowledgesEachBlockOnce() throws Exception {
    assertTheRestComesOnce("half");
  }

  @Test
  void aSavedPositionIsRestored() throws Exception {
    today.call("POST", "feeds", feed("restored"));
    today.tenon("feed", "restore", "restored", dir.resolve("position.json"));
    assertTheRestComesOnce("restored");
  }

  @Test
  void aFinishedJobAndSharedStateAreAsTheyWere() throws Exception {
    JsonNode job = today.get("jobs/" + finishedJob.path("id"));
    for (String field : List.of("/state", "/submittedAt", "/endedAt", "/result/digest")) {
      assertThat(job.requiredAt(field)).isEqualTo(finishedJob.at(field));
    }
    assertThat(today.get("counters/rows").path("value").asDouble()).isEqualTo(2.5);
    assertThat(today.get("references/best").at("/value/auc").asDouble()).isEqualTo(0.75);
    assertThat(today.get("topics/news").findValuesAsText("value")).containsExactly("first");
  }

  private static void writeLogs(int number, int rows, long from, int span) throws Exception {
    ReleaseLogs.csv(log("leader", number), ReleaseLogs.leader(number, rows, from, span));
    ReleaseLogs.csv(log("follower", number), ReleaseLogs.follower(number, rows, from, span));
  }

  private static Path log(String side, int number) {
    return dir.resolve("input/" + side + "-" + number + ".csv");
  }

  private static long submit(
      ReleaseCluster cluster, Object leader, Object follower, String out, int blockInterval)
      throws Exception {
    Map<String, Object> spec = new HashMap<>();
    spec.putAll(Map.of("leader", leader.toString(), "follower", follower.toString()));
    spec.putAll(Map.of("out", dir.resolve(out).toString(), "partitions", 2));
    spec.putAll(Map.of("joiner", "STREAM", "window", 600_000, "negativeRate", 0.5));
    // A source that ends under this version would be censored, unlike the release's own run.
    spec.put("observed", blockInterval > 0 ? "..4000000000" : null);
    spec.putAll(Map.of("blockRows", BLOCK_ROWS, "blockInterval", blockInterval));
    return cluster.call("POST", "jobs", Map.of("type", "join", "spec", spec)).path("id").asLong();
  }

  private static List<JsonNode> blocks(ReleaseCluster cluster, long job) throws Exception {
    List<JsonNode> blocks = new ArrayList<>();
    cluster.get("jobs/" + job + "/blocks?limit=1000").path("items").forEach(blocks::add);
    return blocks;
  }

  /**
   * Returns once the timer has closed a block in each partition, and the first files are retired.
   */
  private static long joinSources(ReleaseCluster old, String name) throws Exception {
    for (String side : SIDES) {
      old.call("POST", "sources", Map.of("name", name + "-" + side, "partitions", 2));
      publish(old, name, side, 0);
      publish(old, name, side, 1);
    }
    long job = submit(old, "source:" + name + "-leader", "source:" + name + "-follower", name, 500);
    until(
        () -> {
          assertThat(blocks(old, job))
              .filteredOn(block -> block.path("rows").asInt() < BLOCK_ROWS)
              .hasSize(2);
          assertThat(old.get("jobs/" + job).path("waitingFor").asText()).contains("more files");
        });
    try (Stream<Path> state = Files.walk(dir.resolve(name))) {
      // Whether a694828 has deleted the retired files by now depends on which partition was first.
      assertThat(state.map(file -> file.getFileName().toString()))
          .contains("leader-1.keys", "follower-1.keys");
    }
    return job;
  }

  private static void publish(ReleaseCluster cluster, String name, String side, int number)
      throws Exception {
    cluster.call(
        "POST",
        "sources/" + name + "-" + side + "/publications",
        Map.of("path", log(side, number).toString()));
  }

  /** The follower's finish settles all the rest at once, so it comes last. */
  private static void finishSources(ReleaseCluster cluster, String name) throws Exception {
    for (String side : SIDES) {
      publish(cluster, name, side, 2);
      cluster.call("POST", "sources/" + name + "-" + side + "/finish", null);
    }
  }

  private static Map<String, Object> feed(String name) {
    return Map.of("name", name, "dataset", dir.resolve("plain").toString(), "epochs", 2, "seed", 7);
  }

  /** A reader acknowledges every other block that it holds, and dies with the rest. */
  private static void leaveAFeedHalfRead(ReleaseCluster old) throws Exception {
    old.call("POST", "feeds", feed("half"));
    JsonNode seat = old.call("POST", "feeds/half/readers", Map.of("session", "doomed"));
    JsonNode leased =
        old.call("POST", "feeds/half/exchange", Map.of("seat", seat, "claim", 1, "wanted", 20))
            .path("blocks");
    assertThat(leased).hasSize(20);
    List<JsonNode> positions = new ArrayList<>();
    acknowledged = new ArrayList<>();
    for (int at = 0; at < leased.size(); at += 2) {
      positions.add(leased.get(at).path("position"));
      acknowledged.add(leased.get(at).path("epoch") + " " + leased.get(at).path("id").asText());
    }
    old.call(
        "POST", "feeds/half/exchange", Map.of("seat", seat, "claim", 1, "acknowledge", positions));
    Files.writeString(dir.resolve("position.json"), old.tenon("feed", "save", "half").toString());
  }

  private static void assertTheRestComesOnce(String feed) throws Exception {
    List<String> read = new ArrayList<>(acknowledged);
    assertTimeoutPreemptively(
        PATIENCE,
        () -> {
          try (Tenon tenon = Tenon.connect(today.address);
              FeedReader reader =
                  tenon.read(feed, Feeds.Opening.of(null), FeedReader.Acknowledge.ON_NEXT)) {
            for (FeedReader.Delivered delivered : reader) {
              assertThat(delivered.records()).hasSize(delivered.block().rows());
              read.add(delivered.block().epoch() + " " + delivered.block().id());
            }
          }
        });
    List<String> all = new ArrayList<>();
    for (JsonNode block : blocks(today, finishedJob.path("id").asLong())) {
      all.addAll(List.of("0 " + block.path("id").asText(), "1 " + block.path("id").asText()));
    }
    assertThat(read)
        .hasSize(2 * finishedJob.at("/result/blocks").asInt())
        .containsExactlyInAnyOrderElementsOf(all);
    assertThat(today.get("feeds/" + feed).path("state").asText()).isEqualTo("USED_UP");
  }
}
