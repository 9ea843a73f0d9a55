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
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A round of training: each task measures the model and descends from it, and the results are
 * averaged by rows.
 */
record Averaging(TrainSpec spec, Work work) implements Reduction {
  static final String LOSS = "loss";
  static final String AUC = "auc";
  static final String ROWS = "rows";
  static final String HELD_OUT = "holdout.";

  static String matrixOf(int share) {
    return "matrix-" + share;
  }

  @Override
  public Update compute(TaskContext context, RoundState round, Json model, int task)
      throws IOException {
    double[] vector = model.as(Model.class).vector();
    Matrix matrix = Matrix.of(work.scratch().bytes(matrixOf(task)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    Scores training = new Scores();
    Scores holdout = new Scores();
    matrix.score(vector, training, holdout);
    training.write(out);
    holdout.write(out);
    context.progress(0.5, matrix.rows);
    if (round.phase() == RoundState.Phase.CLOSING) {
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
  public Fold fold(PlanContext context, RoundState round, Json given, Iterable<Update> updates) {
    Model model = given.as(Model.class);
    double[] sum = new double[model.vector().length];
    Scores training = new Scores();
    Scores holdout = new Scores();
    long rows = 0;
    for (Update update : updates) {
      ByteBuffer in = ByteBuffer.wrap(update.bytes());
      training.add(in);
      holdout.add(in);
      for (int place = 0; in.hasRemaining(); place++) {
        sum[place] += in.getDouble() * update.rows();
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
    double all = rows;
    return new Fold(
        rows == 0
            ? given
            : Json.of(model.with(Arrays.stream(sum).map(weight -> weight / all).toArray())),
        held != null
            ? held.loss()
            : trained.loss()
                + spec.l2()
                    / 2
                    * Arrays.stream(model.vector()).skip(1).map(weight -> weight * weight).sum()
                    / training.weight(),
        metrics);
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
