package dev.tenon.jobs.trainset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.block.Digest;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a row's key, time and values. Finished days store sums of these, so a row must keep its
 * hash from version to version. One thread uses one instance.
 */
final class RowHash {
  private final MessageDigest sha256 = Digest.sha256();
  private final Bytes text = new Bytes();

  // Most rows have the columns of the one before, so those are sorted once. A head is a name
  // between two NUL bytes.
  private List<String> names = List.of();
  private int[] sorted = {};
  private byte[][] heads = {};

  /** Takes the columns of the current row that the options keep. */
  long of(Slice key, long micros, Rows rows, InputSpec spec) {
    return spec.select().isEmpty() && spec.drop().isEmpty() && rows.text(0) != null
        ? of(key, micros, rows.names(), place -> requireNonNull(rows.text(place)))
        : of(key, micros, Projection.fields(rows, spec));
  }

  long of(Slice key, long micros, Map<String, @Nullable Object> fields) {
    List<@Nullable Object> values = new ArrayList<>(fields.values());
    return of(
        key,
        micros,
        List.copyOf(fields.keySet()),
        place -> Bytes.of(Values.text(values.get(place))));
  }

  /** A null counts as an absent column, since a file that is rewritten may gain columns. */
  private long of(Slice key, long micros, List<String> columns, IntFunction<Slice> cells) {
    if (!columns.equals(names)) {
      sort(columns);
    }
    text.clear().put(key).put(0).putDecimal(micros);
    for (int at = 0; at < sorted.length; at++) {
      Slice cell = cells.apply(sorted[at]);
      if (cell.length > 0) {
        put(heads[at], cell);
      }
    }
    sha256.update(text.array, 0, text.length);
    return ByteBuffer.wrap(sha256.digest()).getLong();
  }

  private void sort(List<String> columns) {
    names = columns;
    sorted =
        IntStream.range(0, columns.size())
            .boxed()
            .sorted(Comparator.comparing(columns::get))
            .mapToInt(place -> place)
            .toArray();
    heads =
        IntStream.of(sorted)
            .mapToObj(place -> ('\0' + columns.get(place) + '\0').getBytes(UTF_8))
            .toArray(byte[][]::new);
  }

  /** A cell's length is that of its Java string, which for ASCII is the number of its bytes. */
  private void put(byte[] head, Slice cell) {
    int signs = 0;
    for (int at = 0; at < cell.length; at++) {
      signs |= cell.array[cell.offset + at];
    }
    if (signs >= 0) {
      text.put(head).putDecimal(cell.length).put(':').put(cell);
    } else {
      String decoded = cell.toString();
      text.put(head).putDecimal(decoded.length()).put(':').put(decoded.getBytes(UTF_8));
    }
  }
}
