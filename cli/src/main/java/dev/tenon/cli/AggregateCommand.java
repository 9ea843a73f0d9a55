package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.jobs.aggregate.AggregateJob;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "aggregate",
    description = "Count rows by group, with sums, minima, maxima and means.",
    footer = {
      "",
      "Example:",
      "  tenon aggregate --input sales.csv --group-by shop --sum price --where 'price > 0'"
    })
final class AggregateCommand extends Subcommand {
  @Mixin private SpecFlags flags = new SpecFlags(AggregateSpec.class);

  @Option(
      names = "--memory",
      order = 800,
      converter = Units.Size.class,
      paramLabel = "SIZE",
      description = "Memory in this process, beyond which groups spill (default: half the heap).")
  private long memory;

  @Option(names = "--csv", order = 999, description = "Print the groups as CSV.")
  private boolean csv;

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    if (csv && json) {
      throw badInput("Give --csv or --json, not both.");
    }
    if (memory != 0 && (memory < 1 << 20 || !job.servers.isEmpty())) {
      throw badInput("--memory must be at least 1m, and with --server it is set on each worker.");
    }
    ObjectNode given = flags.given(path -> input(path, job));
    try (Resources resources = new Resources()) {
      if (job.servers.isEmpty()) {
        // A folder of this command's own, which goes however the job ends.
        Path own =
            Path.of(
                given.path("scratch").asText(System.getProperty("java.io.tmpdir")),
                "_tenon-" + UUID.randomUUID());
        resources.add(() -> Storage.anywhere().deleteTree(own));
        resources.closeOnExit();
        given.put("scratch", own.toString());
      }
      AggregateSpec spec = SpecReader.read(AggregateSpec.class, given, Notation.FILE);
      job.type = new AggregateJob();
      return job.runThen(
          this, spec.request(), memory, result -> show(spec, result.as(AggregateReport.class)));
    }
  }

  private int show(AggregateSpec spec, AggregateReport report) {
    GroupsText text = new GroupsText(spec.headings(), report);
    try {
      if (json) {
        text.json(out());
      } else if (csv) {
        // CSV has no escapes, so a file or a pipe must get each cell as it is.
        text.csv(
            Boolean.getBoolean("tenon.outputIsTerminal") ? out() : EscapingWriter.bypass(out()));
      } else {
        text.table(out());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out().flush();
    if (report.firstInvalid() != null) {
      err()
          .println(
              "Skipped "
                  + Terminal.count(report.invalid(), "invalid row")
                  + ". The first: "
                  + Terminal.safe(report.firstInvalid()));
    }
    if (report.warning() != null) {
      err().println("Warning: " + Terminal.safe(report.warning()));
    }
    if (report.file() != null && !job.servers.isEmpty()) {
      err()
          .println(
              "The groups stay in "
                  + Terminal.safe(report.file())
                  + " until you delete its folder.");
    }
    return 0;
  }
}
