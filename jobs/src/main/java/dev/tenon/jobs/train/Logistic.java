package dev.tenon.jobs.train;

import org.hipparchus.util.FastMath;

/**
 * The logistic function and its loss, in forms that do not overflow. FastMath is plain Java, so it
 * gives the same bits on every machine.
 */
final class Logistic {
  private Logistic() {}

  static double probability(double margin) {
    return 1 / (1 + FastMath.exp(-margin));
  }

  static double loss(double margin, boolean positive) {
    double against = positive ? -margin : margin;
    return Math.max(against, 0) + FastMath.log1p(FastMath.exp(-Math.abs(against)));
  }
}
