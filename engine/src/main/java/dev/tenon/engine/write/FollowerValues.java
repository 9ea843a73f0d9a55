package dev.tenon.engine.write;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** What a {@link FollowerTable} has of its rows beside their keys, in the order of the input. */
final class FollowerValues {
  private static final int WIDTH = 3;

  /** For a file of columns, the stamps and then those. */
  private final @Nullable Batch columns;

  /**
   * For a row format, each row's stamp, place and extent side by side, so that one look at memory
   * finds all.
   */
  private final long[] placed;

  private final Texts held;
  private int size;

  /** No row has more bytes than this. */
  private long largestRow;

  FollowerValues(Keys scanned, boolean columnar, Runnable keepAlive) throws IOException {
    BatchBuilder all = new BatchBuilder((int) scanned.rows());
    TextsBuilder texts = new TextsBuilder();
    placed = new long[columnar ? 0 : WIDTH * (int) scanned.rows()];
    IOSupplier<@Nullable Batch> batches = scanned.columns();
    for (Batch batch; (batch = batches.get()) != null; keepAlive.run()) {
      if (columnar) {
        all.add(batch);
        largestRow = Math.max(largestRow, batch.largestRow());
      } else {
        place(batch.column(0).longs(), batch.column(1).longs(), batch.column(2).longs());
        if (batch.columns.size() > WIDTH) {
          hold(batch.column(WIDTH), texts);
        }
      }
      size += batch.size;
    }
    columns = columnar && size > 0 ? all.finish() : null;
    held = (Texts) texts.finish().store;
  }

  private void place(long[] stamps, long[] places, long[] extents) {
    int largest = 0;
    for (int row = 0, at = size * WIDTH; row < stamps.length; row++, at += WIDTH) {
      placed[at] = stamps[row];
      placed[at + 1] = places[row];
      placed[at + 2] = extents[row];
      largest = Math.max(largest, (int) extents[row]);
    }
    largestRow = Math.max(largestRow, largest);
  }

  /** Moves the rows that came along into the texts. */
  private void hold(Vector rows, TextsBuilder texts) {
    Slice view = new Slice();
    for (int row = 0, at = size * WIDTH; row < rows.size; row++, at += WIDTH) {
      if (rows.entry(row) >= 0) {
        placed[at + 1] = ~texts.size();
        texts.add(rows.view(row, view));
        placed[at + 2] = view.length;
        largestRow = Math.max(largestRow, view.length);
      }
    }
  }

  long largestRow() {
    return largestRow;
  }

  /**
   * Returns the rows of these numbers, of which a negative one is none, and fills in their stamps.
   */
  InputRows take(int[] rows, long[] stamps, RowStore store) {
    if (columns != null) {
      Batch found = columns.pick(rows);
      long[] own = found.column(0).longs();
      for (int at = 0; at < rows.length; at++) {
        stamps[at] = rows[at] < 0 ? stamps[at] : own[at];
      }
      return InputRows.of(found.only(1, found.columns.size()), rows);
    }
    long[] places = new long[rows.length];
    long[] extents = new long[rows.length];
    if (size > 0) {
      fetch(rows, 2, extents);
      fetch(rows, 1, places);
      stamp(rows, stamps);
    }
    return new StoredRows(rows, places, extents, held, store);
  }

  /** With no branch in this loop, the processor waits for many cache misses at once. */
  private void fetch(int[] rows, int field, long[] values) {
    for (int at = 0; at < rows.length; at++) {
      int isNone = rows[at] >> 31;
      values[at] = placed[(rows[at] & ~isNone) * WIDTH + field] & ~isNone;
    }
  }

  private void stamp(int[] rows, long[] stamps) {
    for (int at = 0; at < rows.length; at++) {
      int isNone = rows[at] >> 31;
      stamps[at] = (placed[(rows[at] & ~isNone) * WIDTH] & ~isNone) | (stamps[at] & isNone);
    }
  }

  /** Returns the size of the rows of these numbers, of which a negative one is none. */
  long bytes(int[] rows) {
    int[] found = Arrays.stream(rows).filter(row -> row >= 0).toArray();
    return columns != null
        ? columns.only(1, columns.columns.size()).pick(found).bytes(0, found.length)
        : Arrays.stream(found).mapToLong(row -> RowExtent.length(placed[row * WIDTH + 2])).sum();
  }
}
