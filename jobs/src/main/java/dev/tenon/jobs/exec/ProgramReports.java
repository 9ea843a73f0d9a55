package dev.tenon.jobs.exec;

import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.exec.ExecReport;
import dev.tenon.api.exec.ExecReport.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Fits runs into what the tracker accepts. */
final class ProgramReports {
  /** For the runs of a report, leaving room for its totals. */
  private static final int LIST_CHARS = Limits.VALUE_CHARS - 256;

  /** Less output says nothing, so beyond this fewer failures are listed. */
  private static final int LEAST_OUTPUT_CHARS = 100;

  private ProgramReports() {}

  static ExecReport of(List<Run> runs) {
    int failed = (int) runs.stream().filter(Run::failed).count();
    int share = LIST_CHARS / Math.max(1, failed) - 1;
    List<Run> listed = new ArrayList<>();
    int room = LIST_CHARS;
    for (Run run : runs.stream().sorted(Comparator.comparing(each -> !each.failed())).toList()) {
      Run cut = within(run, share);
      room -= chars(cut) + 1;
      if (room < 0) {
        break;
      }
      listed.add(cut);
    }
    listed.sort(Comparator.comparingInt(Run::task));
    return new ExecReport(runs.size(), failed, runs.stream().mapToLong(Run::millis).sum(), listed);
  }

  /** Drops the start of the output until the run's JSON, with its escapes, is short enough. */
  static Run within(Run run, int limit) {
    Run cut = run;
    String output = run.output();
    while (output != null && output.length() > LEAST_OUTPUT_CHARS && chars(cut) > limit) {
      output = output.substring(output.offsetByCodePoints(0, output.length() / 8));
      cut =
          new Run(
              run.task(),
              run.argument(),
              run.worker(),
              run.device(),
              run.millis(),
              run.exitStatus(),
              run.failure(),
              output);
    }
    return cut;
  }

  private static int chars(Run run) {
    return Json.of(run).toString().length();
  }
}
