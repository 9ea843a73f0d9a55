package dev.tenon.engine.match;

import java.util.Arrays;

/** The times of some rows, by the row's number. Nanoseconds take room only once a row has any. */
public final class RowTimes {
  private long[] micros;
  private short[] nanos = {};

  public RowTimes(int rows) {
    micros = new long[rows];
  }

  /** It makes room for the row. */
  public void set(int row, long time, int more) {
    if (row >= micros.length) {
      micros = Arrays.copyOf(micros, 2 * row + 1);
    }
    micros[row] = time;
    if (more != 0 && row >= nanos.length) {
      nanos = Arrays.copyOf(nanos, micros.length);
    }
    if (row < nanos.length) {
      nanos[row] = (short) more;
    }
  }

  public long micros(int row) {
    return micros[row];
  }

  public int nanos(int row) {
    return row < nanos.length ? nanos[row] : 0;
  }

  /** A row's time against another time. */
  public int compare(int row, long time, int more) {
    return micros[row] != time
        ? Long.compare(micros[row], time)
        : Integer.compare(nanos(row), more);
  }

  int compare(int row, int other) {
    return compare(row, micros[other], nanos(other));
  }
}
