package dev.tenon.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.Format;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.tensorflow.proto.Features;

/**
 * Turns a side's row into its part of an output record: CSV cells, each followed by a comma, or the
 * entries of a {@code Features} message.
 */
public final class Projection {
  private static final byte[] NO_PREFIX = {};

  private final Shape shape;
  private final Format target;

  /** What goes before each column's name, or null to leave the column out. */
  private final List<byte @Nullable []> prefixes = new ArrayList<>();

  private final List<String> names = new ArrayList<>();
  private final BytesTable columnOf = new BytesTable(64, 1024);
  private final Window window = Window.detached();
  private final CsvScanner cells = new CsvScanner(window, ',');
  private final FeatureCursor features = new FeatureCursor();
  private final int lastDropped;

  /**
   * The function gives a column's name in the output, which ends with its own, or null to drop it.
   */
  public Projection(Shape shape, Format target, Function<String, @Nullable String> naming) {
    this.shape = shape;
    this.target = target;
    for (String name : shape.names()) {
      String renamed = naming.apply(name);
      columnOf.add(Bytes.of(name));
      prefixes.add(
          renamed == null
              ? null
              : renamed.substring(0, renamed.length() - name.length()).getBytes(UTF_8));
      if (renamed != null) {
        names.add(renamed);
      }
    }
    lastDropped = prefixes.lastIndexOf(null);
  }

  /** The names in the output. */
  public List<String> names() {
    return names;
  }

  void append(Slice row, Bytes out) throws IOException {
    if (shape.format() == Format.TFRECORD) {
      if (target == Format.TFRECORD) {
        copyFeatures(row, out);
      } else {
        featuresToCells(row, out);
      }
    } else if (target != Format.CSV || !cutCells(row, out)) {
      window.load(row);
      cells.next();
      if (target == Format.CSV) {
        copyCells(out);
      } else {
        cellsToFeatures(out);
      }
    }
  }

  /**
   * Copies a row without its dropped cells, looking no further than the last of those, which is
   * mostly the key in front. False, with nothing written, if a quote lies on the way.
   */
  private boolean cutCells(Slice row, Bytes out) {
    int before = out.length;
    int end = row.offset + row.length;
    int start = row.offset;
    for (int column = 0; column <= lastDropped; column++) {
      int comma = start;
      while (comma < end && row.array[comma] != ',') {
        comma++;
      }
      if (comma > start && row.array[start] == '"') {
        out.length = before;
        return false;
      }
      if (prefixes.get(column) != null) {
        out.put(row.array, start, comma - start).put(',');
      }
      start = comma + 1;
    }
    if (start <= end) {
      out.put(row.array, start, end - start).put(',');
    }
    return true;
  }

  void appendBlank(Bytes out) {
    for (int at = 0; target == Format.CSV && at < names.size(); at++) {
      out.put(',');
    }
  }

  private void copyCells(Bytes out) {
    for (int at = 0; at < prefixes.size(); at++) {
      if (prefixes.get(at) != null) {
        cells.copyCell(at, out);
      }
    }
  }

  private void copyFeatures(Slice row, Bytes out) {
    for (features.reset(row); features.next(); ) {
      int column = columnOf.find(features.name);
      byte[] prefix = column == BytesTable.ABSENT ? NO_PREFIX : prefixes.get(column);
      if (prefix != null) {
        features.copyTo(out, prefix);
      }
    }
  }

  private void featuresToCells(Slice row, Bytes out) throws IOException {
    Map<String, Object> fields = Examples.fields(row);
    for (int at = 0; at < prefixes.size(); at++) {
      if (prefixes.get(at) != null) {
        Csv.putCell(Examples.cell(fields.get(shape.columns().get(at).name())), out);
      }
    }
  }

  private void cellsToFeatures(Bytes out) {
    Features.Builder converted = Features.newBuilder();
    for (int at = 0, kept = 0; at < prefixes.size(); at++) {
      if (prefixes.get(at) != null) {
        converted.putFeature(
            names.get(kept++), Examples.feature(shape.columns().get(at).type(), cells.trimmed(at)));
      }
    }
    out.put(converted.build().toByteArray());
  }
}
