package dev.tenon.jobs.join.driver;

import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.match.KeyChecks;
import dev.tenon.engine.match.Matching;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Movement;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.LongFunction;

/** One try at a task of a join. It stages its files in a folder of its own, which it removes. */
public final class JoinAttempt implements Closeable {
  public final Run run;
  public final TaskContext context;
  public final JoinPlan plan;
  final Movement movement;

  /** The last step of a partition whose blocks this task has entered in its job's index. */
  long indexedStep;

  private final Path folder;

  public JoinAttempt(Run run, TaskContext context, Movement movement, long indexedStep)
      throws IOException {
    this.run = run;
    this.context = context;
    this.movement = movement;
    this.indexedStep = indexedStep;
    JoinPlan given = Plans.of(context.spec(), run.manifest());
    plan = given.labels() ? given.ending(run.end(null)) : given;
    folder = run.scratch().resolve("attempt-" + UUID.randomUUID());
  }

  public long indexedStep() {
    return indexedStep;
  }

  /** Empties the attempt's folder. */
  public Scratch.Staging newStaging() throws IOException {
    run.storage().deleteTree(folder);
    run.storage().createFolder(folder);
    return staging();
  }

  public Scratch.Staging staging() {
    return new Scratch.Staging(run.storage(), folder);
  }

  /** The output follows the leader's order, so only the follower's rows are wanted at random. */
  public RowStore.Access access(Side side) {
    return new RowStore.Access(side == Side.LEADER, memory(), staging());
  }

  public long memory() {
    return plan.memory() == 0
        ? context.memory()
        : Math.min(context.memory(), plan.memory() / context.slots());
  }

  Matching matching() {
    return matching(plan.rule());
  }

  public Matching matching(Rule rule) {
    return new Matching(rule, memory(), staging(), this::keepAlive);
  }

  /** Holds one side's keys to what the rule demands. The function names a row by its origin. */
  public void check(Keys keys, LongFunction<String> where) throws IOException {
    KeyChecks.check(plan.rule(), keys, where, memory(), folder, this::keepAlive);
  }

  void keepAlive() {
    context.progress(0, 0);
  }

  @Override
  public void close() throws IOException {
    run.storage().deleteTree(folder);
  }
}
