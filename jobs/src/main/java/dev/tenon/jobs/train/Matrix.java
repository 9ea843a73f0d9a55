package dev.tenon.jobs.train;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Rows as sparse vectors, encoded once and read in every round. Row r's entries lie from {@code
 * starts[r]} to {@code starts[r + 1]}.
 */
final class Matrix {
  private static final int POSITIVE = 1;
  private static final int HELD_OUT = 2;

  int rows;
  int[] starts = new int[17];
  double[] weights = new double[16];
  double[] offsets = new double[16];
  int[] places = new int[16];
  double[] values = new double[16];
  private byte[] flags = new byte[16];
  private int entries;

  /** Adds to the row that {@link #endRow} will end. */
  void add(int place, double value) {
    if (entries == places.length) {
      places = Arrays.copyOf(places, entries * 2);
      values = Arrays.copyOf(values, entries * 2);
    }
    places[entries] = place;
    values[entries] = value;
    entries += value == 0 ? 0 : 1;
  }

  void endRow(boolean positive, boolean heldOut, double weight, double offset) {
    if (rows == flags.length) {
      starts = Arrays.copyOf(starts, rows * 2 + 1);
      weights = Arrays.copyOf(weights, rows * 2);
      offsets = Arrays.copyOf(offsets, rows * 2);
      flags = Arrays.copyOf(flags, rows * 2);
    }
    flags[rows] = (byte) ((positive ? POSITIVE : 0) | (heldOut ? HELD_OUT : 0));
    weights[rows] = weight;
    offsets[rows] = offset;
    starts[++rows] = entries;
  }

  boolean positive(int row) {
    return (flags[row] & POSITIVE) != 0;
  }

  boolean heldOut(int row) {
    return (flags[row] & HELD_OUT) != 0;
  }

  int[] trainingRows() {
    return IntStream.range(0, rows).filter(row -> !heldOut(row)).toArray();
  }

  double dot(int row, double[] vector) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) {
      sum += vector[places[at]] * values[at];
    }
    return sum;
  }

  /** Adds a multiple of a row to a vector. */
  void addTo(double[] vector, int row, double times) {
    for (int at = starts[row]; at < starts[row + 1]; at++) {
      vector[places[at]] += times * values[at];
    }
  }

  void score(double[] vector, Scores training, Scores holdout) {
    for (int row = 0; row < rows; row++) {
      (heldOut(row) ? holdout : training)
          .add(offsets[row] + dot(row, vector), positive(row), weights[row]);
    }
  }

  byte[] toBytes() {
    ByteBuffer out =
        ByteBuffer.allocate(Math.toIntExact(12 + 21L * rows + 12L * entries))
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(rows)
            .putInt(entries)
            .put(flags, 0, rows);
    out.asIntBuffer().put(starts, 0, rows + 1).put(places, 0, entries);
    out.position(out.position() + Integer.BYTES * (rows + 1 + entries))
        .asDoubleBuffer()
        .put(weights, 0, rows)
        .put(offsets, 0, rows)
        .put(values, 0, entries);
    return out.array();
  }

  static Matrix of(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    Matrix read = new Matrix();
    read.rows = in.getInt();
    read.entries = in.getInt();
    read.flags = new byte[read.rows];
    read.starts = new int[read.rows + 1];
    read.places = new int[read.entries];
    read.weights = new double[read.rows];
    read.offsets = new double[read.rows];
    read.values = new double[read.entries];
    in.get(read.flags).asIntBuffer().get(read.starts).get(read.places);
    in.position(in.position() + Integer.BYTES * (read.rows + 1 + read.entries))
        .asDoubleBuffer()
        .get(read.weights)
        .get(read.offsets)
        .get(read.values);
    return read;
  }
}
