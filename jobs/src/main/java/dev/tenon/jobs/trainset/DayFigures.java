package dev.tenon.jobs.trainset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.rows.Note;
import dev.tenon.jobs.output.Requirements;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * The report of a job with {@code --each}. Days share input rows, so those are counted from the
 * survey, once each.
 */
record DayFigures(BuildPlan plan, Calendar calendar) {
  /** A job's result has a limit; each day's report has all of its own. */
  private static final int MAX_WARNINGS = 50;

  /** The runs are by date. Each day must meet the conditions, and so must all together. */
  BuildReport judged(Map<String, BuildRun> runs, Requirements required) throws IOException {
    List<BuildReport> reports = new ArrayList<>();
    NavigableSet<Long> built = new TreeSet<>();
    long purged = 0;
    MessageDigest digest = Digest.sha256();
    List<BuildReport.Day> days = new ArrayList<>();
    List<String> warnings = new ArrayList<>(calendar.warnings());
    for (Map.Entry<String, BuildReport.Outcome> day : calendar.days().entrySet()) {
      BuildRun run = runs.get(day.getKey());
      BuildReport report = run == null ? null : run.read(run.report(), BuildReport.class);
      days.add(
          new BuildReport.Day(day.getKey(), day.getValue(), report == null ? 0 : report.rows()));
      if (run != null && report != null) {
        purged += DayRecord.of(run).purged();
        required.about(BlockFolder.DAY + day.getKey()).judge(report);
        reports.add(report);
        built.add(LocalDate.parse(day.getKey()).toEpochDay());
        digest.update(report.digest().getBytes(UTF_8));
        if (day.getValue() == BuildReport.Outcome.WRITTEN) {
          report.warnings().forEach(text -> warnings.add(day.getKey() + ", " + text));
        }
      }
    }
    List<String> shown =
        new ArrayList<>(warnings.subList(0, Math.min(MAX_WARNINGS, warnings.size())));
    if (shown.size() < warnings.size()) {
      shown.add((warnings.size() - shown.size()) + " more warning(s) are in the days' reports.");
    }
    BuildReport.Leader leader = leader(reports.stream().map(BuildReport::leader).toList());
    // A step has found its values for the rows that were purged later too.
    long asked = leader.written() + leader.thinned() + purged;
    BuildReport all =
        new BuildReport(
            BuildReports.VERSION,
            JobView.State.SUCCEEDED,
            leader.written(),
            sum(reports, BuildReport::blocks),
            HexFormat.of().formatHex(digest.digest()),
            shown,
            leader,
            IntStream.range(0, plan.steps().size())
                .mapToObj(
                    step ->
                        step(
                            step,
                            reports.stream().map(day -> day.steps().get(step)).toList(),
                            asked,
                            built))
                .toList(),
            reports.isEmpty() ? List.of() : reports.get(reports.size() - 1).columns(),
            days,
            calendar.remarks(),
            List.of());
    required.judge(all);
    return all;
  }

  private static <T> long sum(List<T> days, ToLongFunction<T> figure) {
    return days.stream().mapToLong(figure).sum();
  }

  /** All rows that an input has now, valid or not. */
  private long rowsOf(int input) {
    ScanSummary read = calendar.totals().get(input);
    return read.rows() + read.count(Note.Kind.FILTERED);
  }

  private JoinReport.Skipped skipped(int input) {
    return new JoinReport.Skipped(
        calendar.inputs().tables().get(input).skipped(),
        calendar.totals().get(input).count(Note.Kind.UNREAD));
  }

  private BuildReport.Leader leader(List<BuildReport.Leader> days) {
    long written = sum(days, BuildReport.Leader::written);
    long thinned = sum(days, BuildReport.Leader::thinned);
    long censored = sum(days, BuildReport.Leader::censored);
    long invalid = calendar.totals().get(0).invalid();
    long counted = written + thinned + censored + invalid;
    // A kept day may hold rows that the input no longer has.
    long rows = Math.max(counted, rowsOf(0));
    return new BuildReport.Leader(
        rows, written, thinned, censored, rows - counted, invalid, skipped(0));
  }

  private BuildReport.Step step(
      int number, List<BuildReport.Step> days, long asked, NavigableSet<Long> built) {
    BuildReport.Step blank = BuildReports.blank(plan).steps().get(number);
    int input = number + 1;
    List<JoinReport.Counts> counts = days.stream().map(BuildReport.Step::input).toList();
    // With the last credit a row counts on one day only. Any other row can serve many, which do not
    // record
    // which rows did.
    ToLongFunction<ToLongFunction<JoinReport.Counts>> overDays =
        figure ->
            plan.steps().get(number).isLabel()
                    && plan.steps().get(number).credit() != StepSpec.Credit.ALL
                ? sum(counts, figure)
                : counts.stream().mapToLong(figure).max().orElse(0);
    long matched = overDays.applyAsLong(JoinReport.Counts::matched);
    long duplicate = overDays.applyAsLong(JoinReport.Counts::duplicate);
    long censored = overDays.applyAsLong(JoinReport.Counts::censored);
    long used =
        Math.max(matched + duplicate + censored, calendar.prints().get(input).rowsWithin(built));
    long invalid = calendar.totals().get(input).invalid();
    long rows = Math.max(used + invalid, rowsOf(input));
    long found = sum(days, BuildReport.Step::found);
    return new BuildReport.Step(
        blank.name(),
        blank.kind(),
        found,
        (double) found / Math.max(1, asked),
        IntStream.range(0, blank.ages().size())
            .mapToObj(
                at ->
                    new JoinReport.Window(
                        blank.ages().get(at).window(),
                        sum(days, day -> day.ages().get(at).matched())))
            .toList(),
        new JoinReport.Counts(
            rows,
            matched,
            used - matched - duplicate - censored,
            duplicate,
            0,
            invalid,
            censored,
            rows - used - invalid),
        skipped(input),
        days.stream().mapToLong(BuildReport.Step::nans).max().orElse(0));
  }
}
