package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.TenonException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;

/** Real {@code tenon} processes, each with a log, all killed when the test ends. */
final class Processes implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("tenon.patience", 90));

  private final Path dir;
  private final Map<Process, Path> logs = new LinkedHashMap<>();

  /** What the next processes are run under, and with. */
  List<String> prefix = List.of();

  final Map<String, String> environment = new HashMap<>();

  Processes(Path dir) {
    this.dir = dir;
  }

  Process start(Object... arguments) throws IOException {
    Path log = dir.resolve("process-" + logs.size() + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(
            Cli.flat(
                prefix,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                List.of(arguments)));
    builder
        .environment()
        .keySet()
        .removeIf(
            name ->
                name.startsWith("AWS_") || name.startsWith("ECS_") || name.startsWith("TENON_"));
    builder.environment().putAll(environment);
    Process process =
        builder
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    logs.put(process, log);
    return process;
  }

  String log(Process process) throws IOException {
    return Files.readString(logs.get(process));
  }

  void awaitLog(Process process, String text) {
    until(() -> assertThat(log(process)).contains(text));
  }

  int exit(Process process) throws InterruptedException {
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
        .as("the process has ended")
        .isTrue();
    return process.exitValue();
  }

  static void signal(Process process, String signal) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  static void until(ThrowingRunnable assertion) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(TenonException.class)
        .untilAsserted(assertion);
  }

  /**
   * Below the range that the kernel hands out, so that nothing takes it before its server starts.
   */
  static int freePort() {
    for (int port = NEXT_PORT.incrementAndGet();
        port < 32_000;
        port = NEXT_PORT.incrementAndGet()) {
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // The next one may be free.
      }
    }
    throw new IllegalStateException("no free port");
  }

  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(
          10_000
              + Integer.getInteger("tenon.fork", 0) % 2 * 10_000
              + (int) (ProcessHandle.current().pid() % 80) * 100);

  @Override
  public void close() {
    logs.keySet().forEach(process -> process.destroyForcibly().onExit().join());
  }
}
