package dev.tenon.cli;

import static dev.tenon.cli.Processes.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Tokens;
import dev.tenon.api.WorkerView;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.peer.PeerSettings;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.remote.Keyring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the pages say of builds, streams, sources, feeds and workers. */
class DashboardPagesTest extends InBrowser {
  private Path log(String name, String rows) throws IOException {
    return Logs.write(dir.resolve(name), "example_id,event_time\n" + rows);
  }

  @Test
  void aBuildShowsItsStepsAndItsDatasetShowsRowsToTheAdminAlone() throws IOException {
    Path example = Path.of(System.getProperty("tenon.home"), "examples/tables");
    for (Path file : Logs.files(example)) {
      Files.copy(file, dir.resolve(example.relativize(file)));
    }
    Cli.tenon("build", dir.resolve("build.yaml"), cluster.server()).ok();
    cluster.keyring = Keyring.of(new Tokens("admin-secret", "read-secret"));
    open("jobs/1");
    for (String token : List.of("read-secret", "admin-secret")) {
      browser.type("token", token);
      browser.press("Sign in");
      browser.sees("Steps", "homes", "66.6%", "known only afterwards", "\"window\": \"1h\"");
      browser.press("Blocks");
      browser.sees(
          "Columns of merged",
          "spent_7d",
          token.startsWith("admin") ? "Bern" : "Only the admin token");
      assertThat(browser.driver.getPageSource().contains("Bern"))
          .isEqualTo(token.startsWith("admin"));
      browser.press("Job");
      browser.sees("Steps");
      browser.press("Sign out");
    }
    browser.driver.get("about:blank");
    assertThat(browser.console()).allMatch(line -> line.contains("401"));
  }

  @Test
  void everyKindOfPageIsDrawnForTheReadToken() throws IOException {
    Path log =
        Logs.write(
            dir.resolve("l.csv"), "example_id,event_time,y\nzebra,1,1\nzebra,2,0\nzebras,3,0\n");
    List<String> server = cluster.server();
    Cli.join(
            log,
            log,
            dir.resolve("out"),
            "--joiner",
            "attribution",
            "--stats",
            "example_id",
            server)
        .ok();
    Cli.join(log, log, dir.resolve("no"), "--duplicates", "error", server).failedOnCluster("zebra");
    Cli.tenon("aggregate", "--input", log, "--group-by", "example_id", server).ok();
    Cli.tenon(
            "train",
            "--input",
            log,
            "--out",
            dir.resolve("m"),
            "--label",
            "y",
            "--features",
            "example_id",
            "--rounds",
            1,
            server)
        .ok();
    cluster.sources.create(
        new SourceSpec(
            "s",
            1,
            List.of(),
            null,
            null,
            Files.createDirectories(dir.resolve("in")).toString(),
            0));
    cluster.services.feeds().create(FeedSpec.of("f", dir + "/out"));
    cluster.keyring = Keyring.of(new Tokens("admin-secret", "read-secret"));
    open("jobs");
    browser.type("token", "read-secret");
    browser.press("Sign in");
    browser.sees("Newest first", "3 pairs");
    Map.of(
            "", "slots busy",
            "jobs/1", "What another window would match",
            "jobs/2", "only for the admin token",
            "jobs/3", "groupCount",
            "jobs/4", "The best model",
            "datasets/1", "Only the admin token",
            "sources/s", "Waits for files",
            "feeds/f", "Epoch 1",
            "workers", "enabled")
        .forEach(
            (page, text) -> {
              open(page);
              browser.sees(text);
              assertThat(browser.driver.getPageSource()).as(page).doesNotContain("zebra");
            });
    browser.press("Sign out");
    browser.driver.get("about:blank");
    assertThat(browser.console()).allMatch(line -> line.contains("401"));
  }

  @Test
  void aRunningStreamShowsItsRowsItsRateAndWhatItWaitsFor() throws IOException {
    Stream.of("l", "f").forEach(name -> cluster.sources.create(SourceSpec.of(name, 1)));
    cluster.sources.publish("l", Publication.of(log("l0", "a,100\nb,101\nc,500\n"), null), false);
    cluster.sources.publish("l", Publication.of(log("l1", "d,50\n"), null), false);
    cluster.sources.publish("f", Publication.of(log("f0", "a,101\nz,500\n"), null), false);
    cluster.submit(
        JoinSpec.of("source:l", "source:f", dir + "/out")
            .with("joiner", "STREAM")
            .with("window", 10_000)
            .with("lateness", 0));
    open("jobs");
    browser.sees("4 rows so far, 50% matched, some late", "Waits for more files");
    open("jobs/1");
    browser.sees("Pairs so far", "open-ended", "To backfill", "10s");
  }

