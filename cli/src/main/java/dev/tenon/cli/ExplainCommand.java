package dev.tenon.cli;

import dev.tenon.jobs.explain.BuildExplanation;
import dev.tenon.jobs.explain.Explanation;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Say where a key lies on each side of a join, or what each step of a build took for it.",
    footer = {"", "Example:", "  tenon explain out 8f3a2c"})
final class ExplainCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "OUT", description = "The output folder.")
  private String folder = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "KEY",
      description = "The key; for a composite one, a value per column.")
  private List<String> key = List.of();

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description =
          "For a build, the leader's key column to look in (default: that of its labels).")
  private List<String> columns = List.of();

  @Override
  public Integer call() throws IOException {
    Explanation found = Explanation.of(Storage.anywhere(), Path.of(folder), columns, key);
    return print(
        found,
        () ->
            found instanceof JoinExplanation join
                ? side("leader", join.leader()) + "\n" + side("follower", join.follower())
                : BuildText.of((BuildExplanation) found));
  }

  private static String side(String name, List<JoinExplanation.Found> rows) {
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
