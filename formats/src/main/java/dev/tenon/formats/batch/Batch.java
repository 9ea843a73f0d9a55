package dev.tenon.formats.batch;

import static java.util.Objects.requireNonNull;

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

  /** A cell takes about this much while its column is built or gathered, even if it is null. */
  private static final int CELL_BYTES = 16;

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

  /**
   * Returns how many rows of this width a batch should have at most, however few values they have.
   */
  public static int mostRows(int columns) {
    return Math.max(1, BYTES / CELL_BYTES / (1 + columns));
  }

  public Vector column(int number) {
    return columns.get(number);
  }

  /** As {@link Vector#pick}. */
  public Batch pick(int[] rows) {
    List<Vector> picked = new ArrayList<>(columns.size());
    for (int at = 0; at < columns.size(); at++) {
      picked.add(
          sharesPicks(at)
              ? new Vector(column(at).store, picked.get(at - 1).picks)
              : column(at).pick(rows));
    }
    return new Batch(picked, rows.length);
  }

  /** Neighbours that come from one table have the same picks, so those are worked on once. */
  private boolean sharesPicks(int number) {
    return number > 0 && column(number).picks == column(number - 1).picks;
  }

  public Batch slice(int from, int to) {
    if (to - from == size) {
      return this;
    }
    List<Vector> sliced = new ArrayList<>(columns.size());
    for (int at = 0; at < columns.size(); at++) {
      sliced.add(
          sharesPicks(at)
              ? new Vector(column(at).store, sliced.get(at - 1).picks)
              : column(at).slice(from, to));
    }
    return new Batch(sliced, to - from);
  }

  /** Returns the same rows, which then hold on to no values of other rows but dictionaries. */
  public Batch compact() {
    List<Vector> own = new ArrayList<>(columns.size());
    Vector.Gathering last = null;
    for (Vector column : columns) {
      if (column.isCompact()) {
        own.add(column);
      } else {
        last =
            last != null && last.picks == column.picks
                ? last
                : new Vector.Gathering(requireNonNull(column.picks));
        own.add(last.from(column.store));
      }
    }
    return last == null ? this : new Batch(own, size);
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
    long sum = 0;
    for (int at = 0; at < columns.size(); at++) {
      sum += columns.get(at).bytes(from, to);
    }
    return sum;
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
    if (largestRow() * (size - from) <= limit || ends()[size] - ends()[from] <= limit) {
      return size;
    }
    int found = Arrays.binarySearch(ends(), from + 1, size + 1, ends()[from] + limit);
    return found >= 0 ? found : -found - 1;
  }

  /** Cuts the rows into compact batches of about so many bytes at most, one at a time. */
  public void inPieces(long bytes, IOConsumer<Batch> taker) throws IOException {
    for (int from = 0, to; from < size; from = to) {
      to = endAt(from, bytes);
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
        sizes[row + 1] += entry < 0 ? 1 : texts.bytes(entry, entry + 1);
      }
    } else if (column.store instanceof Nested nested) {
      for (int row = 0; row < column.size; row++) {
        int entry = column.entry(row);
        sizes[row + 1] += entry < 0 ? 1 : nested.bytes(entry, entry + 1);
      }
    } else {
      for (int row = 0; row < column.size; row++) {
        sizes[row + 1] += Numbers.BYTES + (column.entry(row) >> 31) * (long) Long.BYTES;
      }
    }
  }
}
