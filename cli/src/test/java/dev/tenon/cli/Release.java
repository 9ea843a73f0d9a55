package dev.tenon.cli;

import static dev.tenon.cli.Processes.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The two builds that the release tests compare, behind one command line. */
enum Release {
  /** The built source tree of the release that {@code TENON_RELEASE} names. */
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
