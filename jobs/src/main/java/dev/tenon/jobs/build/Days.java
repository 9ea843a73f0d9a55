package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.api.build.BuildReport;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.state.Reference;
import dev.tenon.jobs.output.OutputRun;
import dev.tenon.jobs.output.Requirements;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.block.Digest;
import dev.tenon.records.block.Output;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Takes a job with {@code --each} from day to day. Each day is a run of its own, in its own folder.
 */
final class Days {
  private static final String CALENDAR = "calendar.json";

  /** A job's result has a limit; each day's report has all of its own. */
  private static final int MAX_WARNINGS = 50;

  private final Storage storage;
  private final PlanContext context;
  private final BuildPlan plan;
  private final FileFacts facts;

  Days(Storage storage, PlanContext context, BuildPlan plan) {
    this.storage = storage;
    this.context = context;
    this.plan = plan;
    facts = new FileFacts(storage, context, plan);
  }

  Plan survey(BuildPlanner planner) throws IOException {
    Calendar.refusePartialDays(plan);
    if (storage.exists(plan.out()) && !storage.isFolder(plan.out())) {
      throw badInput("%s is a file; --out needs a folder.", plan.out());
    }
    for (Path entry : storage.isFolder(plan.out()) ? storage.list(plan.out()) : List.<Path>of()) {
      if (!BlockFolder.isDay(entry) && !entry.getFileName().toString().matches("[_.].*")) {
        throw badInput(
            "%s is no day, and would be read along with them; move it, or choose another --out.",
            entry);
      }
    }
    List<BuildTask> tasks = facts.begin();
    return tasks.isEmpty() ? after("", planner) : BuildTask.Stage.SURVEY.with(tasks);
  }

  private Calendar calendar() throws IOException {
    if (!facts.work.has(CALENDAR)) {
      BuildInputs inputs = facts.inputs();
      facts.work.putJson(CALENDAR, Calendar.of(storage, plan, inputs, facts.all(inputs)));
    }
    return facts.work.json(CALENDAR, Calendar.class);
  }

  /** Begins the first day that is due after the one of this folder. */
  Plan after(String folder, BuildPlanner planner) throws IOException {
    Calendar calendar = calendar();
    for (Map.Entry<String, BuildReport.Outcome> day : calendar.days().entrySet()) {
      if (day.getValue() == BuildReport.Outcome.WRITTEN
          && (BlockFolder.DAY + day.getKey()).compareTo(folder) > 0) {
        BuildPlan bounded = plan.within(Calendar.bounds(plan, day.getKey()));
        return planner.begin(output(day.getKey()), bounded, calendar.inputsOf(bounded));
      }
    }
    // Kept in the tracker, so that this job's files can go before it ends.
    report().set(sumUp(calendar, planner.required()));
    context.declare(
        new Dataset(
            plan.out().toString(), List.of(plan.out().resolve(BlockFolder.DAYS).toString())));
    return BuildTask.Stage.INDEX.with(List.of(new BuildTask(null, "", 0, 0, null)));
  }

  private Output output(String date) {
    return new Output(plan.out(), BlockFolder.DAY + date);
  }

  private Reference report() {
    return context.state().ofJob(context.job()).reference("report");
  }

  Json finish() throws IOException {
    facts.work.delete();
    return report().get().value();
  }

  private BuildReport sumUp(Calendar calendar, Requirements required) throws IOException {
    BuildReport sum = BuildReports.blank(plan);
    MessageDigest digest = Digest.sha256();
    List<BuildReport.Day> days = new ArrayList<>();
    List<String> warnings = new ArrayList<>(calendar.warnings());
    for (Map.Entry<String, BuildReport.Outcome> day : calendar.days().entrySet()) {
      long rows = 0;
      if (day.getValue() != BuildReport.Outcome.OPEN) {
        Output output = output(day.getKey());
        BuildRun run = BuildRun.find(storage, output).orElseThrow(() -> OutputRun.gone(output));
        BuildReport report = run.read(run.report(), BuildReport.class);
        required.about(output.party()).judge(report);
        sum = BuildReports.plus(sum, report);
        digest.update(report.digest().getBytes(UTF_8));
        rows = report.rows();
        report.warnings().stream()
            .filter(text -> day.getValue() == BuildReport.Outcome.WRITTEN)
            .forEach(text -> warnings.add(day.getKey() + ", " + text));
      }
      days.add(new BuildReport.Day(day.getKey(), day.getValue(), rows));
    }
    List<String> shown =
        new ArrayList<>(warnings.subList(0, Math.min(MAX_WARNINGS, warnings.size())));
    if (shown.size() < warnings.size()) {
      shown.add((warnings.size() - shown.size()) + " more warning(s) are in the days' reports.");
    }
    return new BuildReport(
        sum.version(),
        sum.state(),
        sum.rows(),
        sum.blocks(),
        HexFormat.of().formatHex(digest.digest()),
        shown,
        sum.leader(),
        sum.steps(),
        sum.columns(),
        days);
  }
}
