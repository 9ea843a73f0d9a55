package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.api.WorkerView;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.rest.RestServer;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class DashboardTest extends InBrowser {
  @Test
  void submitsAJoinWatchesItEndAndSteersAWorker() throws IOException {
    open("workers");
    browser.press("Disable");
    browser.sees("disabled");
    assertThat(cluster.services.tracker().workers().get(0).mode())
        .isEqualTo(WorkerView.Mode.DISABLED);
    browser.press("Overview");
    browser.sees("No jobs yet", "tenon join --leader");
    browser.press("New join");
    browser.type("leader", Logs.writeLog(dir.resolve("a.csv"), 1000, 1));
    browser.type("follower", Logs.writeLog(dir.resolve("b.csv"), 300, 4));
    browser.type("out", dir.resolve("out"));
    browser.type("partitions", -3);
    browser.press("Submit");
    browser.sees("--partitions takes a whole number from 0");
    assertThat(browser.console()).singleElement().asString().contains("400");
    browser.type("partitions", 3);
    browser.press("Submit");
    browser.sees("Job 1", "a worker that is enabled");
    cluster.services.tracker().setMode("w", WorkerView.Mode.ENABLED);
    browser.sees("succeeded", "250 of 1,000 rows", "83.3%", "unmatched 750", "Attempts by worker");
    assertThat(browser.count(".cell.done")).isEqualTo(3);
    browser.press("Blocks");
    browser.sees("Blocks along event time", "joined.partition_0002.00000000");
    Feeds feeds = cluster.services.feeds();
    feeds.create(FeedSpec.of("train", dir.resolve("out").toString()));
    Feeds.Seat seat = feeds.open("train", Feeds.Opening.of("trainer-1"));
    feeds.exchange("train", new Feeds.Turn(seat, List.of(), 1, 3, null, false, null, null));
    feeds.exchange("train", new Feeds.Turn(seat, List.of(0L), 2, 1, null, false, null, null));
    browser.press("Feeds");
    browser.press("train");
    browser.sees("Coverage by epoch", "33.3%", "trainer-1", "1 waiting for data");
  }

  @Test
  void namesTheJobThatHasReplacedAnOutput() throws IOException {
    String log = Logs.writeLog(dir.resolve("a.csv"), 10, 1).toString();
    JoinSpec spec = JoinSpec.of(log, log, dir.resolve("out").toString()).with("overwrite", true);
    cluster.report(cluster.submit(spec));
    cluster.report(cluster.submit(spec));
    for (String page : List.of("jobs/1", "datasets/1")) {
      open(page);
      browser.sees(page.equals("jobs/1") ? "Job 1" : "Dataset 1", "written over by job 2");
    }
  }

  @Test
  void showsMarkupInAnErrorAsText() throws IOException {
    String markup = "<img src=x onerror=alert(1)><b>bold</b>";
    Path log =
        Logs.write(
            dir.resolve("<i>a.csv"), "example_id,event_time\nk1,1700000000\nk2," + markup + "\n");
    cluster.submit(
        JoinSpec.of(log.toString(), log.toString(), dir.resolve("out").toString())
            .with("joiner", "STREAM"));
    for (String page : List.of("jobs?state=failed", "jobs/1")) {
      open(page);
      browser.sees(page.equals("jobs/1") ? "Failed attempts" : "Newest first", markup, "<i>a.csv");
      assertThat(browser.count("main img, main b, main i")).isZero();
    }
  }

  @Test
  void countsAgesByTheMastersClock() throws IOException {
    cluster.services.tracker().setMode("w", WorkerView.Mode.DISABLED);
    String log = Logs.writeLog(dir.resolve("a.csv"), 10, 1).toString();
    cluster
        .services
        .tracker()
        .submit(JoinSpec.of(log, log, dir.resolve("out").toString()).request());
    open("jobs");
    browser.sees("Newest first");
    browser.driver.executeScript("const now = Date.now; Date.now = () => now() + 3 * 86400000;");
    open("jobs/1");
    browser.sees("Job 1", " s so far");
  }

  @Test
  void plotsATraining() throws IOException {
    Path log = Logs.write(dir.resolve("a.csv"), "example_id,x,y\na,1,0\nb,2,1\nc,3,0\nd,4,1\n");
    Cli.tenon(
            "train",
            "--input",
            log,
            "--label",
            "y",
            "--out",
            dir.resolve("m"),
            "--rounds",
            3,
            cluster.server())
        .ok();
    open("jobs/1");
    browser.sees(
        "Loss by round", "AUC by round", "round 5", "Best loss", "The best model", "numeric");
  }

  @Test
  void signsInWithEitherToken() {
    try (RestServer guarded =
        MasterCommand.serve(
            new Endpoint(
                "127.0.0.1", 0, new Tokens("admin-secret", "read-secret"), null, "", List.of(dir)),
            cluster.services)) {
      browser.driver.get(guarded.url() + "/#/workers");
      browser.type("token", "guess");
      browser.press("Sign in");
      browser.sees("does not know that token");
      for (String token : List.of("read-secret", "admin-secret")) {
        browser.type("token", token);
        browser.press("Sign in");
        browser.sees("enabled", "Sign out");
        assertThat(browser.control("Disable").isEnabled()).isEqualTo(token.startsWith("admin"));
        assertThat(browser.driver.getPageSource() + browser.driver.getCurrentUrl())
            .doesNotContain("secret");
        browser.press("Sign out");
      }
      browser.sees("This master needs a token");
      assertThat(browser.console()).isEmpty();
      browser.driver.get("about:blank");
    }
  }

  @Test
  void showsALostConnectionAndRecovers() {
    Endpoint settings = Endpoint.loopback(Processes.freePort(), Tokens.NONE, List.of(dir));
    try (RestServer first = MasterCommand.serve(settings, cluster.services)) {
      browser.driver.get(first.url() + "/#/sources");
      browser.sees("tenon source create");
    }
    browser.sees("connection to the master is lost");
    cluster.sources.create(SourceSpec.of("clicks", 2));
    try (RestServer unused = MasterCommand.serve(settings, cluster.services)) {
      browser.sees("Live", "Published");
      assertThat(browser.console())
          .isNotEmpty()
          .allMatch(line -> line.contains("Failed to load resource"));
      browser.press("clicks");
      browser.sees("Manifests", "unsynced");
      browser.driver.get("about:blank");
    }
  }
}
