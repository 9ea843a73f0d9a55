package dev.tenon.tracker.service;

import static dev.tenon.tracker.service.FaultyMasters.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.state.Cell;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Jobs on three workers that pause and die. Then the faults stop, and every job must end. */
final class JobSimulation {
  private static final int JOBS = 4;
  private static final int TASKS = 70;
  private static final int BLOCKS = 3;
  private static final Cells.Address SUM = new Cells.Address(Cell.Kind.COUNTER, 0, "sum");

  private final FaultyMasters masters;
  private final Random random;
  private final boolean checkTokens;
  private final List<Actor> workers = new ArrayList<>();
  private final Map<Integer, Long> submitted = new HashMap<>();
  private long added;
  private int born;

  JobSimulation(long seed, boolean checkTokens) {
    masters = new FaultyMasters(seed);
    masters.check = JobSimulation::checkWrite;
    random = masters.random;
    this.checkTokens = checkTokens;
  }

  void run() {
    Stream.generate(Actor::new).limit(3).forEach(workers::add);
    for (int step = 0; step < 1500; step++) {
      step();
    }
    masters.chaos = false;
    Tracker tracker = masters.sound.tracker();
    for (int step = 0;
        submitted.size() < JOBS
            || !submitted.values().stream()
                .allMatch(id -> tracker.job(id).state() == JobView.State.SUCCEEDED);
        step++) {
      assertThat(step).as("every job ends once the faults stop").isLessThan(20_000);
      step();
    }
    add();
    assertThat(masters.sound.cells().read(SUM, 0))
        .containsExactly(new Versioned(added, Json.of(added)));
    assertThat(tracker.jobs(null, 100).items())
        .hasSize(JOBS)
        .allSatisfy(
            job -> {
              assertThat(job.result()).isEqualTo(Json.of(TASKS));
              assertThat(job.stages()).extracting(JobView.Stage::done).containsExactly(TASKS);
              assertThat(tracker.blocks(job.id(), null, 1000).items())
                  .extracting(block -> block.partition() * BLOCKS + block.number())
                  .containsExactlyElementsOf(IntStream.range(0, TASKS * BLOCKS).boxed().toList());
            });
  }

  private void step() {
    masters.step(
        () -> {
          switch (random.nextInt(9)) {
            case 0 -> operate();
            case 1 -> add();
            case 2 -> {
              if (masters.fault(30)) {
                workers.set(random.nextInt(workers.size()), new Actor());
              }
            }
            default -> masters.pick(workers).act();
          }
        });
  }

  private void operate() {
    int number = random.nextInt(JOBS);
    long id =
        masters
            .call(
                master ->
                    master.tracker().submit(JobRequest.of("sim", number).withKey("job" + number)))
            .id();
    assertThat(submitted.computeIfAbsent(number, key -> id)).as("one job per key").isEqualTo(id);
    JobView job = masters.any().tracker().job(id);
    if (masters.fault(15)) {
      masters.any().tracker().cancel(id);
    } else if (job.ended() && job.state() != JobView.State.SUCCEEDED) {
      masters.any().tracker().retry(id);
    }
  }

  /** A caller repeats its write until it is answered. */
  private void add() {
    Cell.Write write = new Cell.Write("adder", added + 1, -1, Json.of(1));
    added = masters.call(master -> master.cells().write(SUM, write, null)).sum().as(Long.class);
    assertThat(added).as("an addition counts once").isEqualTo(write.sequence());
  }

  private final class Actor {
    final WorkerInfo info = new WorkerInfo(null, "w" + ++born + "#0", 3, List.of(), List.of("sim"));
    final List<Lease> working = new ArrayList<>();
    Exchange unanswered;
    long lastClaim;
    long pausedUntil;

    void act() {
      pausedUntil = masters.fault(60) ? masters.clock + 2 * Workers.LEASE_MILLIS : pausedUntil;
      if (masters.clock < pausedUntil) {
        return;
      }
      if (random.nextInt(3) == 0) {
        beat();
        return;
      }
      if (unanswered == null) {
        List<Report> reports =
            working.stream().filter(lease -> random.nextBoolean()).map(this::work).toList();
        working.removeIf(
            lease -> reports.stream().anyMatch(report -> report.lease().equals(lease.id())));
        unanswered = new Exchange(info, reports, lastClaim + 1, info.slots() - working.size());
      }
      Exchange exchange = unanswered;
      working.addAll(
          masters.call(
              master ->
                  master
                      .dispatch()
                      .exchange(checkTokens ? exchange : withCurrentTokens(exchange))));
      lastClaim = exchange.claim();
      unanswered = null;
    }

