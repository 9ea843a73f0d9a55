package dev.tenon.jobs.run;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.jobs.output.OutputRun;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Says which stages the present run of a job has had, and makes the next one. */
public final class Schedule {
  private final List<String> stages;
  private final List<RunTask> results;
  private final StageTimes times;

  /** So many of the job's stages belong to earlier days, or to a run that it has given up. */
  private final int firstStage;

  private Schedule(List<String> stages, List<RunTask> results, StageTimes times, int firstStage) {
    this.stages = stages;
    this.results = results;
    this.times = times;
    this.firstStage = firstStage;
  }

  public static Schedule of(PlanContext context) {
    List<RunTask> results =
        context.results().stream().map(result -> result.as(RunTask.class)).toList();
    return new Schedule(
        context.stages(),
        results,
        StageTimes.of(context, results),
        results.isEmpty() ? 0 : results.get(0).firstStage());
  }

  /** Returns the schedule of another run, which begins now. */
  public Schedule anew() {
    return new Schedule(stages, List.of(), times, stages.size());
  }

  /** Whether the run has had no stage yet. */
  public boolean isNew() {
    return results.isEmpty();
  }

  /** Returns the results of the stage that has just ended. */
  public List<RunTask> results() {
    return results;
  }

  public RunTask firstResult() {
    return results.get(0);
  }

  /** It needs a run that has had a stage. */
  public StageKind ended() {
    return StageKind.of(stages.get(stages.size() - 1));
  }

  public boolean hasHad(StageKind kind) {
    return stages.subList(firstStage, stages.size()).contains(kind.nameInTracker());
  }

  /** Returns where the job's time and bytes have gone so far. */
  public List<JoinReport.Stage> times() {
    return times.ended();
  }

  public Plan stage(StageKind kind, List<RunTask> tasks) {
    return stage(kind.nameInTracker(), tasks, false);
  }

  public Plan numbered(StageKind kind, OutputRun<?> run, int tasks) {
    return numbered(kind.nameInTracker(), run, tasks);
  }

  public Plan numbered(String name, OutputRun<?> run, int tasks) {
    return stage(
        name,
        IntStream.range(0, tasks).mapToObj(number -> RunTask.of(run, 0, number)).toList(),
        false);
  }

  public Plan perPartition(StageKind kind, OutputRun<?> run, List<Integer> partitions) {
    return stage(
        kind.nameInTracker(),
        partitions.stream().map(partition -> RunTask.of(run, 0, partition)).toList(),
        true);
  }

  /** Returns the tasks that read some ranges of an input again. */
  public static List<RunTask> rescans(OutputRun<?> run, int input, List<Readings.Reading> wanted) {
    return wanted.stream()
        .map(reading -> RunTask.of(run, input, reading.scan()).from(reading.start()))
        .toList();
  }

  private Plan stage(String name, List<RunTask> tasks, boolean arePartitions) {
    List<Plan.Task> planned = new ArrayList<>();
    for (RunTask task : tasks) {
      planned.add(
          new Plan.Task(
              Json.of(planned.isEmpty() ? task.carrying(times, firstStage) : task),
              arePartitions ? task.number() : -1));
    }
    return new Plan.Stage(name, planned);
  }
}
