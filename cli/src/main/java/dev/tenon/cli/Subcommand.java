package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Json;
import dev.tenon.records.storage.Storage;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What every command shares: its two output streams, and {@code --json}. */
abstract class Subcommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec command;

  @Option(names = "--json", order = 1000, description = "Print the result as one JSON document.")
  boolean json;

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
}
