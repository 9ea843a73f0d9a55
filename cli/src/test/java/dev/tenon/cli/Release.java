package dev.tenon.cli;

import static dev.tenon.cli.Processes.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.Logs;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The two builds that the release tests compare, behind one command line. */
enum Release {
  /** The built source tree that {@code TENON_RELEASE} names. */
  OLD,
  /** The code under test. */
  NEW;

  /** Drops the java command of {@link Processes}, and gives Tenon's arguments to a launcher. */
  private static final String HAND_OVER =
      "until [ \"$1\" = " + Main.class.getName() + " ]; do shift; done; shift; exec \"$0\" \"$@\"";

  /** A missing release is a failure, since a skipped comparison would pass unnoticed. */
  static Path home() {
    String home = System.getenv("TENON_RELEASE");
    assertThat(home).as("TENON_RELEASE; see docs/compatibility.md").isNotBlank();
    return Path.of(home);
  }

  static List<Path> jars() {
    return Logs.files(home().resolve("cli/target")).stream()
        .filter(file -> file.endsWith("tenon.jar") || file.getParent().endsWith("target/lib"))
        .toList();
  }

  /**
   * Loads the release's classes. Picocli and protobuf are shared with the code under test, so that
   * one function can read the commands or the messages of both.
   */
  static URLClassLoader classes() throws IOException {
    List<URL> jars = new ArrayList<>();
    for (Path jar : jars()) {
      jars.add(jar.toUri().toURL());
    }
    return new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        return name.startsWith("picocli.") || name.startsWith("com.google.protobuf.")
            ? Class.forName(name)
            : super.findClass(name);
      }
    };
  }

  /** Runs a command to its end. */
  Cli tenon(Object... arguments) throws IOException, InterruptedException {
    if (this == NEW) {
      return Cli.tenon(arguments);
    }
    Path out = Files.createTempFile("release", ".out");
    Path err = Files.createTempFile("release", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(Cli.flat(home().resolve("tenon"), List.of(arguments)));
    builder.environment().keySet().removeIf(name -> name.matches("(AWS|ECS|TENON)_.*"));
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
          .as("%s has ended", builder.command())
          .isTrue();
      return new Cli(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  Process start(Processes processes, Object... arguments) throws IOException {
    processes.prefix =
        this == NEW ? List.of() : Cli.flat("sh", "-c", HAND_OVER, home().resolve("tenon"));
    return processes.start(arguments);
  }
}
