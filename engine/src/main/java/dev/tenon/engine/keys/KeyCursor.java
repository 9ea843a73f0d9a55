package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads what {@link KeyWriter} wrote, in batches or a row at a time. */
public final class KeyCursor {
  private final BatchCursor batches;
  private final Slice view = new Slice();
  private RowKeys rows = RowKeys.of(RowKeys.nulls(0));

  /** So many rows of the batch in hand have been given. */
  private int given;

  KeyCursor(BatchCursor batches) {
    this.batches = batches;
  }

  /** Says whether a row of a batch is wanted. */
  public interface Test {
    boolean passes(RowKeys rows, int row);
  }

  private boolean fill() throws IOException {
    Keyed next = given < rows.size ? null : batches.next();
    if (next != null) {
      rows = RowKeys.of(next);
      given = 0;
      // A file counts its indices from its own start.
      long base = batches.base();
      for (int row = 0; row < rows.size; row++) {
        rows.indices[row] += base;
      }
    }
    return given < rows.size;
  }

  /** Returns at least one more row, or null at the end. */
  public @Nullable RowKeys nextRows() throws IOException {
    return nextRows(Integer.MAX_VALUE);
  }

  public @Nullable RowKeys nextRows(int most) throws IOException {
    if (!fill()) {
      return null;
    }
    int from = given;
    given += Math.min(most, rows.size - from);
    return rows.slice(from, given);
  }

  /** Gives the keys, times and origins of the rows that have a key and pass a test. */
  public Keyed.Cursor keyed(Test wanted) {
    return () -> {
      RowKeys all = nextRows();
      if (all == null) {
        return null;
      }
      RowKeys some = all.filter(row -> all.keys.entry(row) >= 0 && wanted.passes(all, row));
      return new Keyed(some.keys, some.times, some.origins);
    };
  }

  /** Moves to the next row, which then is the {@link #row} of {@link #rows}. */
  public boolean next() throws IOException {
    boolean found = fill();
    given += found ? 1 : 0;
    return found;
  }

  /** Passes over the rows whose key is null. */
  public boolean nextWithKey() throws IOException {
    boolean found = next();
    while (found && rows.keys.entry(row()) < 0) {
      found = next();
    }
    return found;
  }

  public RowKeys rows() {
    return rows;
  }

  public int row() {
    return given - 1;
  }

  /** It is empty for a null, and holds until the cursor moves. */
  public Slice key() {
    return rows.keys.view(row(), view);
  }

  public long index() {
    return rows.indices[row()];
  }

  public long origin() {
    return rows.origins[row()];
  }

  public long place() {
    return rows.places[row()];
  }

  public long micros() {
    return rows.times.micros[row()];
  }
}
