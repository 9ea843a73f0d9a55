package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.storage.Storage;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What every command shares: its two output streams, and {@code --json}. */
abstract class Subcommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec command;

  @Option(names = "--json", order = 1000, description = "Print the result as one JSON document.")
  boolean json;

  private boolean readStandardInput;

  /** The copies of pipes, which go when the command ends. */
  final Resources spooled = new Resources();

  /**
   * The path of an input. A pipe, or {@code -} for standard input, is saved to a file first, since
   * jobs read more than once.
   */
  final String input(String path, @Nullable JobOptions job) {
    boolean standard = path.equals("-") || path.equals("/dev/stdin");
    if (!standard
        && (!Files.exists(Path.of(path))
            || Files.isRegularFile(Path.of(path))
            || Files.isDirectory(Path.of(path)))) {
      return absolute(path);
    }
    if (job != null && !job.servers.isEmpty()) {
      throw badInput("%s is a pipe, which workers cannot read; save it to a file first.", path);
    }
    if (standard && readStandardInput) {
      throw badInput("Only one input can be standard input.");
    }
    readStandardInput |= standard;
    try (InputStream in =
        standard ? CloseShieldInputStream.wrap(System.in) : new FileInputStream(path)) {
      Path folder = Files.createTempDirectory("tenon-pipe");
      spooled.add(() -> Storage.anywhere().deleteTree(folder));
      spooled.closeOnExit();
      Path copy =
          folder.resolve(standard ? "standard-input" : "pipe-" + Path.of(path).getFileName());
      Files.copy(in, copy);
      return copy.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final void warn(List<String> warnings) {
    warnings.forEach(warning -> err().println("Warning: " + Terminal.safe(warning)));
  }

  final PrintWriter out() {
    return requireNonNull(command).commandLine().getOut();
  }

  final PrintWriter err() {
    return requireNonNull(command).commandLine().getErr();
  }

  /** Prints the result for a program or for a person, and returns the status of success. */
  final int print(Object result, Supplier<String> readable) {
    out().println(json ? Json.of(result).toString() : readable.get());
    out().flush();
    return 0;
  }

  /** The same file from any working folder. */
  static String absolute(String path) {
    if (path.isEmpty()) {
      throw badInput("A path is empty; check the command's arguments.");
    }
    if (Storage.isS3(Path.of(path))) {
      return path;
    }
    Storage.anywhere().checkName(Path.of(path));
    Path given = Path.of(path).toAbsolutePath();
    Path parent = given.getParent();
    return (parent == null ? given : Storage.real(parent).resolve(given.getFileName()).normalize())
        .toString();
  }

  /** A path that a file names, from that file's folder. */
  static String beside(Path file, String path) {
    return Storage.isS3(Path.of(path)) || path.isEmpty()
        ? path
        : absolute(file.toAbsolutePath().resolveSibling(path).toString());
  }
}
