package dev.tenon.formats.rows;

import com.fasterxml.jackson.annotation.JsonAlias;
import java.util.Locale;
import java.util.Optional;

/**
 * Something that a reader has met and a user may need to hear of: how often, and where first.
 *
 * @param column empty where it concerns whole rows
 */
public record Note(Kind kind, String column, long count, String file, long row, String value) {
  public enum Kind {
    /** Left out by {@code --where} or {@code --exclude-keys}. */
    FILTERED,
    /** In row groups that no filter could pass. */
    UNREAD,
    /** Outside {@code --from} and {@code --to}, but near enough to take part in the matching. */
    OUTSIDE,
    SHORT_ROW,
    REPEATED_HEADER,
    NULL_KEY,
    /** A value that a step of {@code --key-as} cannot read. */
    UNREADABLE_KEY,

    /** Only the checkpoints of a694828 have these notes on how a time was written. */
    @JsonAlias({"FINE_TIME", "CALENDAR_DIGITS", "EPOCH_DIGITS", "CLOCK_CHANGE"})
    TIME_FORM,
    /** The input has a column with the mark's name. Only the first is noted. */
    OWN_MARK,
    /** And there it is not 1. */
    MARK_NOT_ONE,
    /** A category that a model has no weight for. */
    UNSEEN_CATEGORY,
    /** With those that follow, what not every format can hold. */
    BEYOND_FLOAT,
    BEYOND_DOUBLE,
    /** A whole number that a float would round, or a number beyond its range. */
    RUINED_AS_FLOAT,
    RUINED_AS_DOUBLE,
    /**
     * In a file with semicolons, a number such as 1.234, and one whose point cannot part thousands.
     */
    DOUBTFUL_POINT,
    DECIMAL_POINT,
    BEYOND_INT64,
    NOT_FINITE,
    EMPTY_TEXT,
    NULL_IN_LIST
  }

  public String where() {
    return file + ", row " + row;
  }

  /** For a range, whose rows were numbered from its own start. */
  public Note after(long rowsBefore) {
    return new Note(kind, column, count, file, row + rowsBefore, value);
  }

  /** The warning that any reader of these rows should give, if there is one. */
  public Optional<String> warning() {
    String rows = String.format(Locale.ROOT, "%,d row(s)", count);
    String first = "; the first is " + where() + ".";
    return Optional.ofNullable(
        switch (kind) {
          case SHORT_ROW ->
              rows
                  + " have fewer cells than the header, and the missing last ones are taken as"
                  + " blank"
                  + first;
          case REPEATED_HEADER -> rows + " repeat the header, and are not taken as data" + first;
          case NULL_KEY ->
              rows + " have a null or empty key in '" + column + "', and match nothing" + first;
          case UNREADABLE_KEY ->
              rows
                  + " have a value in '"
                  + column
                  + "' that --key-as cannot read as a phone number or as text, and which counts as"
                  + " null"
                  + first;

          case UNSEEN_CATEGORY ->
              rows
                  + " have a value in '"
                  + column
                  + "' that the model has not seen, such as '"
                  + value
                  + "', which adds nothing to their score"
                  + first;
          default -> null;
        });
  }
}