  @Test
  void aTimedJoinSaysWhatAWiderWindowWouldGain() throws IOException {
    cluster.report(
        cluster.submit(
            JoinSpec.of(
                    log("l", "a,0\nb,0\nc,0\n").toString(),
                    log("f", "a,60\nb,10000\nc,11000\n").toString(),
                    dir + "/out")
                .with("joiner", "ATTRIBUTION")
                .with("window", 1_800_000)));
    open("jobs/1");
    browser.sees("With a window of 6h, 2 more follower rows would match", "30m", "+2");
  }

  @Test
  void aSourceListsItsNewestFilesAndItsWatcherAndCanBeDeleted() throws IOException {
    cluster.sources.create(
        new SourceSpec(
            "s",
            1,
            List.of(),
            null,
            null,
            Files.createDirectories(dir.resolve("in")).toString(),
            0));
    IntStream.range(0, 70)
        .forEach(
            number ->
                cluster.sources.publish(
                    "s", Publication.of(dir.resolve("file-" + number + ".csv"), null), false));
    cluster.sources.withdraw("s", dir + "/file-68.csv");
    open("sources/s");
    browser.sees("file-69.csv", "file-50.csv", "withdrawn", "Waits for files in");
    browser.press("Next page");
    browser.sees("file-49.csv", "file-30.csv");
    cluster.services.tracker().cancel(1);
    browser.sees("cancelled", "No file is published until it is retried");
    browser.press("Retry");
    browser.sees("Waits for files in");
    browser.press("Delete");
    browser.driver.switchTo().alert().accept();
    browser.sees("No sources");
    assertThat(browser.console()).allMatch(line -> line.contains("404"));
  }

  @Test
  void aFeedNamesItsMissingRankAndItsLostReaderAndNoChartIsCut() throws IOException {
    cluster.report(cluster.submit(smallJoin("out").with("partitions", 30)));
    open("datasets/1");
    browser.sees("partition 0", "partition 29");
    browser.finds(
        "(lanes => lanes.scrollHeight - lanes.clientHeight)(document.querySelector('.lanes'))", 0L);

    Feeds feeds = cluster.services.feeds();
    feeds.create(
        FeedSpec.of("train", dir + "/out")
            .with("mode", "LOCKSTEP")
            .with("epochs", 25)
            .with("leaseMillis", 1000));
    Feeds.Seat seat = feeds.open("train", Feeds.Opening.ofRank(0, 2));
    feeds.exchange("train", new Feeds.Turn(seat, List.of(), 1, 3, null, false, null, null));
    open("feeds/train");
    browser.sees("No reader has rank 0, 1", "Epoch 25", "Lost readers", "3 blocks");
    feeds.open("train", Feeds.Opening.ofRank(0, 2));
    assertThat(feeds.show("train").lost()).extracting(FeedView.Lost::blocks).contains(3L);
  }

  @Test
  void aDisabledWorkersSlotsAreNotFree() {
    open("");
    browser.sees("0 slots busy, 1 free");
    cluster.services.tracker().setMode("w", WorkerView.Mode.DISABLED);
    browser.sees("0 slots busy, 0 free");
  }

  @Test
  void aPrivateJoinShowsItsCountsOfKeys() throws IOException {
    Parties parties = new Parties(dir.resolve("out"));
    JoinSpec spec =
        smallJoin("out")
            .with("follower", "peer:127.0.0.1:" + parties.followerPort)
            .with("private", true);
    try (Resources resources = new Resources()) {
      PeerOptions.open(
          new PeerSettings("127.0.0.1:" + parties.leaderPort, null, null, null, null, false),
          cluster.services,
          List.of(dir),
          () -> true,
          resources);
      Future<Cli> follower =
          parties.start(Side.FOLLOWER, Logs.writeLog(dir.resolve("b.csv"), 70, 4), "--private");
      cluster.report(cluster.submit(spec));
      until(() -> assertThat(follower).isDone());
    }
    open("jobs/1");
    browser.sees(
        ", private", "Keys of this private join", "Distinct at the follower\n70", "Shared\n50");
  }
}
