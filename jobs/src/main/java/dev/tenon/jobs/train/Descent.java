package dev.tenon.jobs.train;

import org.hipparchus.random.Well512a;
import org.hipparchus.util.MathArrays;

/**
 * One task's mini-batch steps through its training rows. Each weight's step is scaled by how often
 * its feature occurs, so that rare categories learn as fast as common ones.
 */
final class Descent {
  /** The step at a learning rate of 1, where a row has few features. */
  private static final double LARGEST_STEP = 0.5;

  private final Matrix matrix;
  private final int[] order;
  private final double[] occurrences;
  private final double[] squares;
  private double totalWeight;
  private long entries;

  Descent(Matrix matrix, int size, long seed) {
    this.matrix = matrix;
    order = matrix.trainingRows();
    MathArrays.shuffle(order, new Well512a(seed));
    occurrences = new double[size];
    squares = new double[size];
    for (int row = 0; row < matrix.rows; row++) {
      double weight = matrix.heldOut(row) ? 0 : matrix.weights[row];
      totalWeight += weight;
      for (int at = matrix.starts[row];
          weight > 0 && at < matrix.starts[row + 1];
          at++, entries++) {
        occurrences[matrix.places[at]] += weight;
        squares[matrix.places[at]] += weight * matrix.values[at] * matrix.values[at];
      }
    }
  }

  int rows() {
    return totalWeight > 0 ? order.length : 0;
  }

  /**
   * Changes the vector, and returns the number of batches. The penalty is this task's share of the
   * whole; place 0, the intercept, bears none.
   */
  long run(double[] vector, int batchSize, double rate, double penalty) {
    // The loss curves by at most a quarter for each scaled feature of a row, which bounds a stable
    // step.
    double step = rate * Math.min(LARGEST_STEP, 4.0 * order.length / Math.max(1, entries));
    int size = Math.min(batchSize, order.length);
    double[] gradient = new double[vector.length];
    double[] seen = new double[vector.length];
    int[] touched = new int[vector.length];
    long batches = 0;
    for (int first = 0; first < rows(); first += size, batches++) {
      int count = 0;
      for (int next = first; next < Math.min(order.length, first + size); next++) {
        int row = order[next];
        double weight = matrix.weights[row];
        double error =
            weight
                * (Logistic.probability(matrix.offsets[row] + matrix.dot(row, vector))
                    - (matrix.positive(row) ? 1 : 0));
        for (int at = matrix.starts[row]; weight > 0 && at < matrix.starts[row + 1]; at++) {
          int place = matrix.places[at];
          if (seen[place] == 0) {
            touched[count++] = place;
          }
          seen[place] += weight;
          gradient[place] += error * matrix.values[at];
        }
      }
      for (int at = 0; at < count; at++) {
        int place = touched[at];
        // What a batch holds of the feature on average, and no less than one row or than this batch
        // does.
        double mass =
            squares[place]
                / occurrences[place]
                * Math.max(
                    occurrences[place] * size / order.length,
                    seen[place] / 2 + totalWeight / order.length / 2);
        double shrink = place == 0 ? 0 : penalty * seen[place] / occurrences[place];
        vector[place] =
            (vector[place] - step * gradient[place] / mass) / (1 + step * shrink / mass);
        gradient[place] = 0;
        seen[place] = 0;
      }
    }
    return batches;
  }
}
