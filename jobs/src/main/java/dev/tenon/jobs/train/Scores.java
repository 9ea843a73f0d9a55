package dev.tenon.jobs.train;

import dev.tenon.api.train.TrainReport;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The weighted loss and AUC of scored rows, in a form that tasks can add up. Scores closer than
 * 0.002 in log-odds may count as ties.
 */
final class Scores {
  private static final int BINS = 16_384;
  private static final double RANGE = 16;

  /** The negatives' weight in each bin, beside the positives'. */
  private final double[] weights = new double[2 * BINS];

  private double loss;
  private long rows;

  void add(double margin, boolean positive, double weight) {
    int bin = (int) Math.max(0, Math.min(BINS - 1, (margin + RANGE) / (2 * RANGE) * BINS));
    weights[2 * bin + (positive ? 1 : 0)] += weight;
    loss += weight * Logistic.loss(margin, positive);
    rows++;
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(rows);
    out.writeDouble(loss);
    for (int at = 0; at < weights.length; at++) {
      if (weights[at] != 0) {
        out.writeShort(at);
        out.writeDouble(weights[at]);
      }
    }
    out.writeShort(-1);
  }

  /** Adds what {@link #write} wrote. */
  void add(ByteBuffer in) {
    rows += in.getLong();
    loss += in.getDouble();
    for (int at = in.getShort(); at >= 0; at = in.getShort()) {
      weights[at] += in.getDouble();
    }
  }

  double weight() {
    return Arrays.stream(weights).sum();
  }

  /** Null with no rows. */
  TrainReport.@Nullable Quality quality() {
    double negatives = 0;
    double positives = 0;
    double ordered = 0;
    for (int bin = 0; bin < BINS; bin++) {
      ordered += weights[2 * bin + 1] * (negatives + weights[2 * bin] / 2);
      negatives += weights[2 * bin];
      positives += weights[2 * bin + 1];
    }
    return negatives + positives == 0
        ? null
        : new TrainReport.Quality(
            rows,
            loss / (negatives + positives),
            negatives * positives == 0 ? null : ordered / negatives / positives);
  }
}
