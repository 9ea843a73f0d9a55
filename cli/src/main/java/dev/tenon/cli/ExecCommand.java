package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.exec.ExecReport;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "exec",
    description = "Run a command once for each argument, or for each of a dataset's blocks.",
    footer = {
      "",
      "There is no shell. Each run has an empty working folder, so give absolute paths.",
      "",
      "Examples:",
      "  tenon exec 'gzip -t {}' --input 'logs/*.gz'",
      "  tenon worker --command 'fit=/opt/fit.py --seed {}' --devices 0,1",
      "  tenon exec fit 1 2 3 --device --server http://127.0.0.1:8080"
    })
final class ExecCommand extends Subcommand {
  private static final String LOCAL = "local";
  private static final int SHOWN_FAILURES = 20;

  @Parameters(
      index = "0",
      paramLabel = "COMMAND",
      description =
          "With --server, a name in the workers' config. Otherwise a program and its words, with"
              + " {} for the argument (default: last).")
  private String program = "";

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "One run for each.")
  private List<String> arguments = List.of();

  @Mixin
  private SpecFlags flags =
      new SpecFlags(
          ExecSpec.class,
          option -> !List.of("command", "arguments", "timeLimitMillis").contains(option.name()));

  @Option(
      names = "--devices",
      order = 800,
      split = ",",
      paramLabel = "ID",
      description = "Without --server: this machine's devices, of which each run gets one.")
  private List<String> devices = List.of();

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    boolean local = job.servers.isEmpty();
    ObjectNode given = flags.given(Subcommand::absolute);
    boolean device = given.path("device").asBoolean();
    if (local ? device && devices.isEmpty() : !devices.isEmpty()) {
      throw badInput("Use --device with --server, and a list such as --devices 0,1 without it.");
    }
    arguments.forEach(given.putArray("arguments")::add);
    given
        .put("command", local ? LOCAL : program)
        .put("device", device || !devices.isEmpty())
        .put("timeLimitMillis", job.takeTimeLimit());
    ExecSpec spec = SpecReader.read(ExecSpec.class, given, Notation.FILE);
    if (local) {
      job.type = new ExecJob(Map.of(LOCAL, Program.parse(program)), devices);
    }
    return job.run(this, JobRequest.of(ExecSpec.TYPE, spec), 0, ExecCommand::readable);
  }

  private static String readable(Json result) {
    ExecReport report = result.as(ExecReport.class);
    List<String> lines = new ArrayList<>();
    for (ExecReport.Run run :
        report.runs().stream().filter(ExecReport.Run::failed).limit(SHOWN_FAILURES).toList()) {
      lines.add(
          Terminal.safe(
              String.format(
                  "'%s' %s (%s, on %s)",
                  run.argument(), run.failure(), seconds(run.millis()), run.worker())));
      requireNonNullElse(run.output(), "")
          .lines()
          .forEach(line -> lines.add("    " + Terminal.safe(line.replace("\t", "    "))));
    }
    if (report.failed() > SHOWN_FAILURES) {
      lines.add("These are the first " + SHOWN_FAILURES + " failures; --json lists more.");
    }
    lines.add(
        String.format(
            "%s: %s succeeded, %s failed, in %s together.",
            Terminal.count(report.total(), "run"),
            Terminal.count(report.total() - report.failed()),
            Terminal.count(report.failed()),
            seconds(report.millis())));
    return String.join("\n", lines);
  }

  private static String seconds(long millis) {
    return String.format(Locale.ROOT, "%,.2f s", millis / 1000.0);
  }
}
