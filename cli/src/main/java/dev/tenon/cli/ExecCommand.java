package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.exec.ExecReport;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.jobs.exec.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--arguments-file",
      paramLabel = "FILE",
      description = "One run for each line of this file.")
  private @Nullable String argumentsFile;

  @Option(
      names = "--input",
      paramLabel = "PATH",
      description = "One run for each block or file of a dataset, folder or glob, with its path.")
  private @Nullable String input;

  @Option(
      names = "--device",
      description = "Give each run one of its worker's devices, in CUDA_VISIBLE_DEVICES.")
  private boolean device;

  @Option(
      names = "--devices",
      split = ",",
      paramLabel = "ID",
      description = "Without --server: this machine's devices, of which each run gets one.")
  private List<String> devices = List.of();

  @Option(names = "--fail-fast", description = "End the job at the first failure.")
  private boolean failFast;

  @Mixin private JobOptions job = new JobOptions();

  @Override
  public Integer call() throws InterruptedException {
    boolean local = job.servers.isEmpty();
    if (local ? device && devices.isEmpty() : !devices.isEmpty()) {
      throw badInput("Use --device with --server, and a list such as --devices 0,1 without it.");
    }
    ExecSpec spec =
        new ExecSpec(
            local ? LOCAL : program,
            arguments,
            argumentsFile == null ? null : absolute(argumentsFile),
            input == null ? null : absolute(input),
            device || !devices.isEmpty(),
            job.takeTimeLimit(),
            failFast);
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
