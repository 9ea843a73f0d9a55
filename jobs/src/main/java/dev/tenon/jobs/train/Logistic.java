package dev.tenon.jobs.train;

/**
 * The logistic function and its loss, in forms that do not overflow. StrictMath gives the same bits
 * on every machine.
 */
final class Logistic {
  private Logistic() {}

  static double probability(double margin) {
    return 1 / (1 + StrictMath.exp(-margin));
  }

  static double loss(double margin, boolean positive) {
    double against = positive ? -margin : margin;
    return Math.max(against, 0) + StrictMath.log1p(StrictMath.exp(-Math.abs(against)));
  }
}
