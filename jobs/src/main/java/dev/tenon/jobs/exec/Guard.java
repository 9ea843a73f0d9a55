package dev.tenon.jobs.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A small process beside a command, which ends it if the worker is killed and so cannot. */
final class Guard implements AutoCloseable {
  private final Process shell;

  /** The prefix starts a session, which keeps the guard out of a kill of the worker's group. */
  Guard(List<String> prefix, Path folder) throws IOException {
    String script = IOUtils.toString(requireNonNull(Guard.class.getResource("guard.sh")), UTF_8);
    shell =
        new ProcessBuilder(
                Stream.concat(
                        prefix.stream(),
                        Stream.of("/bin/sh", "-c", script, "tenon-guard", folder.toString()))
                    .toList())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
  }

  void watch(Process command) throws IOException {
    shell.getOutputStream().write((command.pid() + "\n").getBytes(UTF_8));
    shell.getOutputStream().flush();
  }

  @Override
  public void close() {
    // The handle's kill leaves the pipe open, so the guard cannot take this for the worker's death.
    shell.toHandle().destroyForcibly();
    shell.onExit().join().destroy();
  }
}
