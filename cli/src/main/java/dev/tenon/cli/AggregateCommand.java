package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tenon.api.Json;
import dev.tenon.api.aggregate.AggregateReport;
import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.jobs.aggregate.AggregateJob;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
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
  /** Each field is the spec's. */
  @JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
  static final class Fields {
    @Option(
        names = "--input",
        required = true,
        paramLabel = "PATH",
        description = "A file, a folder of files or blocks, or a glob.")
    String input = "";

    @Option(
        names = "--group-by",
        split = ",",
        paramLabel = "COLUMN",
        description = "Rows alike in these columns are a group (default: all rows are one).")
    @Nullable List<String> groupBy;

    @Option(
        names = "--sum",
        split = ",",
        paramLabel = "COLUMN",
        description = "Add its numbers up, exactly.")
    @Nullable List<String> sum;

    @Option(names = "--min", split = ",", paramLabel = "COLUMN", description = "Its least number.")
    @Nullable List<String> min;

    @Option(
        names = "--max",
        split = ",",
        paramLabel = "COLUMN",
        description = "Its greatest number.")
    @Nullable List<String> max;

    @Option(
        names = "--mean",
        split = ",",
        paramLabel = "COLUMN",
        description = "The mean of its cells that are not blank.")
    @Nullable List<String> mean;

    @Mixin @JsonUnwrapped ReadOptions.Filtered reading = new ReadOptions.Filtered();

    @Option(names = "--skip-invalid", description = "Count rows that cannot be used, and go on.")
    boolean skipInvalid;

    @Option(
        names = "--range-bytes",
        converter = Units.Size.class,
        paramLabel = "SIZE",
        description = "How much input one task reads (default: 64m).")
    @Nullable Long rangeBytes;

    @Option(
        names = "--scratch",
        paramLabel = "DIR",
        description =
            "For partial results (default: the temporary folder; with --server, the input's).")
    @Nullable String scratch;
  }

  @Mixin private Fields fields = new Fields();

  @Option(
      names = "--memory",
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
    fields.input = input(fields.input, job);
    fields.scratch = fields.scratch == null ? null : absolute(fields.scratch);
    try (Resources resources = new Resources()) {
      if (job.servers.isEmpty()) {
        // A folder of this command's own, which goes however the job ends.
        Path own =
            Path.of(
                requireNonNullElse(fields.scratch, System.getProperty("java.io.tmpdir")),
                "_tenon-" + UUID.randomUUID());
        resources.add(() -> Storage.anywhere().deleteTree(own));
        resources.closeOnExit();
        fields.scratch = own.toString();
      }
      AggregateSpec spec = AggregateSpec.from(Json.of(fields));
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
