package dev.tenon.engine.plan;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.Dates;
import dev.tenon.api.join.InputSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one input's rows are read.
 *
 * @param keys the key's columns, and then those of each key to try after it
 * @param keyAs the steps for their values, as typed
 * @param stats the columns whose values are counted
 * @param negativeFilter what a row needs to become a negative
 * @param mark the name of the output's mark, if a column of that name would clash with it
 */
public record InputOptions(
    List<List<String>> keys,
    List<String> keyAs,
    Time time,
    InputSpec spec,
    boolean skipInvalid,
    List<String> stats,
    @Nullable Filter negativeFilter,
    @Nullable String mark,
    KeyExclusions exclusions) {
  /** For an input whose lists of keys are compared by its own steps alone. */
  public InputOptions(
      List<List<String>> keys,
      List<String> keyAs,
      Time time,
      InputSpec spec,
      boolean skipInvalid,
      List<String> stats,
      @Nullable Filter negativeFilter,
      @Nullable String mark) {
    this(
        keys,
        keyAs,
        time,
        spec,
        skipInvalid,
        stats,
        negativeFilter,
        mark,
        KeyExclusions.NONE.plus(keys.stream().flatMap(List::stream).toList(), keyAs));
  }

  public static final String USUAL_TIME = "event_time";

  public enum TimeUse {
    IGNORED,
    /** For the names of blocks, where a row has one. */
    OPTIONAL,
    /** The same, but the user has named the column, so the input must have it. */
    NAMED,
    REQUIRED
  }

  /**
   * How an input's times are taken.
   *
   * @param dates null where no option has said
   * @param ownDates whether that option stands on this input, and so holds for its midnights too
   * @param calendar the zone by whose days its rows are counted
   */
  public record Time(
      String column,
      TimeUse use,
      @Nullable Limits limits,
      @Nullable Dates dates,
      boolean ownDates,
      String calendar) {
    public static final Time NONE = new Time(USUAL_TIME, TimeUse.IGNORED, null, null, false, "UTC");

    /** Whether a row with this time takes part in the matching. */
    public boolean uses(long micros) {
      return limits == null || limits.used().contains(micros);
    }
  }

  /**
   * What {@code --from} and {@code --to} mean for an input.
   *
   * @param sought folders and row groups with no such time go unread
   * @param used of the rows that are read, the others are filtered at once
   * @param kept the others take part in the matching, and are filtered after it
   */
  public record Limits(TimeSpan sought, TimeSpan used, TimeSpan kept) {
    public static Limits of(TimeSpan reach) {
      return new Limits(reach, reach, reach);
    }
  }

  public record Filter(String column, String value) {}

  /** For reading the keys of blocks. */
  public static InputOptions keysOnly(List<List<String>> keys, List<String> keyAs, InputSpec spec) {
    return new InputOptions(keys, keyAs, Time.NONE, spec, false, List.of(), null, null);
  }

  public String zone() {
    return requireNonNullElse(spec.zone(), "UTC");
  }

  public List<String> key() {
    return keys.get(0);
  }
}
