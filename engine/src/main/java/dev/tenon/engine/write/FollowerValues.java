package dev.tenon.engine.write;

import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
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
  private final int size;

  /** No row has more bytes than this. */
  private final long largestRow;

  private FollowerValues(Builder all) {
    columns = all.columnar && all.size > 0 ? all.columns.finish() : null;
    placed = all.placed;
    held = (Texts) all.texts.finish().store;
    size = all.size;
    largestRow = all.largestRow;
  }

  static final class Builder {
    private final boolean columnar;
    private final BatchBuilder columns;
    private final TextsBuilder texts = new TextsBuilder();
    private long[] placed;
    private int size;
    private long largestRow;

    /** It makes room for so many rows, and grows if more come. */
    Builder(int rows, boolean columnar) {
      this.columnar = columnar;
      columns = BatchBuilder.ofTable(rows);
      placed = new long[columnar ? 0 : WIDTH * rows];
    }

    /** The batch is one of a {@link FollowerPart}, without its keys. */
    void add(Batch batch) {
      if (columnar) {
        columns.add(batch);
        largestRow = Math.max(largestRow, batch.largestRow());
      } else {
        if (placed.length < WIDTH * (size + batch.size)) {
          placed = Arrays.copyOf(placed, WIDTH * (size + Math.max(batch.size, size / 2)));
        }
        place(batch.column(0).longs(), batch.column(1).longs(), batch.column(2).longs());
        if (batch.columns.size() > WIDTH) {
          hold(batch.column(WIDTH));
        }
      }
      size += batch.size;
    }

    private void place(long[] stamps, long[] places, long[] extents) {
      int largest = 0;
      for (int row = 0, at = size * WIDTH; row < stamps.length; row++, at += WIDTH) {
        placed[at] = stamps[row];
        placed[at + 1] = places[row];
        placed[at + 2] = extents[row];
        largest = Math.max(largest, RowExtent.length(extents[row]));
      }
      largestRow = Math.max(largestRow, largest);
    }

    /** Moves the rows that came along into the texts. */
    private void hold(Vector rows) {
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

    FollowerValues finish() {
      return new FollowerValues(this);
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
      fetch(rows, stamps, places, extents);
    }
    return new StoredRows(rows, places, extents, held, store);
  }

  private void fetch(int[] rows, long[] stamps, long[] places, long[] extents) {
    int[] firsts = new int[rows.length];
    for (int at = 0; at < rows.length; at++) {
      firsts[at] = Math.max(rows[at], 0) * WIDTH;
    }
    // A row's numbers may lie in two cache lines, so the first and the last are fetched first.
    long[] own = gather(firsts, 0, new long[rows.length]);
    gather(firsts, 2, extents);
    gather(firsts, 1, places);
    for (int at = 0; at < rows.length; at++) {
      int isNone = rows[at] >> 31;
      stamps[at] = (own[at] & ~isNone) | (stamps[at] & isNone);
      places[at] &= ~isNone;
      extents[at] &= ~isNone;
    }
  }

  /**
   * The fewer instructions this loop has, the more cache misses the processor waits for at once.
   */
  private long[] gather(int[] firsts, int field, long[] into) {
    long[] all = placed;
    for (int at = 0; at < firsts.length; at++) {
      into[at] = all[firsts[at] + field];
    }
    return into;
  }

  /** Returns the size of the rows of these numbers, of which a negative one is none. */
  long bytes(int[] rows) {
    int[] found = Arrays.stream(rows).filter(row -> row >= 0).toArray();
    return columns != null
        ? columns.only(1, columns.columns.size()).pick(found).bytes(0, found.length)
        : Arrays.stream(found).mapToLong(row -> RowExtent.length(placed[row * WIDTH + 2])).sum();
  }
}
