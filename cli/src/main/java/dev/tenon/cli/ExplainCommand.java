package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.join.inspect.Explanation;
import dev.tenon.jobs.trainset.BuildExplanation;
import dev.tenon.jobs.trainset.BuildRun;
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
    if (Storage.anywhere().isFolder(Path.of(folder))
        && Unfinished.isMarked(Storage.anywhere(), Path.of(folder))) {
      throw Unfinished.refusal(Storage.anywhere(), Path.of(folder));
    }
    List<BuildRun> builds = BuildRun.under(Storage.anywhere(), Path.of(folder));
    if (!builds.isEmpty()) {
      BuildExplanation taken = BuildExplanation.of(builds, columns, key);
      return print(taken, () -> BuildText.of(taken));
    }
    if (!columns.isEmpty()) {
      throw badInput("--key is for a build; a join has its own.");
    }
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
