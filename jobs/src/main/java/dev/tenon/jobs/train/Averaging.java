package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.rounds.Reduction;
import dev.tenon.api.rounds.RoundState;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.train.TrainReport;
import dev.tenon.api.train.TrainSpec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A round of training. Each task measures the model. In the first rounds it also descends from it,
 * and the results are averaged by rows. Once that gains little, a {@link Search} takes over.
 */
record Averaging(TrainSpec spec, Work work) implements Reduction {
  static final String LOSS = "loss";
  static final String AUC = "auc";
  static final String ROWS = "rows";
  static final String HELD_OUT = "holdout.";

  /** The training loss with the penalty. */
  private static final String OBJECTIVE = "objective";

  /** How far that may still lie above its optimum. */
  private static final String GAP = "gap";

  /**
   * A model within this of the optimum has converged, and a round of averaging that gains less is
   * the last.
   */
  private static final double TOLERANCE = 1e-3;

  /** The gain that a search expects is no bound, so it counts this many times. */
  private static final double CAUTION = 1000;

  /** What the loss is taken to bend by along the intercept, which bears no penalty. */
  private static final double LEAST_BEND = 1e-4;

  static String matrixOf(int share) {
    return "matrix-" + share;
  }

  @Override
  public Update compute(TaskContext context, RoundState round, Json model, int task)
      throws IOException {
    Model given = model.as(Model.class);
    double[] vector = given.vector();
    Matrix matrix = Matrix.of(work.scratch().bytes(matrixOf(task)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    Scores training = new Scores();
    Scores holdout = new Scores();
    matrix.score(vector, training, holdout);
    training.write(out);
    holdout.write(out);
    context.progress(0.5, matrix.rows);
    Slope slope = new Slope(given);
    slope.add(matrix, vector);
    if (round.phase() == RoundState.Phase.CLOSING || work.scratch().has(searchOf(round.round()))) {
      slope.write(out);
      return new Update(bytes.toByteArray(), 0, 0);
    }
    Descent descent =
        new Descent(
            matrix, vector.length, (spec.seed() * 1_000_003 + round.round()) * 1_000_003 + task);
    long batches =
        descent.run(
            vector,
            round.batchSize(),
            rate(round),
            spec.l2() * matrix.rows / work.get("rows", Long.class));
    for (double weight : vector) {
      out.writeDouble(weight);
    }
    slope.write(out);
    return new Update(bytes.toByteArray(), descent.rows(), batches);
  }

  /** It rises through the warm-up, and is halved after each round that has made the loss worse. */
  private double rate(RoundState round) {
    List<RoundState.Measured> history = round.history();
    long setbacks =
        IntStream.range(1, history.size())
            .filter(at -> history.get(at).loss() > history.get(at - 1).loss())
            .count();
    return spec.learningRate()
        * Math.min(1, round.round() / (spec.warmUp() + 1.0))
        / Math.sqrt(1 + round.round() / 10.0)
        * Math.scalb(1.0, (int) -Math.min(setbacks, 20));
  }

  @Override
  public Fold fold(PlanContext context, RoundState round, Json given, Iterable<Update> updates)
      throws IOException {
    Model model = given.as(Model.class);
    double[] vector = model.vector();
    double[] sum = new double[vector.length];
    Slope slope = new Slope(model);
    boolean whole = true;
    Scores training = new Scores();
    Scores holdout = new Scores();
    long rows = 0;
    for (Update update : updates) {
      ByteBuffer in = ByteBuffer.wrap(update.bytes());
      training.add(in);
      holdout.add(in);
      boolean descended = in.hasRemaining() && in.remaining() != slope.bytes();
      for (int place = 0; descended && place < sum.length; place++) {
        sum[place] += in.getDouble() * update.rows();
      }
      // An update of version 1 has no slope.
      whole &= in.hasRemaining();
      if (whole) {
        slope.add(in);
      }
      rows += update.rows();
    }
    TrainReport.Quality trained = training.quality();
    TrainReport.Quality held = holdout.quality();
    if (trained == null || trained.auc() == null || (spec.holdout() > 0 && held == null)) {
      throw badInput(
          "%s; change --holdout, or check the weights.",
          held == null && trained != null && trained.auc() != null
              ? "No row is held out"
              : "The rows left for training do not have both labels");
    }
    Map<String, Double> metrics = new TreeMap<>();
    note(metrics, "", trained);
    note(metrics, HELD_OUT, held);
    double objective =
        trained.loss()
            + spec.l2()
                / 2
                * Arrays.stream(vector).skip(1).map(weight -> weight * weight).sum()
                / training.weight();
    metrics.put(OBJECTIVE, objective);
    double all = rows;
    double[] next = rows == 0 ? vector : Arrays.stream(sum).map(weight -> weight / all).toArray();
    if (whole && Double.isFinite(objective)) {
      slope.finish(vector, spec.l2(), training.weight());
      boolean searching = work.scratch().has(searchOf(round.round()));
      Search search =
          searching
              ? Search.of(work.scratch().bytes(searchOf(round.round())), vector.length)
                  .after(objective, slope)
              : Search.from(vector, objective, slope);
      metrics.put(GAP, objective - search.objective() + gap(search, training.weight()));
      if (searching || hasStalled(round, objective)) {
        work.putBytes(searchOf(round.round() + 1), search.toBytes());
        work.storage().delete(work.scratch().path(searchOf(round.round() - 1)));
        next = search.next();
      }
    }
    return new Fold(Json.of(model.with(next)), held != null ? held.loss() : objective, metrics);
  }

  /** The search that a round's model came from, if it did. */
  private static String searchOf(int round) {
    return "search-" + round;
  }

  private boolean hasStalled(RoundState round, double objective) {
    List<RoundState.Measured> history = round.history();
    return round.round() > spec.warmUp() + 1
        && history.get(history.size() - 1).metrics().getOrDefault(OBJECTIVE, Double.MAX_VALUE)
                - objective
            < TOLERANCE;
  }

  /** The penalty bends the objective everywhere, which bounds what a gradient can still gain. */
  private double gap(Search search, double weight) {
    double squared = search.gradient().dotProduct(search.gradient());
    return Math.min(
        spec.l2() > 0 ? squared / (2 * Math.min(spec.l2() / weight, LEAST_BEND)) : Double.MAX_VALUE,
        Math.min(search.objective(), CAUTION * search.expectedGain()));
  }

  /** Says so if the model that is kept has not been shown to be at the optimum. */
  static Optional<String> warning(TrainSpec spec, RoundState state) {
    // Where held-out rows chose an earlier model, it is enough that a later one got there.
    double gap =
        (spec.holdout() > 0
                ? state.history().stream().map(RoundState.Measured::metrics)
                : Stream.of(state.bestMetrics()))
            .mapToDouble(metrics -> metrics.getOrDefault(GAP, 0.0))
            .min()
            .orElse(0);
    if (gap <= TOLERANCE || spec.rounds() == 0) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            Locale.ROOT,
            "Training did not converge: after %d rounds the loss may still lie %.4f above its"
                + " optimum; %s.",
            state.trained(),
            gap,
            spec.holdout() > 0 && state.stale() > 0
                ? "the held-out loss had stopped falling, so raise --l2, or --patience"
                : "raise --rounds or --patience, or lower --least-improvement"));
  }

  private static void note(
      Map<String, Double> metrics, String prefix, TrainReport.@Nullable Quality quality) {
    if (quality != null) {
      metrics.put(prefix + LOSS, quality.loss());
      metrics.put(prefix + ROWS, (double) quality.rows());
      metrics.compute(prefix + AUC, (name, none) -> quality.auc());
    }
  }

  static TrainReport.@Nullable Quality quality(Map<String, Double> metrics, String prefix) {
    Double loss = metrics.get(prefix + LOSS);
    return loss == null
        ? null
        : new TrainReport.Quality(
            metrics.getOrDefault(prefix + ROWS, 0.0).longValue(), loss, metrics.get(prefix + AUC));
  }
}
