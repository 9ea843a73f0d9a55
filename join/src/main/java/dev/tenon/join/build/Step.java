package dev.tenon.join.build;

import dev.tenon.api.join.InputSpec;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.TimeSpan;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code add}. Spans are in microseconds.
 *
 * @param name what the report calls it
 * @param leaderKey the columns of the leader, or of earlier steps, that its key is held against
 * @param keyAs with {@code leaderKeyAs}, how each side's key is rewritten
 * @param span {@code max-age}, a label's window, or the longest of a history's
 * @param addsNone whether it takes none of its input's columns
 * @param whole whether {@code observed: all} has said that the input lacks nothing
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
    long delay,
    long span,
    boolean strict,
    TimeSpan observed,
    boolean whole,
    String mark,
    @Nullable String count,
    List<Measure> measures) {
  public static final long ANY_AGE = Long.MAX_VALUE;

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
    Table with(String option, @Nullable Object value) {
      return new Table(field, path, spec.with(option, value), time, skipInvalid);
    }
  }

  /** One column of a history. It has no source where it counts rows. */
  public record Measure(String name, Statistic statistic, @Nullable String source, long window) {}

  public enum Statistic {
    COUNT,
    SUM,
    MIN,
    MAX,
    MEAN,
    LAST
  }

  /** With {@link #last}, the times of the rows that a leader row with this time may get. */
  public long first(long time) {
    return switch (kind) {
      case LOOKUP -> Long.MIN_VALUE;
      case LATEST -> span == ANY_AGE ? Long.MIN_VALUE : time - span;
      case HISTORY -> time - delay - span;
      case LABEL -> time;
    };
  }

  public long last(long time) {
    return switch (kind) {
      case LOOKUP -> Long.MAX_VALUE;
      case LATEST -> time - delay - (strict ? 1 : 0);
      case HISTORY -> time - delay - 1;
      case LABEL -> time + span;
    };
  }

  /** The same for all leader rows within a span. */
  TimeSpan reach(TimeSpan leaders) {
    return new TimeSpan(
        leaders.from() == Long.MIN_VALUE ? Long.MIN_VALUE : first(leaders.from()),
        leaders.to() == Long.MAX_VALUE ? Long.MAX_VALUE : last(leaders.to()));
  }

  Step with(Table input, TimeSpan known, boolean all) {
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
        delay,
        span,
        strict,
        known,
        all,
        mark,
        count,
        measures);
  }

  public boolean isLabel() {
    return kind == Kind.LABEL;
  }
}
