package dev.tenon.cli;

import dev.tenon.jobs.join.inspect.Explanation;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Say where a key lies on each side of a join, and what became of its rows.",
    footer = {"", "Example:", "  tenon explain out 8f3a2c"})
final class ExplainCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "OUT", description = "The join's output folder.")
  private String folder = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY",
      description = "The key; for a composite one, a value per column.")
  private List<String> key = List.of();

  @Override
  public Integer call() throws IOException {
    Explanation found = Explanation.of(Storage.anywhere(), Path.of(folder), key);
    return print(
        found, () -> side("leader", found.leader()) + "\n" + side("follower", found.follower()));
  }

  private static String side(String name, List<Explanation.Found> rows) {
    return rows.isEmpty()
        ? "The key is absent from the " + name + "."
        : rows.stream()
            .map(
                row ->
                    "  "
                        + Terminal.safe(row.file())
                        + ", row "
                        + row.row()
                        + (row.time() == null ? "" : ", at " + row.time())
                        + "\n    "
                        + Terminal.safe(row.fate()))
            .collect(
                Collectors.joining(
                    "\n",
                    "The " + name + " has " + Terminal.count(rows.size(), "row") + ":\n",
                    ""));
  }
}
