package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.state.Reference;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.block.Unfinished;
import dev.tenon.jobs.output.Claims;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.jobs.run.Schedule;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Takes a job with {@code --each} from day to day. Each day is a run of its own, and all are built
 * out of sight before any is shown.
 */
final class Days {
  private final Storage storage;
  private final PlanContext context;
  private final Schedule schedule;
  private final BuildPlan plan;
  private final FileFacts facts;

  Days(Storage storage, PlanContext context, Schedule schedule, BuildPlan plan) {
    this.schedule = schedule;
    this.storage = storage;
    this.context = context;
    this.plan = plan;
    facts = new FileFacts(storage, context, plan);
  }

  Plan survey(BuildStages stages) throws IOException {
    Calendar.refusePartialDays(plan);
    if (storage.exists(plan.out()) && !storage.isFolder(plan.out())) {
      throw badInput("%s is a file; 'out' needs a folder.", plan.out());
    }
    for (Path entry : storage.isFolder(plan.out()) ? storage.list(plan.out()) : List.<Path>of()) {
      if (!BlockFolder.isDay(entry)
          && !entry.getFileName().toString().matches("[_.].*|" + Unfinished.MARKER)) {
        throw badInput(
            "%s is no day, and would be read along with them; move it, or choose another 'out'.",
            entry);
      }
    }
    DaySwap swap = new DaySwap(storage, plan.out(), context);
    swap.completeEarlier();
    List<RunTask> tasks = facts.begin();
    swap.begin();
    return tasks.isEmpty() ? purge(stages) : schedule.stage(StageKind.SURVEY, tasks);
  }

  Plan purge(BuildStages stages) throws IOException {
    List<RunTask> tasks = new ArrayList<>();
    for (String date : facts.decide().purged()) {
      storage.revoke(plan.out().resolve(BuildRun.PENDING).resolve(BlockFolder.DAY + date));
      tasks.add(RunTask.ofDays(BlockFolder.DAY + date, 0, 0));
    }
    return tasks.isEmpty() ? after("", stages) : schedule.stage(StageKind.PURGE, tasks);
  }

  Plan afterDay(BuildRun day, BuildStages stages) throws IOException {

    facts.calendar().recordOf(day.date()).write(day);
    return after(day.date(), stages);
  }

  /** Begins the first day that is due after a date, or else shows them all. */
  Plan after(String date, BuildStages stages) throws IOException {
    Calendar calendar = facts.calendar();
    for (Map.Entry<String, BuildReport.Outcome> day : calendar.days().entrySet()) {
      if (day.getValue() == BuildReport.Outcome.WRITTEN && day.getKey().compareTo(date) > 0) {
        BuildPlan bounded =
            plan.without(calendar.leftOut()).within(Calendar.bounds(plan, day.getKey()));
        return stages.begin(
            BuildRun.pending(plan.out(), BlockFolder.DAY + day.getKey()),
            bounded,
            calendar.inputsOf(bounded),
            calendar.leftOut(),
            facts.stretches());
      }
    }
    SortedMap<String, BuildRun> runs = new TreeMap<>();
    List<String> incoming = new ArrayList<>();
    for (String day :
        Stream.concat(calendar.days().keySet().stream(), calendar.purged().stream())
            .distinct()
            .toList()) {
      BuildReport.Outcome outcome = calendar.days().get(day);
      Output pending = BuildRun.pending(plan.out(), BlockFolder.DAY + day);
      // A purge that finds no row to take out leaves no day behind.
      boolean moves =
          outcome == BuildReport.Outcome.WRITTEN
              || (calendar.purged().contains(day)
                  && storage.exists(pending.manifest(BuildSpec.TYPE)));
      Output output = moves ? pending : new Output(plan.out(), pending.party());
      if (outcome != BuildReport.Outcome.OPEN) {
        runs.put(day, BuildRun.find(storage, output).orElseThrow(() -> Claims.lost(plan.out())));
      }
      if (moves) {
        incoming.add(BlockFolder.DAY + day);
      }
    }
    // Kept in the tracker, so that this job's files can go before it ends.
    report().set(new DayFigures(plan, calendar).judged(runs, stages.required()));
    calendar.retention().write(storage, plan.out(), facts.work.folder());
    DaySwap swap = new DaySwap(storage, plan.out(), context);
    swap.refuseIfOvertaken();
    for (String day : incoming) {
      context.claimOutput(
          Claims.spellings(
              new Output(plan.out(), day).blockFolders().stream().map(BlockFolder::path).toList()),
          true);
    }
    swap.show(incoming);
    context.declare(
        new Dataset(
            plan.out().toString(), List.of(plan.out().resolve(BlockFolder.DAYS).toString())));
    return schedule.stage(StageKind.INDEX, List.of(RunTask.ofDays(null, 0, 0)));
  }

  private Reference report() {
    return context.state().ofJob(context.job()).reference("report");
  }

  Json finish() throws IOException {
    new DaySwap(storage, plan.out(), context).tidy();
    facts.work.delete();
    return Json.of(report().get().value().as(BuildReport.class).withStages(schedule.times()));
  }
}
