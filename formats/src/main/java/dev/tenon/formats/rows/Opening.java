package dev.tenon.formats.rows;

import dev.tenon.api.join.Format;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.bytes.Window;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a format needs to read one file.
 *
 * @param window over its content from the start, unpacked, and as UTF-8 if it is text
 * @param direct whether offsets in the window are offsets in the file
 * @param constants the values of the columns that come from folders, for rows that lack their own
 * @param mayPass false for the bounds of rows of which none can pass the filter
 */
public record Opening(
    FileBytes file,
    Window window,
    boolean direct,
    Reading reading,
    Map<String, @Nullable Object> constants,
    Predicate<Function<String, Bounds>> mayPass) {
  /** The columns that rows in this format are to have; empty for the file's own. */
  public List<Column> columns(Format format) {
    Shape shape = reading.shape();
    return shape == null || shape.format() != format ? List.of() : shape.columns();
  }
}
