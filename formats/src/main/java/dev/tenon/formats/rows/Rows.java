package dev.tenon.formats.rows;

import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the rows of one file. What it hands out holds until {@link #next}.
 *
 * <p>Each {@link RecordFormat} says what a row's bytes are. Columns are named by their place in
 * {@link Reading#wanted}.
 */
public interface Rows extends Closeable {
  int MAX_ROW_BYTES = Window.MAX_ROW_BYTES;
  long NO_INTEGER = Long.MIN_VALUE;

  /** Null for a file with no content, which fits any format. */
  @Nullable RowFormat format();

  /** Moves on. Throws where damage hides where the next row starts. */
  boolean next() throws IOException;

  /** Returns the way to read many rows at once, which only a file of columns has. */
  default @Nullable BatchRows batches() {
    return null;
  }

  /**
   * Returns up to so many of the next rows without moving on, if they can be taken together. The
   * run holds until any other call.
   */
  default @Nullable PlainRun peek(int most) throws IOException {
    return null;
  }

  /** Moves past the run that {@link #peek} has just given. There is then no current row. */
  default void skip(PlainRun run) {
    throw new IllegalStateException("These rows have no runs.");
  }

  /** What makes this row unusable, as a phrase, or null. With a flaw it has no values. */
  @Nullable String flaw();

  Path file();

  /** The row's number from 1, as a spreadsheet would count it for CSV. */
  long number();

  /** The file and the place in it, for a message. */
  default String where() {
    return file() + ", row " + number();
  }

  /** Only the rows of a {@link RecordFormat} have bytes. */
  Slice row();

  /** The row as a trainer gets it: without what frames it in a file. */
  default Slice content() {
    return row();
  }

  /** Where the file holds exactly the bytes of {@link #row}, or -1 if it does not. */
  long offset();

  /** About how far the reading has come in the file. */
  default long position() {
    return offset();
  }

  /**
   * A wanted column's value as it is matched: empty for a null, and null for a float or what is
   * nested.
   */
  @Nullable Slice value(int column);

  /** A wanted column's value if it is stored as an integer, else {@link #NO_INTEGER}. */
  default long integer(int column) {
    return NO_INTEGER;
  }

  /** Reads a wanted column into {@code times}, and says whether it held a time. */
  default boolean time(int column, Times times) {
    long integer = integer(column);
    if (integer != NO_INTEGER) {
      return times.read(integer);
    }
    Slice text = value(column);
    return text != null ? times.read(text) : times.read(get(column));
  }

  /** A wanted column as one of the {@link Values}. */
  @Nullable Object get(int column);

  /** Whether this row has a wanted column at all, be it null. */
  boolean has(int column);

  /** The file's columns, or those that this row has. */
  List<String> names();

  /** The columns that the file states; untyped for CSV, and none where each row has its own. */
  default List<Column> schema() {
    return List.of();
  }

  /** Whether the file looks saved in a country whose decimal mark is a comma. */
  default boolean suggestsDecimalComma() {
    return false;
  }

  /** Tells the survey of this row's columns. */
  default void describe(Survey survey) {
    survey.addValues(this);
  }

  /** This row's {@link Values} by column. A CSV's are the texts of its cells, nulls too. */
  Map<String, @Nullable Object> fields();

  /**
   * Returns the bytes of the text that {@link #fields} has for one of the {@link #names}, until the
   * next call. It is null unless every value is the file's own text, as in a CSV that is read with
   * no options for nulls, types or a filter. So rows that change values must not pass it on.
   */
  default @Nullable Slice text(int place) {
    return null;
  }

  /** Of all the rows so far. */
  default List<Note> notes() {
    return List.of();
  }

  /** Returns true only if no row of a run that it has peeked at can tell a survey anything new. */
  default boolean tellsNothingNew(PlainRun run, Survey survey) throws IOException {
    return false;
  }
}
