package dev.tenon.formats.batch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Some rows as columns. It never changes. */
public final class Batch {
  /** Readers make batches of about so many rows, unless those would be too large. */
  public static final int ROWS = 8192;

  /** Readers and writers keep a batch to about so many bytes. */
  public static final int BYTES = 8 << 20;

  public final List<Vector> columns;
  public final int size;

  /** The sizes of all rows before each. Threads that race here find the same values. */
  private volatile long @Nullable [] ends;

  public Batch(List<Vector> columns, int size) {
    this.columns = columns;
    this.size = size;
  }

  /** There is at least one column. */
  public static Batch of(Vector... columns) {
    return new Batch(List.of(columns), columns[0].size);
  }

  public Vector column(int number) {
    return columns.get(number);
  }

  /** As {@link Vector#pick}. */
  public Batch pick(int[] rows) {
    List<Vector> picked = new ArrayList<>(columns.size());
    for (Vector column : columns) {
      picked.add(column.pick(rows));
    }
    return new Batch(picked, rows.length);
  }

  public Batch slice(int from, int to) {
    return to - from == size ? this : pick(Vector.range(from, to));
  }

  /** Returns the same rows, which then hold on to no values of other rows but dictionaries. */
  public Batch compact() {
    List<Vector> own = new ArrayList<>(columns.size());
    for (Vector column : columns) {
      own.add(column.compact());
    }
    return own.equals(columns) ? this : new Batch(own, size);
  }

  /** Returns the columns from one number up to another. */
  public Batch only(int from, int to) {
    return new Batch(columns.subList(from, to), size);
  }

  /** Returns these columns and then those of a batch with as many rows. */
  public Batch beside(Batch other) {
    List<Vector> all = new ArrayList<>(columns);
    all.addAll(other.columns);
    return new Batch(all, size);
  }

  /** Returns the rows of at least one batch, all with the same types, one after another. */
  public static Batch concat(List<Batch> parts) {
    List<Vector> all = new ArrayList<>();
    for (int number = 0; number < parts.get(0).columns.size(); number++) {
      List<Vector> own = new ArrayList<>(parts.size());
      for (Batch part : parts) {
        own.add(part.column(number));
      }
      all.add(Vector.concat(own));
    }
    return new Batch(all, parts.stream().mapToInt(part -> part.size).sum());
  }

  /** No row is larger than this, which is much cheaper to know than the rows' sizes. */
  public long largestRow() {
    long sum = 0;
    for (Vector column : columns) {
      sum += column.store.largest();
    }
    return sum;
  }

  /**
   * Returns the size of the rows from one up to another. It follows from their values alone, so
   * pages and blocks that are cut by it do not depend on batches. Each value counts one byte, and
   * then eight for a number, or four and its content for a text or a list.
   */
  public long bytes(int from, int to) {
    long[] before = ends();
    return before[to] - before[from];
  }

  /** Returns the first row that has more than so many bytes, or -1. */
  public int firstRowOver(long limit) {
    for (int row = 0, rows = largestRow() > limit ? size : 0; row < rows; row++) {
      if (bytes(row, row + 1) > limit) {
        return row;
      }
    }
    return -1;
  }

  /** Returns the end of the rows from one on whose size first reaches a limit, or of all. */
  public int endAt(int from, long limit) {
    if (bytes(from, size) <= limit) {
      return size;
    }
    int found = Arrays.binarySearch(ends(), from + 1, size + 1, ends()[from] + limit);
    return found >= 0 ? found : -found - 1;
  }

  /** Cuts the rows into compact batches of about so many bytes at most, one at a time. */
  public void inPieces(long bytes, IOConsumer<Batch> taker) throws IOException {
    for (int from = 0, to; from < size; from = to) {
      to = largestRow() * size <= bytes ? size : endAt(from, bytes);
      taker.accept(slice(from, to).compact());
    }
  }

  private long[] ends() {
    long[] sizes = ends;
    if (sizes == null) {
      sizes = new long[size + 1];
      long common = 0;
      for (Vector column : columns) {
        if (column.store instanceof Numbers && column.picks == null) {
          common += Numbers.BYTES;
        } else {
          addSizes(column, sizes);
        }
      }
      for (int row = 0; row < size; row++) {
        sizes[row + 1] += sizes[row] + common;
      }
      ends = sizes;
    }
    return sizes;
  }

  private static void addSizes(Vector column, long[] sizes) {
    if (column.store instanceof Texts texts) {
      for (int row = 0; row < column.size; row++) {
        int entry = column.entry(row);
        sizes[row + 1] += entry < 0 ? 1 : texts.bytes(entry);
      }
    } else if (column.store instanceof Nested nested) {
      for (int row = 0; row < column.size; row++) {
        int entry = column.entry(row);
        sizes[row + 1] += entry < 0 ? 1 : nested.bytes(entry);
      }
    } else {
      for (int row = 0; row < column.size; row++) {
        sizes[row + 1] += Numbers.BYTES + (column.entry(row) >> 31) * (long) Long.BYTES;
      }
    }
  }
}
