package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.storage.Storage;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/**
 * Runs a test's body in a JVM with a network of its own, which has no route out, and with processes
 * that all end when it does. It needs root.
 */
final class Namespace {
  private Namespace() {}

  /** The body is a static method that takes a folder. */
  static void run(Class<?> test, String method, Path dir) throws Exception {
    Path log = dir.resolve("namespace.log");
    Process process =
        new ProcessBuilder(
                Cli.flat(
                    "unshare",
                    "--net",
                    "--pid",
                    "--mount-proc",
                    "--fork",
                    "--kill-child",
                    "bash",
                    "-c",
                    "ip link set lo up && \"$@\"; exit $?",
                    "-",
                    Path.of(System.getProperty("java.home"), "bin", "java"),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Namespace.class.getName(),
                    test.getName(),
                    method,
                    dir))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      boolean passed = process.waitFor(8, TimeUnit.MINUTES) && process.exitValue() == 0;
      System.out.print(Files.readString(log));
      assertThat(passed).as("%s passed; its output is above", method).isTrue();
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  static void sh(String script) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("bash", "-ec", script).inheritIO().start().waitFor())
        .as(script)
        .isZero();
  }

  public static void main(String[] arguments) throws Exception {
    Path dir = Path.of(arguments[2]);
    try {
      Class.forName(arguments[0]).getDeclaredMethod(arguments[1], Path.class).invoke(null, dir);
      System.exit(0);
    } catch (InvocationTargetException e) {
      for (Path log : Storage.anywhere().list(dir)) {
        if (log.getFileName().toString().startsWith("process-")) {
          System.out.println(log + "\n" + Files.readString(log));
        }
      }
      e.getCause().printStackTrace(System.out);
      System.exit(1);
    }
  }
}