    void beat() {
      Heartbeat beat =
          new Heartbeat(
              WorkerView.Usage.NONE,
              info,
              false,
              lastClaim,
              Stream.concat(
                      working.stream().map(Lease::id),
                      unanswered == null
                          ? Stream.of()
                          : unanswered.reports().stream().map(Report::lease))
                  .map(lease -> new Heartbeat.Held(lease, 0, 0))
                  .toList());
      List<LeaseId> revoked = masters.call(master -> master.dispatch().heartbeat(beat)).revoked();
      // A task may be slow to stop.
      working.removeIf(lease -> revoked.contains(lease.id()) && !masters.fault(2));
    }

    /** A task's result is its token, which shows whose result was accepted. */
    Report work(Lease lease) {
      LeaseId id = lease.id();
      try {
        if (masters.fault(25)) {
          throw new IllegalStateException("a fault in the task");
        }
        if (id.plans()) {
          return lease.stages().isEmpty()
              ? new Report.Planned(
                  id,
                  new Plan.Stage(
                      "work", IntStream.range(0, TASKS).mapToObj(Plan.Task::of).toList()))
              : new Report.Done(
                  id,
                  Json.of(
                      masters.call(master -> master.dispatch().results(id, null)).items().size()),
                  0);
        }
        if (masters.fault(20)) {
          return new Report.Parked(id, new Outcome.Parked(Json.NULL, "a timer", Map.of(), 500));
        }
        for (int number = 0; number < BLOCKS; number++) {
          List<Block> block = List.of(new Block(id.task(), number, "b", 1, 0, 0, List.of()));
          masters.call(
              master -> {
                master.dispatch().commit(id, block);
                return true;
              });
        }
        return new Report.Done(id, Json.of(id.token()), 0);
      } catch (RuntimeException e) {
        Failure failure = Failure.of(e);
        assertThat(failure.code()).as(failure.message()).isNotEqualTo(ErrorCode.CONFLICT);
        // A careless task takes no notice of its loss.
        return failure.code() == ErrorCode.LEASE_LOST && !id.plans()
            ? new Report.Done(id, Json.of(id.token()), 0)
            : new Report.Failed(id, "", failure);
      }
    }
  }

  /** Takes the token check out: every result passes for the current attempt's. */
  private Exchange withCurrentTokens(Exchange exchange) {
    Tracker tracker = masters.sound.tracker();
    return new Exchange(
        exchange.worker(),
        exchange.reports().stream()
            .map(
                report -> {
                  LeaseId id = report.lease();
                  return report instanceof Report.Done done && !id.plans()
                      ? new Report.Done(
                          new LeaseId(
                              id.job(),
                              id.submittedAt(),
                              id.round(),
                              id.step(),
                              id.task(),
                              tracker.tasks(id.job(), null, TASKS).items().get(id.task()).token()),
                          done.result(),
                          0)
                      : report;
                })
            .toList(),
        exchange.claim(),
        exchange.wanted());
  }

  private static void checkWrite(String key, Entries.Entry old, String json) {
    if (old == null || !key.contains("/tasks/")) {
      return;
    }
    List<Task> before = Json.parse(old.json(), TaskPage.class).tasks();
    List<Task> after = Json.parse(json, TaskPage.class).tasks();
    for (int at = 0; at < after.size(); at++) {
      Task task = after.get(at);
      check(task.token() >= before.get(at).token(), "tokens only rise");
      check(
          !(before.get(at).status() instanceof Task.Done) || task.equals(before.get(at)),
          "one result is accepted per task");
      check(
          !(key.contains("/tasks/1/") && task.status() instanceof Task.Done done)
              || done.result().equals(Json.of(task.token())),
          "only the current attempt's result is accepted");
    }
  }
}
