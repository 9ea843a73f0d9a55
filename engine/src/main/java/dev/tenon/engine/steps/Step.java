package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Span;
import dev.tenon.api.join.Dates;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.trainset.StepSpec.Credit;
import dev.tenon.engine.plan.Observed;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.NeededDays;
import dev.tenon.engine.time.TimeWindow;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code add}.
 *
 * @param name what the report calls it
 * @param leaderKey the columns of the leader, or of earlier steps, that its key is held against
 * @param keyAs with {@code leaderKeyAs}, how each side's key is rewritten
 * @param window of a lookup, one that holds every time
 * @param addsNone whether it takes none of its input's columns
 * @param credit null where the file names none, as is {@code dates}
 * @param ownDates whether {@code dates} stands on the step, and not at the top of the file
 * @param count the name of a label's count of credited rows, if it has one
 */
public record Step(
    Kind kind,
    String name,
    Table table,
    List<String> key,
    List<String> leaderKey,
    List<String> keyAs,
    List<String> leaderKeyAs,
    String prefix,
    boolean addsNone,
    Rule.Duplicates duplicates,
    TimeWindow window,
    @Nullable Credit credit,
    @Nullable Dates dates,
    boolean ownDates,
    Observed observed,
    String mark,
    @Nullable String count,
    List<Measure> measures) {

  public enum Kind {
    LOOKUP,
    LATEST,
    HISTORY,
    LABEL;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * An input as the build names it.
   *
   * @param field its path in the build
   * @param time null where none is read
   */
  public record Table(
      String field, String path, InputSpec spec, @Nullable String time, boolean skipInvalid) {
    public Table with(String option, @Nullable Object value) {
      return new Table(field, path, spec.with(option, value), time, skipInvalid);
    }
  }

  /** One column of a history. It has no source where it counts rows. */
  public record Measure(String name, Statistic statistic, @Nullable String source, Span window) {}

  public enum Statistic {
    COUNT,
    SUM,
    MIN,
    MAX,
    MEAN,
    LAST
  }

  Step with(Table input, Observed known) {
    return with(input, known, window, credit, dates);
  }

  /** For a {@code latest} that must not take a row of the leader row's own time. */
  public Step strict() {
    return with(
        table,
        observed,
        new TimeWindow(
            window.zone(),
            window.delay(),
            window.before(),
            window.after(),
            window.delaysStart(),
            window.withStart(),
            false),
        credit,
        dates);
  }

  /** Without what only decides which rows there are, and with the defaults spelled out. */
  Step meaning(Table input) {
    return with(
        input,
        Observed.UNSTATED,
        window,
        requireNonNullElse(credit, Credit.LAST),
        requireNonNullElse(dates, Dates.START));
  }

  private Step with(
      Table input,
      Observed known,
      TimeWindow times,
      @Nullable Credit credited,
      @Nullable Dates moment) {
    return new Step(
        kind,
        name,
        input,
        key,
        leaderKey,
        keyAs,
        leaderKeyAs,
        prefix,
        addsNone,
        duplicates,
        times,
        credited,
        moment,
        ownDates && moment == Dates.END,
        known,
        mark,
        count,
        measures);
  }

  /** Whether a leader row of this time needs rows from outside what was observed of the input. */
  public boolean censors(long time) {
    TimeSpan known = observed.span();
    return isLabel()
        ? time < known.from() || (known.to() != Long.MAX_VALUE && window.end(time) > known.to())
        : known.to() != Long.MAX_VALUE && window.last(time) > known.to();
  }

  /** The days of its input that leader rows depend on. */
  public NeededDays neededDays() {
    return new NeededDays(
        window,
        window.zone(),
        isLabel() ? NeededDays.WHOLE_WINDOW : kind == Kind.HISTORY ? NeededDays.HISTORY : 0);
  }

  public boolean isLabel() {
    return kind == Kind.LABEL;
  }
}
