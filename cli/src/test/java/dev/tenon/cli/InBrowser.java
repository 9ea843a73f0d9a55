package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** A browser, and for each test a cluster in this JVM. The browser's console must stay clean. */
@Tag("heavy")
abstract class InBrowser {
  static Browser browser;
  @TempDir Path dir;
  LocalCluster cluster;

  @BeforeAll
  static void openBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void closeBrowser() {
    browser.close();
  }

  @BeforeEach
  void startCluster() {
    cluster = new LocalCluster(dir, 64 << 20);
    browser.console();
  }

  @AfterEach
  void consoleIsClean() {
    List<String> console = browser.console();
    browser.driver.get("about:blank");
    browser.setWidth(0);
    cluster.close();
    assertThat(console).isEmpty();
  }

  void open(String page) {
    browser.driver.get(cluster.server().get(1) + "/#/" + page);
  }

  /** For a test in which the master refuses something, or is away. */
  static void onlyRequestsHaveFailed() {
    browser.driver.get("about:blank");
    assertThat(browser.console())
        .isNotEmpty()
        .allMatch(line -> line.contains("Failed to load resource"));
  }

  JoinSpec smallJoin(String out) throws IOException {
    Path log = dir.resolve("small.csv");
    return JoinSpec.of(
        (Files.exists(log) ? log : Logs.writeLog(log, 200, 1)).toString(),
        log.toString(),
        dir.resolve(out).toString());
  }
}
