package dev.tenon.engine.keys;

import dev.tenon.engine.index.Keyed;

/**
 * A row's place in the order of time.
 *
 * @param position counts the rows before it in the input, which breaks ties
 */
public record Mark(long micros, int nanos, long position, long origin) implements Comparable<Mark> {
  static Mark of(Keyed rows, int row, long position) {
    return new Mark(rows.times.micros[row], rows.times.nanos(row), position, rows.origins[row]);
  }

  int compareTime(long otherMicros, int otherNanos) {
    return micros != otherMicros
        ? Long.compare(micros, otherMicros)
        : Integer.compare(nanos, otherNanos);
  }

  @Override
  public int compareTo(Mark other) {
    int order = compareTime(other.micros, other.nanos);
    return order != 0 ? order : Long.compare(position, other.position);
  }
}
