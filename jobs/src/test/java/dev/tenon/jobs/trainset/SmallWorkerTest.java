package dev.tenon.jobs.trainset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.trainset.BuildReport;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run falls back to partitions where a worker has less memory than its planner had. */
class SmallWorkerTest {
  private static final String BUILD =
      "'leader': {'input': 'l.csv', 'time': 'ts'}, 'add': ["
          + "{'lookup': {'input': 'items.csv', 'key': 'item'}},"
          + "{'lookup': {'input': 'shops.csv', 'key': 'shop'}},"
          + "{'label': {'input': 'sales.csv', 'key': 'shop', 'window': '1s', 'observed': 'all'}}]";

  private static final Movement MOVEMENT = new Movement(3000, () -> 0, 1500);

  @TempDir Path dir;

  /** Runs builds, with almost no memory for the tasks of one stage or for the planning after it. */
  private record Uneven(BuildJob job, String stage, boolean planner, List<String> stages)
      implements JobType {
    @Override
    public String name() {
      return job.name();
    }

    @Override
    public Plan plan(PlanContext context) throws IOException {
      stages.clear();
      stages.addAll(context.stages());
      boolean small = planner && stages.lastIndexOf(stage) == Math.max(0, stages.size() - 1);
      return job.plan(small ? small(PlanContext.class, context) : context);
    }

    @Override
    public Outcome run(TaskContext context) throws IOException {
      // The first range finds a large worker.
      boolean small =
          !planner
              && context.stage().equals(stage)
              && context.payload().as(RunTask.class).number() > 0;
      return job.run(small ? small(TaskContext.class, context) : context);
    }

    private static <T> T small(Class<T> type, T context) {
      return type.cast(
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (proxy, method, arguments) ->
                  method.getName().equals("memory") ? 1000L : method.invoke(context, arguments)));
    }
  }

  private static String rows(String header, IntFunction<String> row) {
    return IntStream.range(0, 200)
        .mapToObj(row)
        .collect(Collectors.joining("\n", header + "\n", "\n"));
  }

  /** Lets the run fall back just before a task of a stage, as an equal job might. */
  private record Overtaken(BuildJob job, String stage, AtomicBoolean done) implements JobType {
    @Override
    public String name() {
      return job.name();
    }

    @Override
    public Plan plan(PlanContext context) throws IOException {
      return job.plan(context);
    }

    @Override
    public Outcome run(TaskContext context) throws IOException {
      if (context.stage().equals(stage) && !done.getAndSet(true)) {
        Ways.fallBack(
            BuildRun.find(Storage.anywhere(), new Output(BuildFile.read(context.spec()).out()))
                .orElseThrow());
      }
      return job.run(context);
    }
  }

  private void buildsTheSame(JobType other) throws IOException {
    try (Builds even = new Builds(dir, MOVEMENT, 64 << 20);
        Builds builds = new Builds(dir, other, 64 << 20)) {
      even.write("l.csv", rows("item,ts", at -> 2 * at + "," + (1_700_000_000 + 5 * at)));
      even.write("items.csv", rows("item,shop", at -> at + "," + at % 9));
      even.write("shops.csv", rows("shop,town", at -> at + ",town-" + at));
      even.write("sales.csv", rows("shop,ts", at -> at % 7 + "," + (1_700_000_000 + 5 * at)));
      BuildReport expected = even.ok(BUILD);
      assertThat(builds.ok(BUILD)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"probe", "match", "write"})
  void anEqualJobMayMakeTheRunFallBackAtAnyStage(String stage) throws IOException {
    AtomicBoolean done = new AtomicBoolean();
    buildsTheSame(new Overtaken(new BuildJob(MOVEMENT, Storage::new), stage, done));
    assertThat(done).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"probe, false", "write, false", "write, true"})
  void theBytesAndCountsAreTheSame(String stage, boolean planner) throws IOException {
    List<String> stages = new CopyOnWriteArrayList<>();
    buildsTheSame(new Uneven(new BuildJob(MOVEMENT, Storage::new), stage, planner, stages));
    assertThat(stages).filteredOn("match"::equals).hasSizeGreaterThan(1);
  }
}
