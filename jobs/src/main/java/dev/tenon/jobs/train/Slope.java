package dev.tenon.jobs.train;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.hipparchus.linear.Array2DRowRealMatrix;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.CholeskyDecomposition;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;

/**
 * The gradient and curvature of the training loss at one model, in a form that tasks add up. The
 * curvature is whole among a few places, so that collinear features show, and a diagonal elsewhere.
 */
final class Slope {
  private static final int MOST_DENSE = 200;

  /** Keeps the curvature positive where features are exactly collinear, or never occur. */
  private static final double RIDGE = 1e-10;

  /**
   * A row with n entries costs n squared, so long rows are sampled; but this many are kept for each
   * dense place.
   */
  private static final int SAMPLED_ROWS_PER_PLACE = 50;

  private static final int SHORT_ROW = 12;

  final double[] gradient;
  private final double[] diagonal;

  /** The dense places: the intercept, the numbers, and then whatever fits. */
  private final int[] dense;

  /** Its lower triangle, row by row. */
  private final double[] block;

  Slope(Model model) {
    List<Integer> numbers = new ArrayList<>(List.of(0));
    int size = 1;
    for (Model.Feature feature : model.features()) {
      if (feature.weights() == null) {
        numbers.add(size);
      }
      size += feature.weights() == null ? 1 : feature.weights().size();
    }
    dense =
        IntStream.concat(numbers.stream().mapToInt(place -> place), IntStream.range(0, size))
            .distinct()
            .limit(MOST_DENSE)
            .toArray();
    gradient = new double[size];
    diagonal = new double[size];
    block = new double[dense.length * (dense.length + 1) / 2];
  }

  private static int cell(int one, int other) {
    int row = Math.max(one, other);
    return row * (row + 1) / 2 + Math.min(one, other);
  }

  void add(Matrix matrix, double[] vector) {
    int[] slots = new int[gradient.length];
    Arrays.fill(slots, -1);
    IntStream.range(0, dense.length).forEach(slot -> slots[dense[slot]] = slot);
    int[] rows = matrix.trainingRows();
    int stride =
        Math.max(
            1,
            Math.min(
                matrix.starts[matrix.rows] / Math.max(1, matrix.rows) / SHORT_ROW,
                rows.length / (SAMPLED_ROWS_PER_PLACE * dense.length)));
    for (int count = 0; count < rows.length; count++) {
      int row = rows[count];
      double probability = Logistic.probability(matrix.offsets[row] + matrix.dot(row, vector));
      double bend = matrix.weights[row] * probability * (1 - probability);
      matrix.addTo(
          gradient, row, matrix.weights[row] * (probability - (matrix.positive(row) ? 1 : 0)));
      for (int at = matrix.starts[row]; at < matrix.starts[row + 1]; at++) {
        diagonal[matrix.places[at]] += bend * matrix.values[at] * matrix.values[at];
        int slot = count % stride == 0 ? slots[matrix.places[at]] : -1;
        for (int other = matrix.starts[row]; slot >= 0 && other <= at; other++) {
          int otherSlot = slots[matrix.places[other]];
          if (otherSlot >= 0) {
            // A sparse name can stand twice in a row.
            block[cell(slot, otherSlot)] +=
                (other < at && otherSlot == slot ? 2 : 1)
                    * stride
                    * bend
                    * matrix.values[at]
                    * matrix.values[other];
          }
        }
      }
    }
  }

  private List<double[]> parts() {
    return List.of(gradient, diagonal, block);
  }

  int bytes() {
    return Double.BYTES * (2 * gradient.length + block.length);
  }

  void write(DataOutput out) throws IOException {
    for (double[] part : parts()) {
      for (double value : part) {
        out.writeDouble(value);
      }
    }
  }

  /** Adds what {@link #write} wrote. */
  void add(ByteBuffer in) {
    parts().forEach(part -> Arrays.setAll(part, at -> part[at] + in.getDouble()));
  }

  /** Adds the penalty, which the intercept does not bear, and divides by the rows' weight. */
  void finish(double[] vector, double l2, double weight) {
    for (int place = 1; place < gradient.length; place++) {
      gradient[place] += l2 * vector[place];
      diagonal[place] += l2;
    }
    for (int slot = 1; slot < dense.length; slot++) {
      block[cell(slot, slot)] += l2;
    }
    parts().forEach(part -> Arrays.setAll(part, at -> part[at] / weight));
  }

  /** A vector divided by the curvature. Of the gradient, that is Newton's step. */
  RealVector solve(RealVector given) {
    RealMatrix whole = new Array2DRowRealMatrix(dense.length, dense.length);
    for (int row = 0; row < dense.length; row++) {
      for (int column = 0; column < dense.length; column++) {
        whole.setEntry(row, column, block[cell(row, column)]);
      }
      whole.addToEntry(row, row, RIDGE * (whole.getEntry(row, row) + diagonal[dense[row]] + RIDGE));
    }
    RealVector solved =
        new CholeskyDecomposition(whole, 0, 0)
            .getSolver()
            .solve(
                new ArrayRealVector(
                    Arrays.stream(dense).mapToDouble(given::getEntry).toArray(), false));
    double[] all = new double[gradient.length];
    Arrays.setAll(all, place -> given.getEntry(place) / (diagonal[place] + RIDGE * RIDGE));
    IntStream.range(0, dense.length).forEach(slot -> all[dense[slot]] = solved.getEntry(slot));
    return new ArrayRealVector(all, false);
  }
}
