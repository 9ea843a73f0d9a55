package dev.tenon.cli;

import dev.tenon.api.ErrorCode;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    description =
        "Check a join's output, Tenon's or Fedlearner's: checksums, metas, gaps, alignment and"
            + " digest.",
    footer = {"", "Example:", "  tenon verify out"})
final class VerifyCommand extends Subcommand {
  @Parameters(
      paramLabel = "OUT",
      arity = "1..2",
      description = "The join's output folder, or each party's.")
  private List<Path> folders = List.of();

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLUMN",
      description = "The key, for output that Tenon did not write (default: example_id).")
  private List<String> key = List.of("example_id");

  @Override
  public Integer call() throws IOException {
    Verification found = Verification.of(Storage.anywhere(), folders, key);
    print(
        found,
        () ->
            !found.ok()
                ? "Not whole:\n"
                    + found.problems().stream()
                        .map(problem -> "  " + Terminal.safe(problem))
                        .collect(Collectors.joining("\n"))
                : "OK: "
                    + Terminal.count(found.rows(), "row")
                    + " in "
                    + Terminal.count(found.blocks(), "block")
                    + " in "
                    + Terminal.count(found.partitions(), "partition")
                    + (found.sides().size() > 1 ? ", both sides aligned" : "")
                    + (found.digestChecked()
                        ? ", digest as reported."
                        : "; there is no report to check a digest against."));
    return found.ok() ? 0 : ErrorCode.FAILED.exitStatus();
  }
}
