package dev.tenon.join.plan;

import dev.tenon.api.join.Format;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one input's rows are read.
 *
 * @param keys the key's columns, and then those of each key to try after it
 * @param format null to know it by content
 * @param stats the columns whose values are counted
 * @param negativeFilter what a row needs to become a negative
 */
public record InputOptions(
    List<List<String>> keys,
    Time time,
    @Nullable Format format,
    String encoding,
    boolean skipInvalid,
    List<String> stats,
    @Nullable Filter negativeFilter) {
  public static final String USUAL_TIME = "event_time";

  public enum TimeUse {
    IGNORED,
    /** For the names of blocks, where a row has one. */
    OPTIONAL,
    /** The same, but the user has named the column, so a header must have it. */
    NAMED,
    REQUIRED
  }

  /** The format is as {@link dev.tenon.records.rows.Times} takes it. */
  public record Time(String column, TimeUse use, String zone, @Nullable String format) {}

  public record Filter(String column, String value) {}

  /** For reading the keys of blocks. */
  public static InputOptions keysOnly(List<List<String>> keys) {
    return new InputOptions(
        keys,
        new Time(USUAL_TIME, TimeUse.IGNORED, "UTC", null),
        null,
        "UTF-8",
        false,
        List.of(),
        null);
  }

  public List<String> key() {
    return keys.get(0);
  }
}
