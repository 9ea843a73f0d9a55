package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which days a job with {@code --each} writes, keeps and leaves open. A day is never
 * rebuilt from less than it had.
 */
final class DayChoice {
  private static final int MAX_DAYS = 3660;

  private final BuildPlan plan;
  private final SortedMap<String, BuildRun> finished = new TreeMap<>();

  /**
   * Its inputs have today's columns alone, until {@link #decide} has held them against the finished
   * days.
   */
  private final Calendar found;

  private final BuildLayout surveyed;
  private final OpenDays open;
  private final Map<String, List<String>> remarks = new LinkedHashMap<>();
  private final Map<String, List<String>> warnings = new LinkedHashMap<>();

  /** The facts are by input and file, and the time is in epoch microseconds. */
  DayChoice(
      Storage storage,
      BuildPlan plan,
      BuildInputs listed,
      List<List<FileFacts.Facts>> facts,
      long now)
      throws IOException {
    this.plan = plan;
    for (BuildRun run : BuildRun.under(storage, plan.out())) {
      if (run.isFinished()) {
        finished.put(run.date(), run);
      }
    }
    List<List<ScanSummary>> scans =
        facts.stream().map(files -> files.stream().map(FileFacts.Facts::read).toList()).toList();
    List<RowPrints> prints =
        facts.stream()
            .map(files -> RowPrints.sum(files.stream().map(FileFacts.Facts::prints).toList()))
            .toList();
    Retention before = Retention.read(storage, plan, finished.values());
    List<List<Block.Data>> lists = new ArrayList<>();
    for (int input = 0; input < plan.inputs(); input++) {
      lists.add(
          ReadAhead.all(
              listed.lists(input).stream()
                  .flatMap(List::stream)
                  .<Callable<Block.Data>>map(file -> () -> Digest.measure(storage, file.toPath()))
                  .toList()));
    }
    surveyed = listed.layout(plan).surveyed(scans);
    found =
        new Calendar(
            listed,
            scans.stream().map(files -> files.stream().map(ScanSummary::times).toList()).toList(),
            prints,
            scans.stream()
                .map(files -> files.stream().reduce(ScanSummary.NONE, ScanSummary::plus))
                .toList(),
            IntStream.range(0, plan.inputs())
                .mapToObj(input -> before.lost(plan, input, prints.get(input)))
                .toList(),
            lists,
            before.plus(plan, prints),
            Map.of(),
            new TreeMap<>(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());
    open = new OpenDays(plan, found, now);
  }

  Calendar decide() throws IOException {
    SortedSet<String> span = span();
    List<FinishedDay> days = new ArrayList<>();
    Map<String, String> whyKept = new HashMap<>();
    FinishedDay model = null;
    for (BuildRun run : finished.values()) {
      FinishedDay day = new FinishedDay(run, plan, found);
      days.add(day);
      whyKept(day, span).ifPresent(reason -> whyKept.put(day.date, reason));
      refuseOtherMeaning(day, whyKept.get(day.date));
      model = day.hasOtherMeaning() ? model : day;
    }
    boolean anew = model == null || ((plan.refresh() || plan.overwrite()) && whyKept.isEmpty());
    BuildLayout all =
        model == null || anew ? surveyed : DayColumns.after(model.run.layout(), surveyed);
    Map<Integer, List<String>> leftOut =
        model == null || anew ? Map.of() : DayColumns.added(model.run.layout(), all);
    leftOut.forEach(
        (input, names) ->
            found
                .warnings()
                .add(
                    plan.name(input)
                        + ": "
                        + ColumnNames.listed(names)
                        + " is new and left out, since all days have one schema; 'refresh' takes it"
                        + " in, once every day can be redone."));
    BuildLayout layout = new BuildLayout(plan.without(leftOut), all.wiring, all.shapes());
    layout.check();
    List<BuildReport.Column> columns = BuildReports.columns(layout);
    for (String date : span) {
      if (!finished.containsKey(date)) {
        decideNew(date);
      }
    }
    for (FinishedDay day : days) {
      boolean due =
          plan.overwrite()
              || (plan.refresh() && day.run.manifest().isFromRelease())
              || isOther(day)
              || day.isStale()
              || (anew
                  && !DayColumns.texts(columns).equals(DayColumns.texts(DayColumns.of(day.run))));
      Optional<String> lookup =
          due && !plan.refresh() && !plan.overwrite() && !whyKept.containsKey(day.date)
              ? day.changedLookup()
              : Optional.empty();
      if (lookup.isPresent() && day.needsOnlyPurge()) {
        whyKept.put(day.date, lookup.get() + " has changed, and only opt-outs are new");
      } else if (lookup.isPresent()) {
        note(
            warnings,
            day.date,
            "redone for changed rows, with today's values of "
                + lookup.get()
                + ", which has changed too; a latest step keeps each day's");
      }
      decideFinished(day, due, whyKept.get(day.date), span.contains(day.date));
    }
    refuseOtherColumns(columns);
    remarks.forEach((text, dates) -> found.remarks().add(sentence(dates, text)));
    warnings.forEach((text, dates) -> found.warnings().add(sentence(dates, text)));
    List<Table> tables = new ArrayList<>();
    found
        .inputs()
        .tables()
        .forEach(
            table ->
                tables.add(
                    new Table(table.files(), layout.shapes().get(tables.size()), table.skipped())));
    return new Calendar(
        new BuildInputs(tables, layout.wiring, found.inputs().warnings()),
        found.times(),
        found.prints(),
        found.totals(),
        found.lost(),
        found.lists(),
        found.retention(),
        leftOut,
        found.days(),
        found.purged(),
        found.remarks(),
        found.warnings());
  }

  private BuildPlan within(String date) {
    return plan.within(Calendar.bounds(plan, date));
  }

  /** A row of "never" or "always" lies in no day. */
  private TimeSpan leaderTimes() {
    Map<Boolean, List<DayRows>> days =
        found.totals().get(0).sightings().days().values().stream()
            .collect(Collectors.partitioningBy(day -> Times.isOrdinary(day.earliest())));
    long far = requireNonNull(days.get(false)).stream().mapToLong(DayRows::rows).sum();
    if (far > 0) {
      found
          .warnings()
          .add(
              String.format(
                  Locale.ROOT,
                  "%,d leader row(s) have a time such as infinity or 9999-12-31, lie in no day, and"
                      + " count as filtered.",
                  far));
    }
    return requireNonNull(days.get(true)).stream()
        .map(day -> new TimeSpan(day.earliest(), day.latest()))
        .reduce(TimeSpan.EMPTY, TimeSpan::plus);
  }

  /** An end that is not given takes in all of the leader, and the days that are there. */
  private SortedSet<String> span() {
    TimeSpan all =
        finished.keySet().stream()
            .map(date -> Calendar.bounds(plan, date))
            .reduce(leaderTimes(), TimeSpan::plus);
    long from = plan.bounds().from() == Long.MIN_VALUE ? all.from() : plan.bounds().from();
    long to = plan.bounds().to() == Long.MAX_VALUE ? all.to() : plan.bounds().to();
    if (from > to) {
      found.warnings().add("The leader has no row in the span.");
      return new TreeSet<>();
    }
    if (ChronoUnit.DAYS.between(Calendar.dateOf(plan, from), Calendar.dateOf(plan, to))
        >= MAX_DAYS) {
      throw badInput(
          "One job fills at most %,d days, and the span is %s; narrow it with 'from' and 'to'.",
          MAX_DAYS, new TimeSpan(from, to).text());
    }
    return Calendar.dateOf(plan, from)
        .datesUntil(Calendar.dateOf(plan, to).plusDays(1))
        .map(LocalDate::toString)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Why a finished day cannot be redone, if it cannot. */
  private Optional<String> whyKept(FinishedDay day, Set<String> span) throws IOException {
    Optional<String> lack = day.lack();
    return Optional.ofNullable(
        lack.isPresent()
            ? lack.get()
            : !span.contains(day.date)
                ? "it lies outside 'from' and 'to'"
                : plan.keepFinished() ? "'keep-finished' freezes it" : open.why(day.plan));
  }

  /**
   * After a loss a label's {@code observed} starts later, and that is no reason to refuse the days
   * before.
   */
  private boolean isOther(FinishedDay day) throws IOException {
    return day.hasOtherMeaning() || (day.censorsOtherwise() && day.lack().isEmpty());
  }

  private void refuseOtherMeaning(FinishedDay day, @Nullable String whyKept) throws IOException {
    if (isOther(day) && (whyKept != null || !(plan.refresh() || plan.overwrite()))) {
      boolean possible = day.lack().isEmpty() && !(plan.refresh() || plan.overwrite());
      throw new TenonException(
          ErrorCode.CONFLICT,
          plan.out()
              + " holds "
              + day.date
              + " from other steps or options"
              + (possible
                  ? "; add refresh: true to redo all days"
                  : ", and that day cannot be redone, since "
                      + whyKept
                      + "; drop it with 'tenon delete'")
              + ", or choose another 'out'.");
    }
  }

  private void decideNew(String date) {
    BuildPlan day = within(date);
    String why = open.why(day);
    found.days().put(date, why == null ? BuildReport.Outcome.WRITTEN : BuildReport.Outcome.OPEN);
    if (why != null) {
      note(remarks, date, "left out: " + why);
      return;
    }
    for (int input = 0; input < plan.inputs(); input++) {
      if (found.touches(day, input, found.lost().get(input).start())
          && !found.acceptsLoss(plan, input)) {
        throw plan.places()
            .refusal(
                plan.table(input).field(),
                date
                    + " needs rows that are gone: "
                    + found.lossText(plan, input)
                    + ". Put them back, or start later with 'from'"
                    + (input == 0
                        ? "."
                        : ", or accept that with observed: '"
                            + Times.text(found.lost().get(input).start().to() + 1)
                            + "..'."));
      }
    }
  }

  private void decideFinished(
      FinishedDay day, boolean due, @Nullable String whyKept, boolean inSpan) throws IOException {
    if (inSpan) {
      found
          .days()
          .put(
              day.date,
              due && whyKept == null ? BuildReport.Outcome.WRITTEN : BuildReport.Outcome.KEPT);
    }
    if (whyKept == null) {
      return;
    }
    if (day.needsPurge(whyKept)) {
      found.purged().add(day.date);
      note(remarks, day.date, "cleared of the keys that exclude-keys has come to list");
    }
    if (inSpan && due) {
      note(
          plan.refresh() || plan.overwrite() ? warnings : remarks,
          day.date,
          "kept as built: " + whyKept);
    }
  }

  private void refuseOtherColumns(List<BuildReport.Column> columns) throws IOException {
    // With no day to write and no new option, they are held against each other: a release may have
    // redone only some.
    boolean retyped =
        finished.values().stream()
            .map(day -> day.manifest().given())
            .anyMatch(
                old ->
                    IntStream.range(0, Math.min(old.inputs(), plan.inputs()))
                        .anyMatch(
                            input ->
                                !old.table(input)
                                        .spec()
                                        .types()
                                        .equals(plan.table(input).spec().types())
                                    || !old.table(input)
                                        .spec()
                                        .drop()
                                        .equals(plan.table(input).spec().drop())));
    List<BuildReport.Column> shared =
        retyped || found.days().containsValue(BuildReport.Outcome.WRITTEN) || finished.isEmpty()
            ? columns
            : DayColumns.of(requireNonNull(finished.get(finished.firstKey())));
    for (Map.Entry<String, BuildRun> day : finished.entrySet()) {
      if (found.days().get(day.getKey()) != BuildReport.Outcome.WRITTEN) {
        DayColumns.refuseOthers(day.getKey(), day.getValue(), shared);
      }
    }
  }

  private static void note(Map<String, List<String>> datesByText, String date, String text) {
    datesByText.computeIfAbsent(text, any -> new ArrayList<>()).add(date);
  }

  private static String sentence(List<String> dates, String text) {
    return (dates.size() == 1
            ? dates.get(0) + " is "
            : dates.size()
                + " days from "
                + dates.get(0)
                + " to "
                + dates.get(dates.size() - 1)
                + " are ")
        + text
        + ".";
  }
}
