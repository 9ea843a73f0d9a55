package dev.tenon.cli;

import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A user's job type: each task counts itself and then waits for a file, so that a test decides when
 * it ends.
 */
public final class OwnJobType implements JobType {
  @Override
  public String name() {
    return "own";
  }

  @Override
  public Plan plan(PlanContext context) {
    return context.stages().isEmpty()
        ? new Plan.Stage("wait", List.of(Plan.Task.of(0)))
        : new Plan.Done(context.results().get(0));
  }

  @Override
  public Outcome run(TaskContext context) throws InterruptedException {
    context.state().ofJob(context.job()).counter("started").add(1);
    while (!Files.exists(Path.of(context.spec().as(String.class)))) {
      Thread.sleep(20);
    }
    return Outcome.done("opened");
  }
}
