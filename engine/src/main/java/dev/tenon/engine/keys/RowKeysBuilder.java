package dev.tenon.engine.keys;

import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers single rows of other batches into one. */
final class RowKeysBuilder {
  private static final int WIDTH = 7;
  private static final int MOST_ROOM = 512 << 10;

  private TextsBuilder keys = new TextsBuilder();
  private final Slice view = new Slice();
  private @Nullable TextsBuilder tags;

  /** A row's numbers lie side by side, so that many builders at once touch few cache lines. */
  private long[] numbers = new long[16 * WIDTH];

  private boolean hasNanos;
  private int size;

  /** Adds a row under this index. */
  void add(RowKeys rows, int row, long index) {
    keys.addKey(rows.keys.view(row, view));
    if (rows.tags != null || tags != null) {
      addTags(rows.tags(row, view));
    }
    int at = size++ * WIDTH;
    if (at == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * at);
    }
    numbers[at] = index;
    numbers[at + 1] = rows.places[row];
    numbers[at + 2] = rows.extents[row];
    numbers[at + 3] = rows.stamps[row];
    numbers[at + 4] = rows.origins[row];
    numbers[at + 5] = rows.times.micros[row];
    numbers[at + 6] = rows.times.nanos(row);
    hasNanos |= numbers[at + 6] != 0;
  }

  private void addTags(Slice own) {
    if (tags == null) {
      tags = new TextsBuilder();
      for (int row = 0; row < size; row++) {
        tags.addNull();
      }
    }
    tags.addKey(own);
  }

  int size() {
    return size;
  }

  long bytes() {
    return (long) size * WIDTH * Long.BYTES + keys.bytes() + (tags == null ? 0 : tags.bytes());
  }

  /** Returns the rows so far, and makes room for as many again unless they are large. */
  RowKeys take() {
    boolean small = bytes() <= MOST_ROOM;
    int keyLength = keys.bytes() / Math.max(1, size);
    RowKeys rows =
        new RowKeys(
            keys.finish(),
            tags == null ? null : tags.finish(),
            new Moments(column(5), hasNanos ? column(6) : null),
            column(4),
            RowKeys.numbers(column(0), column(1), column(2), column(3)));
    keys = small && size > 1 ? new TextsBuilder(size + 1, keyLength) : new TextsBuilder();
    tags = null;
    hasNanos = false;
    size = 0;
    return rows;
  }

  private long[] column(int number) {
    long[] values = new long[size];
    for (int row = 0; row < size; row++) {
      values[row] = numbers[row * WIDTH + number];
    }
    return values;
  }
}
