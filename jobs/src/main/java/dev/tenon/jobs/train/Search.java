package dev.tenon.jobs.train;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.RealVector;

/**
 * Where the search for the optimum stands: L-BFGS, with the curvature of a {@link Slope} as its
 * first guess. Each round measures one point, so a step that was too long is shortened in the next.
 *
 * @param base the best point so far
 * @param step from there to the point that is to be measured next
 * @param moves the latest steps that were kept, with the changes of the gradient over them
 */
record Search(
    double objective, RealVector base, RealVector gradient, RealVector step, List<Move> moves) {
  private static final int MOST_MOVES = 20;

  /** Fewer moves are kept of a large model. */
  private static final int MOST_NUMBERS = 2_000_000;

  /** In log-odds for one weight. Where the loss is nearly flat, Newton's step is far too long. */
  private static final double LONGEST_STEP = 8;

  record Move(RealVector way, RealVector change) {}

  static Search from(double[] point, double objective, Slope slope) {
    return at(new ArrayRealVector(point), objective, slope, List.of());
  }

  private static Search at(RealVector point, double objective, Slope slope, List<Move> moves) {
    RealVector gradient = new ArrayRealVector(slope.gradient);
    RealVector step = gradient.mapMultiply(-1);
    double[] shares = new double[moves.size()];
    for (int at = moves.size() - 1; at >= 0; at--) {
      Move move = moves.get(at);
      shares[at] = move.way.dotProduct(step) / move.way.dotProduct(move.change);
      step.combineToSelf(1, -shares[at], move.change);
    }
    step = slope.solve(step);
    for (int at = 0; at < moves.size(); at++) {
      Move move = moves.get(at);
      step.combineToSelf(
          1,
          shares[at] - move.change.dotProduct(step) / move.way.dotProduct(move.change),
          move.way);
    }
    return new Search(
        objective,
        point,
        gradient,
        step.mapMultiplyToSelf(Math.min(1, LONGEST_STEP / step.getLInfNorm())),
        moves);
  }

  double[] next() {
    return base.add(step).toArray();
  }

  /** What the objective would lose by the step, if it were a parabola. */
  double expectedGain() {
    return -gradient.dotProduct(step) / 2;
  }

  /** Once the point of {@link #next} has been measured. */
  Search after(double reached, Slope slope) {
    if (reached > objective) {
      // To the lowest point of the parabola through what is known.
      double share = expectedGain() / (reached - objective + 2 * expectedGain());
      return new Search(
          objective, base, gradient, step.mapMultiply(Math.max(0.05, Math.min(0.5, share))), moves);
    }
    Move move = new Move(step, new ArrayRealVector(slope.gradient).subtract(gradient));
    List<Move> all = new ArrayList<>(moves);
    if (move.way.dotProduct(move.change) > 0) {
      all.add(move);
    }
    int kept = Math.max(2, Math.min(MOST_MOVES, MOST_NUMBERS / base.getDimension()));
    return at(
        base.add(step), reached, slope, all.subList(Math.max(0, all.size() - kept), all.size()));
  }

  byte[] toBytes() {
    List<RealVector> vectors =
        Stream.concat(
                Stream.of(base, gradient, step),
                moves.stream().flatMap(move -> Stream.of(move.way, move.change)))
            .toList();
    ByteBuffer bytes =
        ByteBuffer.allocate(Double.BYTES * (1 + vectors.size() * base.getDimension()));
    DoubleBuffer out = bytes.asDoubleBuffer().put(objective);
    vectors.forEach(vector -> out.put(vector.toArray()));
    return bytes.array();
  }

  static Search of(byte[] bytes, int size) {
    DoubleBuffer in = ByteBuffer.wrap(bytes).asDoubleBuffer();
    Supplier<RealVector> next =
        () -> {
          double[] values = new double[size];
          in.get(values);
          return new ArrayRealVector(values, false);
        };
    Search search = new Search(in.get(), next.get(), next.get(), next.get(), new ArrayList<>());
    while (in.hasRemaining()) {
      search.moves.add(new Move(next.get(), next.get()));
    }
    return search;
  }
}
