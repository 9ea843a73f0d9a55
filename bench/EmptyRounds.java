package dev.tenon.bench;

import dev.tenon.api.Json;
import dev.tenon.api.rounds.Reduction;
import dev.tenon.api.rounds.RoundState;
import dev.tenon.api.rounds.Rounds;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * 200 rounds of four tasks that compute nothing. The result is the milliseconds that a round took.
 */
public final class EmptyRounds implements JobType, Reduction {
  private static final int ROUNDS = 200;

  private final Rounds rounds = new Rounds(this, "unused", 0, ROUNDS - 1, 0, 0);

  @Override
  public String name() {
    return "empty-rounds";
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    if (context.stages().isEmpty()) {
      return rounds.start(context, Json.of(context.now()), 4, 1);
    }
    Optional<Plan> next = rounds.next(context);
    return next.isPresent()
        ? next.get()
        : new Plan.Done(
            Json.of(
                (context.now() - rounds.best(context).as(Long.class))
                    / (double) context.stages().size()));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    return rounds.run(context);
  }

  @Override
  public Update compute(TaskContext context, RoundState round, Json model, int task) {
    return new Update(new byte[0], 0, 0);
  }

  @Override
  public Fold fold(PlanContext context, RoundState round, Json model, Iterable<Update> updates) {
    return new Fold(model, 0, Map.of());
  }
}
