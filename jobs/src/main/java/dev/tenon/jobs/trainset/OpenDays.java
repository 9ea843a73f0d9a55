package dev.tenon.jobs.trainset;

import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.time.Coverage;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.checks.OptionText;
import dev.tenon.jobs.checks.TwoReadings;
import dev.tenon.jobs.checks.WholeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Says which days cannot be written yet, since a log has not reached them or lacks what they need.
 */
final class OpenDays {
  private final BuildPlan plan;
  private final Calendar found;
  private final long now;

  /** By step. */
  private final List<Coverage> logs = new ArrayList<>();

  /** It refuses times whose unit is in doubt, since their days would be too. */
  OpenDays(BuildPlan plan, Calendar found, long now) {
    this.plan = plan;
    this.found = found;
    this.now = now;
    TwoReadings doubts = new TwoReadings();
    for (int input = 0; input < plan.inputs(); input++) {
      Step.Table table = plan.table(input);
      TwoReadings.ofNumbers(found.totals().get(input).sightings(), OptionText.BUILD)
          .ifPresent(text -> doubts.add(plan.places().text(table.field(), text)));
      if (input > 0) {
        logs.add(
            new Coverage(
                days(input),
                plan.steps().get(input - 1).observed(),
                WholeLog.liesByDay(table.path(), found.inputs().tables().get(input).files())));
      }
    }
    doubts.refuseAny();
  }

  private SortedMap<Long, DayRows> days(int input) {
    return found.prints().get(input).dates();
  }

  /** The plan is bounded to the day. It returns null for a day that can be written. */
  @Nullable String why(BuildPlan day) {
    TimeSpan bounds = day.bounds();
    long number = Calendar.dateOf(plan, bounds.from()).toEpochDay();
    List<TimeSpan> rows =
        day.keptTimes(found.totals().get(0).sightings().days().subMap(number, number + 1).values());
    for (int at = 0; at < plan.steps().size(); at++) {
      Step step = plan.steps().get(at);
      long end =
          step.isLabel() && step.observed().isOpenEnded()
              ? Coverage.end(days(at + 1), now)
              : step.observed().span().to();
      if (step.isLabel()
          ? end <= step.window().end(bounds.to())
          : end < step.window().last(bounds.to())) {
        return (step.isLabel() ? "the label window is still open, as " : "")
            + step.name()
            + (end == Long.MIN_VALUE ? " has no rows" : " ends at " + Times.text(end));
      }
      SortedSet<Long> missing =
          step.kind() == Step.Kind.LOOKUP || step.observed().stated()
              ? new TreeSet<>()
              : logs.get(at).missing(step.neededDays().of(rows), step.isLabel(), 0);
      // Retention has its own rules for the days that a log has lost.
      TimeSpan lost = found.lost().get(at + 1).start();
      if (!lost.none()) {
        missing.headSet(Calendar.dateOf(plan, lost.to()).toEpochDay() + 1).clear();
      }
      if (!missing.isEmpty()) {
        return step.name()
            + " has no rows on "
            + Coverage.text(missing)
            + " (if nothing happened then, say so with quiet)";
      }
    }
    // With no label, the leader's last day is taken to be whole only if the user has named its end.
    long newest = Coverage.end(found.totals().get(0).sightings().days(), now);
    boolean growing =
        plan.steps().stream().noneMatch(Step::isLabel)
            && newest < (plan.bounds().to() == Long.MAX_VALUE ? bounds.to() : bounds.from());
    return growing ? "the leader's rows may be still to come" : null;
  }
}
