package dev.tenon.cli;

import static dev.tenon.cli.Processes.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.interactions.Actions;

/** Submitting, searching and typing in the dashboard. */
class DashboardFormsTest extends InBrowser {
  private Tracker tracker() {
    return cluster.services.tracker();
  }

  @Test
  void aFailedJoinIsCorrectedInOneOptionAndADoubleClickRunsItOnce() throws IOException {
    Path theirs =
        Files.write(
            dir.resolve("theirs.csv"),
            "example_id;wann\nk1;14.11.2023 22:13:30\nké;14.11.2023 22:13:30\n"
                .getBytes(ISO_8859_1));
    JoinSpec wrong =
        smallJoin("out")
            .with("follower", theirs.toString())
            .with("joiner", "ATTRIBUTION")
            .with("window", 172_800_000)
            .with("lateness", 0)
            .with("seed", Long.MAX_VALUE)
            .with("negativeRate", 0.5)
            .with("observed", "all")
            .with("followerTime", "wann")
            .with("followerEncoding", "ISO-8859-1")
            .with("require", List.of("pairs > 0", "leader.rows > 0"))
            .with("types", Map.of("n", "int"))
            .with("blockBytes", 1500);
    tracker().submit(wrong.request().withMaxAttempts(7));
    open("jobs/1");
    browser.sees("Failed", "2d");
    browser.press("Edit and run again");
    browser.press("More options");
    browser.type("followerTimeFormat", "dd.MM.yyyy HH:mm:ss");
    new Actions(browser.driver).click(browser.control("Submit")).pause(60).click().perform();
    browser.sees("Job 2", "succeeded", "this join", "No window wider than 2d");
    assertThat(tracker().jobs(null, 10).items()).hasSize(2);
    assertThat(JoinSpec.from(tracker().job(2).spec()))
        .isEqualTo(wrong.with("followerTimeFormat", "dd.MM.yyyy HH:mm:ss"));
    assertThat(tracker().request(2).maxAttempts()).isEqualTo(7);
  }

  @Test
  void aJobOfAnyOtherTypeIsEditedAsJson() {
    tracker().submit(JobRequest.of("own", Map.of("size", 1)));
    open("submit?like=1");
    browser.type("spec", "{\"size\": 2");
    browser.press("Submit");
    browser.sees("This is not JSON");
    browser.type("spec", "{\"size\": 2}");
    browser.press("Submit");
    browser.sees("Job 2");
    assertThat(tracker().job(2).spec()).isEqualTo(Json.of(Map.of("size", 2)));
  }

  @Test
  void onAPhoneAnErrorComesIntoViewAndNoPageIsCut() throws IOException {
    cluster.report(
        cluster.submit(
            smallJoin("a-folder-with-a-name-that-is-rather-long")
                .with("partitions", 3)
                .with("joiner", "STREAM")));
    cluster.sources.create(SourceSpec.of("clicks", 2));
    browser.setWidth(390);
    open("submit?like=1");
    browser.type("key", ",");
    browser.press("Submit");
    browser.finds(
        "(box => box.top >= 0 && box.bottom <="
            + " innerHeight)(document.querySelector('#key-hint.error')?.getBoundingClientRect() ??"
            + " {})",
        true);
    browser.console();
    for (Map.Entry<String, String> page :
        Map.of(
                "",
                "Latest jobs",
                "jobs",
                "Newest first",
                "jobs/1",
                "Settings",
                "workers",
                "Connected",
                "datasets/1",
                "Block index",
                "sources/clicks",
                "Manifests")
            .entrySet()) {
      open(page.getKey());
      browser.sees(page.getValue());
      browser.finds(
          """
          [...document.querySelectorAll('body *:not(svg *, .lane, .stack, .track)')]
            .filter(node => node.getBoundingClientRect().right > innerWidth
              || (getComputedStyle(node).overflowX !== 'visible' && node.scrollWidth > node.clientWidth + 1)
              || (node.matches('td') && !node.checkVisibility()))
            .map(node => node.outerHTML.slice(0, 80))\
          """,
          List.of());
    }
  }

  @Test
  void oneJobIsFoundAmong300AndARefreshKeepsFocusTextAndScroll() {
    IntStream.rangeClosed(1, 300)
        .forEach(
            number ->
                tracker()
                    .submit(
                        JobRequest.of(
                            number == 120 ? "rare" : "common",
                            Map.of("input", "/logs/Day-" + number + ".csv"))));
    open("");
    browser.sees("300 waiting");
    browser.press("Jobs");
    browser.press("Next page");
    browser.sees("Day-250.csv");
    browser.press("Next page");
    browser.sees("Day-200.csv");
    browser.press("Previous page");
    browser.sees("Day-250.csv");
    browser.press("Previous page");
    browser.sees("Day-300.csv");

    browser.driver.executeScript(
        "window.held = document.querySelector('a[href=\"#/jobs/270\"]'); held.focus(); window.top0"
            + " = held.getBoundingClientRect().top");
    tracker().submit(JobRequest.of("common", Map.of("input", "/logs/newest.csv")));
    browser.sees("newest.csv");
    browser.finds(
        "document.activeElement === held && Math.abs(held.getBoundingClientRect().top - top0) < 2",
        true);
    browser.type("text", "day-7");
    tracker().cancel(301);
    browser.finds("document.querySelector('tbody .badge').textContent", "cancelled");
    browser.driver.switchTo().activeElement().sendKeys("7.\n");
    browser.finds(
        "[...document.querySelectorAll('tbody tr')].map(row => row.dataset.key)", List.of("77"));
    open("jobs?type=rare");
    browser.finds(
        "[...document.querySelectorAll('tbody tr')].map(row => row.dataset.key)", List.of("120"));
  }

  @Test
  void aTrainingTakesAnotherBatchSizeAndItsWholeModelOrTheReasonComes() throws IOException {
    Path log =
        Logs.write(
            dir.resolve("a.csv"), "example_id,user,x,y\na,u,1,0\nb,u,2,1\nc,v,3,0\nd,v,4,1\n");
    List<Object> train =
        List.of(
            "train",
            "--input",
            log,
            "--label",
            "y",
            "--per-entity",
            "user",
            "--out",
            dir.resolve("m"));
    Cli.tenon(train, "--rounds", 2000, "--patience", 0, "--detach", cluster.server()).ok();
    cluster.awaitJob(1, job -> job.stages().size() > 3);
    tracker().setMode("w", WorkerView.Mode.DISABLED);
    open("jobs/1");
    browser.type("batchSize", 3);
    browser.press("Change");
    browser.sees("takes 3 rows at a time");
    Cli.tenon("finish", 1, cluster.server()).ok();
    tracker().setMode("w", WorkerView.Mode.ENABLED);
    browser.sees("The best model");

    browser.driver.executeCdpCommand(
        "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", dir.toString()));
    browser.press("Model");
    until(() -> assertThat(dir.resolve("model.zip")).isNotEmptyFile());
    try (FileSystem zip = FileSystems.newFileSystem(dir.resolve("model.zip"))) {
      assertThat(Logs.files(dir.resolve("m")))
          .filteredOn(file -> !file.endsWith("report.json"))
          .hasSizeGreaterThan(1)
          .allSatisfy(
              file ->
                  assertThat(
                          Files.readAllBytes(
                              zip.getPath(dir.resolve("m").relativize(file).toString())))
                      .isEqualTo(Files.readAllBytes(file)));
    }
    Cli.tenon(train, "--rounds", 1, "--overwrite").ok();
    browser.press("Model");
    browser.sees("Another training has replaced the model of job 1");
    onlyRequestsHaveFailed();
  }
}
