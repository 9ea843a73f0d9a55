package dev.tenon.formats.rows;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A format of files. Each is a {@link RecordFormat} or a {@link ColumnFormat}. */
public interface RowFormat {
  /** The name that users and stored files know it by. */
  Format name();

  /** Whether a file that starts with these bytes, once unpacked, may be of this format. */
  boolean recognises(byte[] head);

  /**
   * True for text under a header that people write: all rows have its columns, cells have no types,
   * and a name's case does not count.
   */
  boolean hasHeader();

  /** Whether all rows of a file have the same columns, which it states. */
  default boolean hasSchema() {
    return hasHeader();
  }

  /** Whether it holds a struct as such, so that its fields can be read again by name. */
  default boolean holdsStructs() {
    return false;
  }

  /**
   * Whether it is stored by columns: it is read at random, packs its own pages, and is what other
   * programs take as a table.
   */
  default boolean isColumnar() {
    return this instanceof ColumnFormat;
  }

  /** Whether {@code --encoding} applies. */
  boolean isText();

  SplittableRows open(Opening opening) throws IOException;

  /** The type of a surveyed column whose values have two types, of which neither is the wider. */
  default Column settle(Column one, Column other) {
    return new Column(one.name(), Column.Type.TEXT);
  }

  /** Why it cannot be given a column of another format, as a phrase, or null. */
  default @Nullable String refusal(Column column) {
    return null;
  }

  /** What it does to a value that a survey has noted in such a column; null if it holds it. */
  @Nullable Loss loss(Note.Kind kind, Column column);

  /** A column of several files, with the order that one more file gives to its categories. */
  default Column withOrdersOf(Column known, Column other) {
    return known;
  }

  /** The column as it is written where rows may lack it. */
  default Column nullable(Column column) {
    return column.withRequired(false);
  }

  /** Whether two files count in different units in a column, which their types do not show. */
  default boolean unitsDiffer(Column one, Column other) {
    return false;
  }

  /** Whether its files can be written so. */
  default boolean packsWith(Compression compression) {
    return compression != Compression.SNAPPY;
  }

  /** A value that a format cannot hold, and whether that ends the job. */
  record Loss(String phrase, boolean refused) {}

  /** The place of a name among others, or -1. An exact spelling goes first. */
  default int find(List<String> names, String name) {
    int exact = names.indexOf(name);
    return exact >= 0 || !hasHeader()
        ? exact
        : IntStream.range(0, names.size())
            .filter(at -> names.get(at).strip().equalsIgnoreCase(name.strip()))
            .findFirst()
            .orElse(-1);
  }

  /** A name as the others spell it, if it is among them. */
  default String spelling(List<String> names, String name) {
    int at = find(names, name);
    return at < 0 ? name : names.get(at);
  }
}
