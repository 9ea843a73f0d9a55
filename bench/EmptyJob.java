package dev.tenon.bench;

import dev.tenon.api.Json;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import java.util.Collections;

/** As many empty tasks as its spec says. With none, its result is when its plan task started. */
public final class EmptyJob implements JobType {
  @Override
  public String name() {
    return "empty";
  }

  @Override
  public Plan plan(PlanContext context) {
    long started = System.nanoTime();
    int tasks = context.spec().as(Integer.class);
    return tasks > 0 && context.stages().isEmpty()
        ? new Plan.Stage("empty", Collections.nCopies(tasks, Plan.Task.of(0)))
        : new Plan.Done(Json.of(started));
  }

  @Override
  public Outcome run(TaskContext context) {
    return Outcome.done(null);
  }
}
