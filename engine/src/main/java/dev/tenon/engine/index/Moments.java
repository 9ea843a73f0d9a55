package dev.tenon.engine.index;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The times of some rows. */
public final class Moments {
  public final long[] micros;

  /** What each has beyond its microsecond, or null if none has anything. */
  private final long @Nullable [] nanos;

  public static final int MAX_NANOS = 999;

  /** For rows that have no times. */
  public static final Moments NONE = new Moments(new long[0], null);

  public Moments(long[] micros, long @Nullable [] nanos) {
    this.micros = micros;
    this.nanos = nanos;
  }

  /** Takes back what {@link #toBatch} gave. */
  static Moments of(Batch batch) {
    return new Moments(
        batch.column(0).longs(), batch.column(1).store.size == 0 ? null : batch.column(1).longs());
  }

  Batch toBatch() {
    return Batch.of(
        Vector.of(micros), nanos == null ? KeyVectors.nulls(micros.length) : Vector.of(nanos));
  }

  public int nanos(int row) {
    return nanos == null ? 0 : (int) nanos[row];
  }

  boolean isSorted() {
    int row = 1;
    while (row < micros.length && micros[row - 1] <= micros[row]) {
      row++;
    }
    return nanos == null && row >= micros.length;
  }

  boolean hasNanos() {
    return nanos != null;
  }

  public int compare(int row, long otherMicros, int otherNanos) {
    return micros[row] != otherMicros
        ? Long.compare(micros[row], otherMicros)
        : Integer.compare(nanos(row), otherNanos);
  }

  public int compare(int row, Moments others, int other) {
    return compare(row, others.micros[other], others.nanos(other));
  }

  /** As {@link Vector#pick}, where a null gives the time 0. */
  public Moments pick(int[] rows) {
    return new Moments(
        Vector.of(micros).pick(rows).longs(),
        nanos == null ? null : Vector.of(nanos).pick(rows).longs());
  }

  /** Returns these times and then the others. */
  public Moments plus(Moments others) {
    return of(Batch.concat(List.of(toBatch(), others.toBatch())));
  }

  /** Returns other microseconds with the same nanoseconds. */
  public Moments with(long[] others) {
    return new Moments(others, nanos);
  }
}
