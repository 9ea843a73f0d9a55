package dev.tenon.jobs.run;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.spi.PlanContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where a job's time and bytes have gone.
 *
 * @param since when the stage after these began, with its planning, by the store's clock
 */
public record StageTimes(List<JoinReport.Stage> ended, long since) {
  /**
   * Up to now, for a planner. A job that a release began may have no times of its earlier stages.
   */
  static StageTimes of(PlanContext context, List<RunTask> results) {
    StageTimes before = results.isEmpty() ? null : results.get(0).times();
    long now = context.now();
    if (before == null) {
      return new StageTimes(List.of(), now);
    }
    JoinReport.Stage last =
        new JoinReport.Stage(
            StageKind.nameInReport(context.stages()),
            now - before.since,
            results.stream().mapToLong(RunTask::read).sum(),
            results.stream().mapToLong(RunTask::written).sum());
    Map<String, JoinReport.Stage> byName = new LinkedHashMap<>();
    Stream.concat(before.ended.stream(), Stream.of(last))
        .forEach(stage -> byName.merge(stage.name(), stage, StageTimes::sum));
    return new StageTimes(List.copyOf(byName.values()), now);
  }

  private static JoinReport.Stage sum(JoinReport.Stage one, JoinReport.Stage other) {
    return new JoinReport.Stage(
        one.name(),
        one.millis() + other.millis(),
        one.bytesRead() + other.bytesRead(),
        one.bytesWritten() + other.bytesWritten());
  }
}
