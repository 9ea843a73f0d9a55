package dev.tenon.formats.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.formats.rows.Column;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.parquet.hadoop.metadata.FileMetaData;

/** What pandas says of its frame in a footer, as far as Parquet's own schema does not show it. */
final class PandasFrame {
  /** pyarrow and Dask make up these names. */
  private static final Pattern UNNAMED =
      Pattern.compile("__index_level_\\d+__|__null_dask_index__");

  private final JsonNode frame;

  /** An index that counts the rows, and is stored as these numbers alone. */
  record RangeIndex(Column column, long start, long step) {
    long at(long row) {
      return start + step * row;
    }
  }

  PandasFrame(FileMetaData metadata) {
    frame = parse(metadata.getKeyValueMetaData().getOrDefault("pandas", "{}"));
  }

  private static JsonNode parse(String text) {
    try {
      return text == null ? MissingNode.getInstance() : Json.parse(text, JsonNode.class);
    } catch (TenonException e) {
      // The file is whole without it, as it is to every other reader.
      return MissingNode.getInstance();
    }
  }

  /** Such a column only holds the places that rows had before a frame was filtered or sorted. */
  boolean isUnnamedIndex(String column) {
    return UNNAMED.matcher(column).matches()
        && frame
            .path("index_columns")
            .valueStream()
            .anyMatch(index -> index.asText().equals(column));
  }

  /** fastparquet stores a timedelta as a time of day, however long it is. */
  boolean isDuration(String column) {
    return frame
        .path("columns")
        .valueStream()
        .anyMatch(
            one ->
                one.path("field_name").asText(one.path("name").asText()).equals(column)
                    && one.path("numpy_type").asText().startsWith("timedelta64"));
  }

  /**
   * A program that filters or splits a frame may leave the old range behind, which pandas ignores
   * too.
   */
  Optional<RangeIndex> namedRange(long rows) {
    JsonNode index = frame.path("index_columns").path(0);
    long start = index.path("start").asLong();
    long step = index.path("step").asLong();
    boolean holds =
        index.path("kind").asText().equals("range")
            && index.hasNonNull("name")
            && step != 0
            && Math.max(0, -Math.floorDiv(start - index.path("stop").asLong(), step)) == rows;
    return holds
        ? Optional.of(
            new RangeIndex(new Column(index.path("name").asText(), Column.Type.INT64), start, step))
        : Optional.empty();
  }
}
