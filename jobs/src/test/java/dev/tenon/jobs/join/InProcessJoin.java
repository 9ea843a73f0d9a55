package dev.tenon.jobs.join;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Blobs;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.State;
import dev.tenon.join.scan.Movement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Runs a join's planner and tasks one after another, with no tracker. */
final class InProcessJoin implements PlanContext, TaskContext {
  final List<String> stages = new ArrayList<>();
  private final String key = UUID.randomUUID().toString();
  private final long submitted = System.currentTimeMillis();
  private final JoinJob job;
  private final JoinSpec spec;
  private final long memory;
  private List<Json> results = List.of();
  private String stage = "";
  private Json payload = Json.NULL;

  InProcessJoin(Movement movement, JoinSpec spec, long memory) {
    job = new JoinJob(movement);
    this.spec = spec;
    this.memory = memory;
  }

  JoinReport run() throws IOException {
    while (true) {
      Optional<JoinReport> report = runStage();
      if (report.isPresent()) {
        return report.get();
      }
    }
  }

  /** Returns the report if no stage was left. */
  Optional<JoinReport> runStage() throws IOException {
    Plan plan = job.plan(this);
    if (plan instanceof Plan.Done done) {
      return Optional.of(done.result().as(JoinReport.class).withStages(List.of()));
    }
    stage = ((Plan.Stage) plan).name();
    results = new ArrayList<>();
    for (Plan.Task task : ((Plan.Stage) plan).tasks()) {
      payload = task.payload();
      results.add(((Outcome.Done) job.run(this)).result());
    }
    stages.add(stage);
    return Optional.empty();
  }

  @Override
  public List<String> stages() {
    return stages;
  }

  @Override
  public List<Json> results() {
    return results;
  }

  @Override
  public void declare(Dataset dataset) {}

  @Override
  public String stage() {
    return stage;
  }

  @Override
  public Json payload() {
    return payload;
  }

  @Override
  public Json checkpoint() {
    return Json.NULL;
  }

  @Override
  public void commit(List<Block> blocks) {}

  @Override
  public long count(String event) {
    return 0;
  }

  @Override
  public long job() {
    return 1;
  }

  @Override
  public String jobKey() {
    return key;
  }

  @Override
  public Json spec() {
    return Json.of(spec);
  }

  @Override
  public List<Path> roots() {
    return List.of(Path.of(spec.out()).getRoot());
  }

  @Override
  public long memory() {
    return memory;
  }

  @Override
  public String worker() {
    return "worker";
  }

  @Override
  public Blobs blobs(String folder) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int slots() {
    return 1;
  }

  @Override
  public void progress(double fraction, long rows) {}

  @Override
  public void log(String line) {}

  @Override
  public State state() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Sources sources() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long now() {
    return System.currentTimeMillis();
  }

  @Override
  public long submittedAt() {
    return submitted;
  }

  @Override
  public void confirmLease() {}
}
