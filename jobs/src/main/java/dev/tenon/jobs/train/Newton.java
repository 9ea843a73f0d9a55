package dev.tenon.jobs.train;

import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.ConjugateGradient;
import org.hipparchus.linear.RealLinearOperator;
import org.hipparchus.linear.RealVector;

/**
 * Minimises the weighted log loss of a few rows plus {@code lambda / 2 * |theta|^2}. Dividing by
 * their number would move nothing.
 */
final class Newton implements RealLinearOperator {
  private static final int MAX_STEPS = 200;

  /** Of the gradient's length over lambda, which bounds the distance to the minimum. */
  private static final double TOLERANCE = 1e-7;

  private final Matrix matrix;
  private final int[] rows;
  private final double lambda;
  private final int size;
  private final double[] curvature;

  Newton(Matrix matrix, int size, double lambda) {
    this.matrix = matrix;
    this.size = size;
    this.lambda = lambda;
    rows = matrix.trainingRows();
    curvature = new double[matrix.rows];
  }

  double[] solve(double[] start) {
    ArrayRealVector theta = new ArrayRealVector(start);
    double value = objective(theta);
    for (int step = 0; step < MAX_STEPS; step++) {
      RealVector gradient = gradient(theta);
      if (gradient.getNorm() < TOLERANCE * lambda) {
        break;
      }
      RealVector direction =
          new ConjugateGradient(Integer.MAX_VALUE, 1e-8, false).solve(this, gradient);
      double length = 1;
      ArrayRealVector next = theta.combine(1, -length, direction);
      double reached = objective(next);
      for (; length > 1e-12 && reached > value; reached = objective(next)) {
        length /= 2;
        next = theta.combine(1, -length, direction);
      }
      theta = next;
      // Rounding has taken over.
      if (reached >= value) {
        break;
      }
      value = reached;
    }
    return theta.getDataRef();
  }

  private double objective(ArrayRealVector theta) {
    double sum = lambda / 2 * theta.dotProduct(theta);
    for (int row : rows) {
      sum +=
          matrix.weights[row]
              * Logistic.loss(
                  matrix.offsets[row] + matrix.dot(row, theta.getDataRef()), matrix.positive(row));
    }
    return sum;
  }

  /** Also sets the point at which {@link #operate} is the Hessian. */
  private RealVector gradient(ArrayRealVector theta) {
    double[] sum = theta.mapMultiply(lambda).toArray();
    for (int row : rows) {
      double probability =
          Logistic.probability(matrix.offsets[row] + matrix.dot(row, theta.getDataRef()));
      curvature[row] = matrix.weights[row] * probability * (1 - probability);
      matrix.addTo(sum, row, matrix.weights[row] * (probability - (matrix.positive(row) ? 1 : 0)));
    }
    return new ArrayRealVector(sum, false);
  }

  @Override
  public RealVector operate(RealVector vector) {
    double[] given = vector.toArray();
    double[] sum = vector.mapMultiply(lambda).toArray();
    for (int row : rows) {
      matrix.addTo(sum, row, curvature[row] * matrix.dot(row, given));
    }
    return new ArrayRealVector(sum, false);
  }

  @Override
  public int getRowDimension() {
    return size;
  }

  @Override
  public int getColumnDimension() {
    return size;
  }
}
