package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.build.BuildReport;
import dev.tenon.join.build.BuildLayout;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.Step;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.records.block.BlockFolder;
import dev.tenon.records.input.Table;
import dev.tenon.records.rows.Times;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a job with {@code --each} does with each day of its span. It is decided once, after the
 * survey.
 *
 * @param inputs all files, with the shapes that all days share
 * @param times by input and file
 * @param days by date
 */
record Calendar(
    BuildInputs inputs,
    List<List<TimeSpan>> times,
    SortedMap<String, BuildReport.Outcome> days,
    List<String> warnings) {
  private static final int MAX_DAYS = 3660;

  static Calendar of(
      Storage storage, BuildPlan plan, BuildInputs listed, List<List<ScanSummary>> facts)
      throws IOException {
    BuildLayout layout = listed.layout(plan).surveyed(facts);
    layout.check();
    Calendar calendar =
        new Calendar(
            new BuildInputs(
                IntStream.range(0, plan.inputs())
                    .mapToObj(
                        input ->
                            new Table(
                                listed.tables().get(input).files(),
                                layout.shapes().get(input),
                                listed.tables().get(input).skipped()))
                    .toList(),
                listed.wiring(),
                listed.warnings()),
            facts.stream().map(files -> files.stream().map(ScanSummary::times).toList()).toList(),
            new TreeMap<>(),
            new ArrayList<>());
    calendar.decide(storage, plan, BuildReports.columns(layout));
    return calendar;
  }

  static TimeSpan bounds(BuildPlan plan, String date) {
    ZoneId zone = ZoneId.of(plan.recipe().zone());
    LocalDate day = LocalDate.parse(date);
    return new TimeSpan(
        day.atStartOfDay(zone).toEpochSecond() * Times.MICROS_PER_SECOND,
        day.plusDays(1).atStartOfDay(zone).toEpochSecond() * Times.MICROS_PER_SECOND - 1);
  }

  private static LocalDate dateOf(BuildPlan plan, long micros) {
    return LocalDate.ofInstant(
        Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneId.of(plan.recipe().zone()));
  }

  static void refusePartialDays(BuildPlan plan) {
    TimeSpan span = plan.bounds();
    if ((span.from() != Long.MIN_VALUE
            && bounds(plan, dateOf(plan, span.from()).toString()).from() != span.from())
        || (span.to() != Long.MAX_VALUE
            && bounds(plan, dateOf(plan, span.to()).toString()).to() != span.to())) {
      throw badInput(
          "--each fills whole days, so --from and --to must be dates, or midnights in the zone %s.",
          plan.recipe().zone());
    }
  }

  private TimeSpan timesOf(int input) {
    return times.get(input).stream().reduce(TimeSpan.EMPTY, TimeSpan::plus);
  }

  /** With only the files that have a row within a day's reach. */
  BuildInputs inputsOf(BuildPlan day) {
    List<Table> tables = new ArrayList<>();
    for (Table all : inputs.tables()) {
      int input = tables.size();
      TimeSpan reach = day.reach(input, inputs.wiring());
      List<InputFile> files =
          IntStream.range(0, all.files().size())
              .filter(
                  file -> {
                    TimeSpan span = times.get(input).get(file);
                    return day.table(input).time() == null
                        || (!span.none() && span.from() <= reach.to() && span.to() >= reach.from());
                  })
              .mapToObj(all.files()::get)
              .toList();
      tables.add(new Table(files, all.shape(), all.skipped() + all.files().size() - files.size()));
    }
    return new BuildInputs(tables, inputs.wiring(), inputs.warnings());
  }

  /** An end that is not given takes in all of the leader, and the days that are there. */
  private List<String> span(BuildPlan plan, Collection<String> finished) {
    TimeSpan all =
        finished.stream().map(date -> bounds(plan, date)).reduce(timesOf(0), TimeSpan::plus);
    long from = plan.bounds().from() == Long.MIN_VALUE ? all.from() : plan.bounds().from();
    long to = plan.bounds().to() == Long.MAX_VALUE ? all.to() : plan.bounds().to();
    if (from > to) {
      warnings.add("The leader has no row in the span.");
      return List.of();
    }
    if (ChronoUnit.DAYS.between(dateOf(plan, from), dateOf(plan, to)) >= MAX_DAYS) {
      throw badInput(
          "One job fills at most %,d days, and the span is %s; narrow it with --from and --to.",
          MAX_DAYS, new TimeSpan(from, to).text());
    }
    return dateOf(plan, from)
        .datesUntil(dateOf(plan, to).plusDays(1))
        .map(LocalDate::toString)
        .toList();
  }

  /** Why a day cannot be written yet, or null. */
  private @Nullable String whyOpen(BuildPlan plan, TimeSpan day) {
    for (int number = 0; number < plan.steps().size(); number++) {
      Step step = plan.steps().get(number);
      long known =
          step.observed().to() != Long.MAX_VALUE ? step.observed().to() : timesOf(number + 1).to();
      if (step.isLabel() && known <= step.last(day.to())) {
        return "the label window is still open, as "
            + step.name()
            + (known == Long.MIN_VALUE ? " has no rows" : " ends at " + Times.text(known));
      }
    }
    // With no label, the leader's last day is taken to be whole only if the user has named its end.
    boolean growing =
        plan.steps().stream().noneMatch(Step::isLabel)
            && timesOf(0).to() < (plan.bounds().to() == Long.MAX_VALUE ? day.to() : day.from());
    return growing ? "the leader's rows may be still to come" : null;
  }

  private void decide(Storage storage, BuildPlan plan, List<BuildReport.Column> columns)
      throws IOException {
    SortedMap<String, BuildRun> finished = new TreeMap<>();
    for (BuildRun run : BuildRun.under(storage, plan.out())) {
      if (run.isFinished()) {
        finished.put(requireNonNull(run.output().party()).substring(BlockFolder.DAY.length()), run);
      }
    }
    Map<String, List<String>> remarks = new LinkedHashMap<>();
    BiConsumer<String, String> remark =
        (date, text) -> remarks.computeIfAbsent(text, any -> new ArrayList<>()).add(date);
    for (String date : span(plan, finished.keySet())) {
      BuildPlan day = plan.within(bounds(plan, date));
      BuildRun old = finished.get(date);
      String open = whyOpen(plan, day.bounds());
      boolean other = old != null && !old.manifest().plan().recipe().givesDaysOf(plan.recipe());
      boolean changed = old != null && !old.manifest().reads(inputsOf(day));
      boolean due = old == null || plan.overwrite() || (plan.refresh() && (other || changed));
      if (other && (!due || open != null)) {
        throw new TenonException(
            ErrorCode.CONFLICT,
            plan.out()
                + " holds "
                + date
                + " from other steps or options"
                + (due
                    ? ", and " + open + "; delete that day's folder."
                    : "; pass --refresh to redo it, or choose another --out."));
      }
      days.put(
          date,
          due && open == null
              ? BuildReport.Outcome.WRITTEN
              : old == null ? BuildReport.Outcome.OPEN : BuildReport.Outcome.KEPT);
      if (due && open != null) {
        remark.accept(date, (old == null ? "left out: " : "not redone: ") + open);
      } else if (!due && changed) {
        remark.accept(
            date, "kept, although input files have changed since; --refresh redoes such days");
      }
    }
    // With no day to write, they are held against each other: an earlier job may have redone only
    // some.
    boolean writes = days.containsValue(BuildReport.Outcome.WRITTEN);
    List<BuildReport.Column> shared =
        writes || finished.isEmpty()
            ? columns
            : columnsOf(requireNonNull(finished.get(finished.firstKey())));
    for (Map.Entry<String, BuildRun> day : finished.entrySet()) {
      if (days.get(day.getKey()) != BuildReport.Outcome.WRITTEN) {
        refuseOtherColumns(day.getKey(), day.getValue(), shared);
        if (writes && !day.getValue().manifest().plan().recipe().givesDaysOf(plan.recipe())) {
          remark.accept(day.getKey(), "built with other steps or options than the new days");
        }
      }
    }
    remarks.forEach(
        (text, dates) ->
            warnings.add(
                (dates.size() == 1
                        ? dates.get(0) + " is "
                        : dates.size()
                            + " days from "
                            + dates.get(0)
                            + " to "
                            + dates.get(dates.size() - 1)
                            + " are ")
                    + text
                    + "."));
  }

  private static List<BuildReport.Column> columnsOf(BuildRun day) throws IOException {
    return day.read(day.report(), BuildReport.class).columns();
  }

  private static void refuseOtherColumns(
      String date, BuildRun day, List<BuildReport.Column> columns) throws IOException {
    Function<List<BuildReport.Column>, List<String>> texts =
        all -> all.stream().map(column -> column.name() + " as " + column.type()).toList();
    List<String> theirs = texts.apply(columnsOf(day));
    List<String> ours = texts.apply(columns);
    int at = Arrays.mismatch(theirs.toArray(), ours.toArray());
    if (at >= 0) {
      throw badInput(
          "All days have one schema, but %s has %s where other days have %s; settle it with"
              + " type or select, or redo all days with --overwrite.",
          date,
          at < theirs.size() ? theirs.get(at) : "no column",
          at < ours.size() ? ours.get(at) : "no column");
    }
  }
}
