package dev.tenon.formats.convert;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Spans;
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
   * Returns the end of the records from one on whose rows first reach so many bytes, or of all. It
   * is past that one.
   */
  public abstract int endAt(int from, int bytes);

  /**
   * Returns the rows of a {@link RecordFormat} from one record up to another, numbered from 0. They
   * hold until the next call, and a record with no row has no bytes.
   */
  public abstract Spans spans(int from, int to) throws IOException;

  /**
   * Returns the rows of a {@link ColumnFormat} that have these types, with nulls where there is
   * none.
   */
  public abstract Batch columns(List<Column> types, int from, int to) throws IOException;

  /** Each record has its row of a batch, which has columns or else one with the rows' bytes. */
  public static InputRows of(Batch rows, int[] present) {
    return new InputRows(present) {
      @Override
      public int endAt(int from, int bytes) {
        return rows.endAt(from, bytes);
      }

      @Override
      public Spans spans(int from, int to) {
        return Spans.of(rows.column(0), from, to);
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
