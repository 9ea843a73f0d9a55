package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Block;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.InputFile;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * What a job with {@code --each} does with each day. {@link DayChoice} decides it once, after the
 * survey.
 *
 * @param inputs all files, with the shapes that all days share
 * @param times by input and file
 * @param prints by input, as are {@code totals}, {@code lost} and the checksums of {@code lists}
 * @param leftOut by input, the columns that the finished days do not have
 * @param days of the span, by date
 * @param purged the dates of the finished days that stay, but for the rows of newly excluded keys
 */
record Calendar(
    BuildInputs inputs,
    List<List<TimeSpan>> times,
    List<RowPrints> prints,
    List<ScanSummary> totals,
    List<Retention.Loss> lost,
    List<List<Block.Data>> lists,
    Retention retention,
    Map<Integer, List<String>> leftOut,
    SortedMap<String, BuildReport.Outcome> days,
    List<String> purged,
    List<String> remarks,
    List<String> warnings) {

  static long epochDay(ZoneId zone, long micros) {
    return LocalDate.ofInstant(
            Instant.ofEpochSecond(Math.floorDiv(micros, Times.MICROS_PER_SECOND)), zone)
        .toEpochDay();
  }

  static TimeSpan bounds(BuildPlan plan, String date) {
    ZoneId zone = ZoneId.of(plan.recipe().zone());
    LocalDate day = LocalDate.parse(date);
    return new TimeSpan(
        day.atStartOfDay(zone).toEpochSecond() * Times.MICROS_PER_SECOND,
        day.plusDays(1).atStartOfDay(zone).toEpochSecond() * Times.MICROS_PER_SECOND - 1);
  }

  static LocalDate dateOf(BuildPlan plan, long micros) {
    return LocalDate.ofEpochDay(epochDay(ZoneId.of(plan.recipe().zone()), micros));
  }

  static void refusePartialDays(BuildPlan plan) {
    TimeSpan span = plan.bounds();
    if ((span.from() != Long.MIN_VALUE
            && bounds(plan, dateOf(plan, span.from()).toString()).from() != span.from())
        || (span.to() != Long.MAX_VALUE
            && bounds(plan, dateOf(plan, span.to()).toString()).to() != span.to())) {
      throw badInput(
          "'each' fills whole days, so 'from' and 'to' must be dates, or midnights in the zone %s.",
          plan.recipe().zone());
    }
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

  /** What a day would be built from now. */
  DayRecord recordOf(String date) {
    long day = LocalDate.parse(date).toEpochDay();
    return new DayRecord(
        IntStream.range(0, prints.size())
            .mapToObj(
                input ->
                    new DayRecord.Input(
                        RowPrints.printOf(prints.get(input).cells(), day),
                        RowPrints.printOf(prints.get(input).beforeLists(), day),
                        lost.get(input),
                        lists.get(input)))
            .toList(),
        0);
  }

  /** Whether a day, as its plan bounds it, needs an input's rows of a span. */
  boolean touches(BuildPlan day, int input, TimeSpan span) {
    TimeSpan reach = RowPrints.reach(day, input, inputs.wiring());
    return !span.none() && reach.from() <= span.to() && reach.to() >= span.from();
  }

  /** Whether a step's {@code observed} says that its input's lost start is not needed. */
  boolean acceptsLoss(BuildPlan plan, int input) {
    Step step = input == 0 ? null : plan.steps().get(input - 1);
    return step != null
        && (step.observed().isWhole()
            || step.observed().span().from() > lost.get(input).start().to());
  }

  String lossText(BuildPlan plan, int input) {
    return plan.name(input)
        + " has lost its rows before "
        + Times.text(lost.get(input).start().to() + 1);
  }
}
