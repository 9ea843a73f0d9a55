package dev.tenon.records.rows;

import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the rows of one file. What it hands out holds until {@link #next}.
 *
 * <p>A row is a framed TFRecord record, or a CSV row in standard form without its line end. Columns
 * are named by their place in {@link Reading#wanted}.
 */
public interface Rows extends Closeable {
  int MAX_ROW_BYTES = Window.MAX_ROW_BYTES;
  long NO_INTEGER = Long.MIN_VALUE;

  /** Null for a file with no content, which fits any format. */
  @Nullable RowFormat format();

  /** Moves on. Throws where damage hides where the next row starts. */
  boolean next() throws IOException;

  /** What makes this row unusable, as a phrase, or null. With a flaw it has no values. */
  @Nullable String flaw();

  /** The row's number from 1, as a spreadsheet would count it for CSV. */
  long number();

  /** The file and the place in it, for a message. */
  String where();

  Slice row();

  /** The row without what frames it in a file. */
  default Slice content() {
    return row();
  }

  /** Where the file holds exactly the bytes of {@link #row}, or -1 if it does not. */
  long offset();

  /** A wanted column's one value as text: empty if it has none, null if it is a list or a float. */
  @Nullable Slice value(int column);

  /** A wanted column's value if it is stored as an integer, else {@link #NO_INTEGER}. */
  long integer(int column);

  /** A wanted column's value if it is stored as one float. */
  @Nullable Float real(int column);

  /** The CSV columns, or this record's features. */
  List<String> names();

  /** Whether the file looks saved in a country whose decimal mark is a comma. */
  default boolean suggestsDecimalComma() {
    return false;
  }

  /** Tells the survey of this row's columns. */
  void describe(Survey survey);

  /** This row by column: texts for CSV; texts, numbers and lists of them for TFRecord. */
  Map<String, Object> fields();
}
