package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** Debian's Chromium, headless, which can reach loopback only. Everything is done by keyboard. */
final class Browser implements AutoCloseable {
  final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/bin/chromium")
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,900");
    options.setAcceptInsecureCerts(true);
    options.setCapability("goog:loggingPrefs", Map.of("browser", "WARNING"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                .build(),
            options);
  }

  private static void patiently(ThrowingRunnable step) {
    await()
        .atMost(Processes.PATIENCE)
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(step);
  }

  void sees(String... texts) {
    patiently(() -> assertThat(driver.findElement(By.tagName("body")).getText()).contains(texts));
  }

  WebElement control(String label) {
    return driver.findElement(
        By.xpath(
            "//*[self::a or self::button or self::summary][normalize-space()='" + label + "']"));
  }

  void press(String label) {
    patiently(() -> control(label).sendKeys(Keys.ENTER));
  }

  void type(String field, Object text) {
    patiently(
        () -> {
          driver.findElement(By.id(field)).clear();
          driver.findElement(By.id(field)).sendKeys(text.toString());
        });
  }

  /** 0 gives the window its own width back. */
  void setWidth(int pixels) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of(
            "width",
            pixels,
            "height",
            pixels == 0 ? 0 : 700,
            "deviceScaleFactor",
            0,
            "mobile",
            false));
  }

  /** Waits until an expression of JavaScript has a value. */
  void finds(String expression, Object expected) {
    patiently(
        () ->
            assertThat(driver.executeScript("return " + expression))
                .as(expression)
                .isEqualTo(expected));
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** The errors and warnings since the last call. */
  List<String> console() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
