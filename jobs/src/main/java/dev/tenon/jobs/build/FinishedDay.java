package dev.tenon.jobs.build;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.join.build.BuildPlan;
import dev.tenon.join.build.Step;
import dev.tenon.join.build.Wiring;
import dev.tenon.records.input.ExcludedKeys;
import dev.tenon.records.storage.InputFile;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * A day that the folder holds, beside what its inputs hold now. The plan is the job's, within that
 * day.
 */
record FinishedDay(String date, BuildRun run, DayRecord record, BuildPlan plan, Calendar now) {
  /** Whether its columns mean something else than the job's would. */
  boolean hasOtherMeaning() {
    return !run.manifest().given().recipe().meansTheSame(plan.recipe())
        || !run.manifest().inputs().wiring().equals(now.inputs().wiring());
  }

  /**
   * Whether a label's {@code observed} now starts elsewhere in the day, and so censors other rows.
   */
  boolean censorsOtherwise() {
    List<Step> before = run.manifest().given().steps();
    ToLongFunction<Step> start = step -> Math.max(step.observed().from(), plan.bounds().from());
    return IntStream.range(0, before.size())
        .filter(step -> before.get(step).isLabel())
        .anyMatch(
            step ->
                start.applyAsLong(before.get(step)) != start.applyAsLong(plan.steps().get(step)));
  }

  /**
   * Whether an input has lost rows since the day was built, which may have been long after an
   * earlier loss.
   */
  boolean knewMore(int input) {
    return hasOtherMeaning() || now.lost().get(input).to() > record.inputs().get(input).lostUntil();
  }

  private boolean hasChanged(int input) {
    String print = record.inputs().get(input).print();
    return print == null
        ? hasNewList(input)
            || !run.manifest().files(input).equals(now.inputsOf(plan).tables().get(input).files())
        : !print.equals(now.prints().get(input).printOf(LocalDate.parse(date).toEpochDay()));
  }

  private boolean hasNewList(int input) {
    return !record.inputs().get(input).lists().containsAll(now.inputs().lists(input));
  }

  /**
   * A lookup table holds today's values, which are not that day's, so by default only an opt-out
   * from it counts.
   */
  boolean isStale() throws IOException {
    for (int input = 0; input < plan.inputs(); input++) {
      boolean counts =
          plan.table(input).time() != null
              || plan.refresh()
              || (hasNewList(input) && !followsLeader(input));
      if (counts && hasChanged(input)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a step's excluded rows can have reached only leader rows that are excluded too. */
  private boolean followsLeader(int input) throws IOException {
    List<String> key = plan.steps().get(input - 1).key();
    List<Wiring.Part> leaderKey = now.inputs().wiring().keys().get(input - 1);
    for (List<InputFile> list : now.inputs().lists(input)) {
      for (String column : ExcludedKeys.columnsOf(run.storage(), list)) {
        int at = key.indexOf(column);
        if (!now.inputs().lists(0).contains(list)
            || at < 0
            || leaderKey.get(at).step() != Wiring.LEADER
            || !leaderKey.get(at).column().equals(column)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * For a day that is kept: whether it may hold rows that are now excluded. It is refused if those
   * cannot be taken out.
   */
  boolean needsPurge(String whyKept) throws IOException {
    boolean any = false;
    for (int input = 0; input < plan.inputs(); input++) {
      if (hasNewList(input) && hasChanged(input)) {
        any = true;
        if (input > 0 && !followsLeader(input)) {
          throw cannotPurge(
              date,
              "it is kept since "
                  + whyKept
                  + ", and "
                  + plan.name(input)
                  + " may have given their values to other rows");
        }
      }
    }
    return any;
  }

  static TenonException cannotPurge(String date, String reason) {
    return badInput(
        "The day %s cannot lose the keys that exclude-keys has come to list: %s. Drop the day with"
            + " 'tenon delete'.",
        date, reason);
  }
}
