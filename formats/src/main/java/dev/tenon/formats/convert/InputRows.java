package dev.tenon.formats.convert;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;

/**
 * The rows that one input gives to some records of an output. The input's format decides whether
 * they are taken as bytes or as columns. Records are best asked for in their order.
 */
public abstract class InputRows {
  /** By record, a number that is negative if it has no row of this input. */
  public final int[] present;

  protected InputRows(int[] present) {
    this.present = present;
  }

  /**
   * Returns the end of the records from one on whose rows may be copied at once. It is past that
   * one.
   */
  public abstract int endAt(int from);

  /** Returns the bytes of a row of a {@link RecordFormat}, until the next call. */
  public abstract Slice row(int record) throws IOException;

  /**
   * Returns the rows of a {@link ColumnFormat} that have these types, with nulls where there is
   * none.
   */
  public abstract Batch columns(List<Column> types, int from, int to) throws IOException;

  /** Each record has its row of a batch, which has columns or else one with the rows' bytes. */
  public static InputRows of(Batch rows, int[] present) {
    return new InputRows(present) {
      private final Slice view = new Slice();

      @Override
      public int endAt(int from) {
        return rows.endAt(from, Batch.BYTES);
      }

      @Override
      public Slice row(int record) {
        return rows.column(0).view(record, view);
      }

      @Override
      public Batch columns(List<Column> types, int from, int to) {
        return rows.slice(from, to);
      }
    };
  }

  public static InputRows of(Batch rows) {
    return of(rows, new int[rows.size]);
  }
}
