package dev.tenon.tracker.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.MemoryEntries;
import dev.tenon.tracker.shared.Cells;
import dev.tenon.tracker.sql.SqlStore;
import dev.tenon.tracker.state.Cell;
import dev.tenon.tracker.state.Task;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the tracker promises on any adapter of its port. Tests move the clock and sweep by hand. */
public abstract class TrackerContract {
  private static final Failure BROKEN = new Failure(ErrorCode.FAILED, "broken");

  private final AtomicLong clock = new AtomicLong(1_000_000);
  private Entries entries;
  private Services services;
  private Link link;
  private Tracker tracker;
  private Dispatch dispatch;
  private Runnable beforeNextWrite;
  private final List<Hand> alive = new ArrayList<>();

  /** An empty store. */
  protected abstract Entries open() throws Exception;

  /** How workers and clients reach a master. */
  protected Link reach(Services master) {
    return master;
  }

  /** A worker that a test plays by hand. */
  private final class Hand {
    final WorkerInfo info;
    final List<LeaseId> held = new ArrayList<>();
    long claims;

    Hand(String name, String... labels) {
      info = new WorkerInfo(null, WorkerInfo.newSession(name), 4, List.of(labels), List.of("test"));
      alive.add(this);
      beat();
    }

    List<Lease> claim(int wanted) {
      List<Lease> leases = dispatch.exchange(new Exchange(info, List.of(), ++claims, wanted));
      leases.forEach(lease -> held.add(lease.id()));
      return leases;
    }

    LeaseId one() {
      return claim(1).get(0).id();
    }

    void report(Report report) {
      dispatch.exchange(new Exchange(info, List.of(report), ++claims, 0));
      held.remove(report.lease());
    }

    void finish(LeaseId lease, String result) {
      report(new Report.Done(lease, Json.of(result), 1));
    }

    Heartbeat.Reply beat() {
      return dispatch.heartbeat(
          new Heartbeat(
              WorkerView.Usage.NONE,
              info,
              false,
              claims,
              held.stream().map(lease -> new Heartbeat.Held(lease, 0.5, 10)).toList()));
    }
  }

  @BeforeEach
  final void start() throws Exception {
    Entries adapter = open();
    entries =
        (Entries)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Entries.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("replace") && beforeNextWrite != null) {
                    Runnable step = beforeNextWrite;
                    beforeNextWrite = null;
                    step.run();
                  }
                  return method.getName().equals("now")
                      ? clock.get()
                      : method.invoke(adapter, arguments);
                });
    restartMaster();
  }

  private void restartMaster() {
    services = new Services(entries, Duration.ofDays(1));
    link = reach(services);
    tracker = link.tracker();
    dispatch = link.dispatch();
    services.sweep();
  }

  private void pass(long millis) {
    for (long left = millis; left > 0; left -= 1000) {
      clock.addAndGet(Math.min(left, 1000));
      alive.forEach(Hand::beat);
      services.sweep();
    }
  }

  private long staged(Hand planner, int tasks) {
    return staged(planner, tasks, JobRequest.of("test", "spec"));
  }

  private long staged(Hand planner, int tasks, JobRequest request) {
    long id = tracker.submit(request).id();
    planner.report(new Report.Planned(planner.one(), stage(tasks)));
    return id;
  }

  private static Plan.Stage stage(int tasks) {
    return new Plan.Stage(
        "work", IntStream.range(0, tasks).mapToObj(at -> new Plan.Task(Json.of(at), at)).toList());
  }

  private TaskView task(long job) {
    return tracker.tasks(job, null, 1).items().get(0);
  }

  @Test
  void aWriteMustNameTheVersionThatItReplaces() {
    assertThat(entries.replace("k", null, "1")).isTrue();
    Entries.Entry first = entries.get("k");
    assertThat(entries.replace("k", null, "2")).isFalse();
    assertThat(entries.replace("k", first, "3")).isTrue();
    assertThat(entries.replace("k", first, "4")).isFalse();
    assertThat(entries.get("k")).isEqualTo(new Entries.Entry(2, "3"));
  }

  @Test
  void aFullPageOfEntriesIsReadAtOnceWithoutThoseThatAreAbsent() {
    entries.createAll(Map.of("k0", "0", "k7", "7", "other", "1"));
    entries.replace("k7", entries.get("k7"), "8");
    assertThat(entries.getAll(IntStream.range(0, Page.MAX_ITEMS).mapToObj(at -> "k" + at).toList()))
        .isEqualTo(Map.of("k0", new Entries.Entry(1, "0"), "k7", new Entries.Entry(2, "8")));
    assertThat(entries.getAll(List.of())).isEmpty();
  }

  @Test
  void aJobGoesThroughItsStagesAndItsPlannerSeesEveryResultInOrder() {
    Hand a = new Hand("a");
    long id = staged(a, 1100);
    List<Lease> leases = new ArrayList<>(a.claim(2000));
    Collections.shuffle(leases, new Random(1));
    dispatch.exchange(
        new Exchange(
            a.info,
            leases.stream()
                .<Report>map(lease -> new Report.Done(lease.id(), lease.payload(), 2))
                .toList(),
            ++a.claims,
            0));
    LeaseId plan = a.one();
    Page<Json> first = dispatch.results(plan, null);
    assertThat(
            Stream.concat(
                first.items().stream(), dispatch.results(plan, first.next()).items().stream()))
        .containsExactlyElementsOf(IntStream.range(0, 1100).mapToObj(Json::of).toList());
    a.finish(plan, "end");
    assertThat(tracker.job(id).result()).isEqualTo(Json.of("end"));
    assertThat(tracker.job(id).stages())
        .containsExactly(new JobView.Stage("work", 1100, 1100, 0, 1, 2200));
  }

  @Test
  void dispatchersThatRaceNeverHandOutATaskTwice() {
    staged(new Hand("planner"), 200);
    List<CompletableFuture<List<Integer>>> claims = new ArrayList<>();
    for (int master = 0; master < 4; master++) {
      Dispatch other = new Services(entries, Duration.ofDays(1)).dispatch();
      WorkerInfo worker = new Hand("w" + master).info;
      claims.add(
          CompletableFuture.supplyAsync(
              () ->
                  IntStream.range(1, 41)
                      .boxed()
                      .flatMap(
                          claim ->
                              other.exchange(new Exchange(worker, List.of(), claim, 3)).stream())
                      .map(lease -> lease.id().task())
                      .toList(),
              work -> new Thread(work).start()));
    }
    assertThat(claims.stream().flatMap(claim -> claim.join().stream()))
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  @Test
  void aRepeatedSubmissionClaimOrReportTakesEffectOnce() {
    Hand a = new Hand("a");
    JobRequest request = JobRequest.of("test", "spec").withKey("once");
    long id = staged(a, 5, request);
    assertThat(tracker.submit(request).id()).isEqualTo(id);
    assertThatThrownBy(() -> tracker.submit(JobRequest.of("test", "other").withKey("once")))
        .hasMessageContaining("another spec");
    List<Lease> leases = a.claim(2);
    assertThat(dispatch.exchange(new Exchange(a.info, List.of(), a.claims, 2))).isEqualTo(leases);
    a.finish(leases.get(0).id(), "x");
    a.finish(leases.get(0).id(), "x");
    assertThat(tracker.job(id).stages().get(0))
        .extracting(JobView.Stage::done, JobView.Stage::running, JobView.Stage::rows)
        .containsExactly(1, 1, 1L);
  }

  @Test
  void aSilentWorkersTaskIsQueuedAgainAndItsLateResultIsRefused() {
    Hand a = new Hand("a");
    Hand b = new Hand("b");
    long id = staged(a, 1);
    LeaseId lost = a.one();
    alive.remove(a);
    pass(Workers.LEASE_MILLIS);
    assertThat(task(id).worker()).isEqualTo("a");
    pass(1);
    assertThat(tracker.workers()).extracting(WorkerView::name).containsExactly("b");
    LeaseId second = b.one();
    assertThat(second.token()).isEqualTo(lost.token() + 1);
    assertThat(a.beat().revoked()).containsExactly(lost);
    assertThatThrownBy(() -> dispatch.commit(lost, List.of(block(0, 0, 1))))
        .hasMessageContaining("no longer holds");
    a.finish(lost, "stale");
    assertThat(task(id))
        .extracting(TaskView::state, TaskView::worker, TaskView::partition)
        .containsExactly(TaskView.State.RUNNING, "b", 0);
    b.finish(second, "fresh");
    assertThat(dispatch.results(b.one(), null).items()).containsExactly(Json.of("fresh"));
  }

  @Test
  void aStalePlanLeavesNoTasks() {
    Hand a = new Hand("a");
    Hand b = new Hand("b");
    tracker.submit(JobRequest.of("test", "spec"));
    LeaseId lost = a.one();
    dispatch.leave(a.info.session());
    services.sweep();
    LeaseId second = b.one();
    a.report(new Report.Planned(lost, stage(7)));
    b.report(new Report.Planned(second, stage(2)));
    assertThat(b.claim(10)).hasSize(2);
  }

  @Test
  void aClaimWhoseReplyWasLostCostsNoAttempt() {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    a.held.remove(a.one());
    pass(1);
    assertThat(task(id))
        .extracting(TaskView::state, TaskView::failure)
        .containsExactly(TaskView.State.QUEUED, null);
  }

  @Test
  void failuresBackOffUpToALimitAndNeverReadAsDone() {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    for (long backoff : List.of(500L, 1000L)) {
      a.report(new Report.Failed(a.one(), "", BROKEN));
      pass(backoff - 1);
      assertThat(a.claim(1)).isEmpty();
      assertThat(tracker.job(id).waitingFor()).isEqualTo("the next attempt, after: broken");
      pass(1);
    }
    a.report(new Report.Failed(a.one(), "", BROKEN));
    assertThat(tracker.cancel(id))
        .extracting(JobView::state, JobView::failure)
        .containsExactly(JobView.State.FAILED, BROKEN);
  }

  @Test
  void badInputIsNotTriedAgainUntilAskedAndThenOnlyWhatIsLeft() {
    Hand a = new Hand("a");
    long id = staged(a, 2);
    a.finish(a.one(), "kept");
    a.report(new Report.Failed(a.one(), "", new Failure(ErrorCode.BAD_INPUT, "bad")));
    assertThat(tracker.job(id).state()).isEqualTo(JobView.State.FAILED);
    assertThat(a.claim(5)).isEmpty();
    assertThat(tracker.retry(id).state()).isEqualTo(JobView.State.RUNNING);
    pass(1000);
    assertThat(a.claim(5))
        .extracting(Lease::id)
        .containsExactly(new LeaseId(id, tracker.job(id).submittedAt(), 1, 1, 1, 2));
  }

  @Test
  void lostLeasesHaveTheirOwnHigherLimit() {
    long id = staged(new Hand("planner"), 1);
    for (int loss = 0; loss < Task.MAX_LOSSES; loss++) {
      Hand doomed = new Hand("doomed");
      doomed.one();
      dispatch.leave(doomed.info.session());
      services.sweep();
    }
    assertThat(tracker.job(id).failure().message()).contains("lost its worker 10 times");
  }

  @Test
  void cancellingOneJobLeavesTheWorkersNextOneAlone() {
    Hand a = new Hand("a");
    long first = staged(a, 1);
    LeaseId cancelled = a.one();
    long second = staged(a, 1);
    a.one();
    assertThat(tracker.cancel(first).state()).isEqualTo(JobView.State.CANCELLED);
    assertThat(a.beat().revoked()).containsExactly(cancelled);
    a.finish(cancelled, "late");
    assertThat(tracker.job(first).stages().get(0).done()).isZero();
    assertThat(task(second).state()).isEqualTo(TaskView.State.RUNNING);
    tracker.retry(first);
    assertThatThrownBy(() -> dispatch.confirm(cancelled)).hasMessageContaining("no longer holds");
  }

  @Test
  void aParkedTaskWakesWithItsCheckpointEvenIfTheEventCameFirst() {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    LeaseId lease = a.one();
    for (int round = 0; round < 20; round++) {
      Outcome.Parked parked =
          new Outcome.Parked(
              Json.of(round), "the next file", Map.of("file", dispatch.count("file")), 0);
      if (round % 2 == 0) {
        tracker.raise("file");
      }
      a.report(new Report.Parked(lease, parked));
      if (round % 2 == 1) {
        pass(1000);
        assertThat(a.claim(1)).isEmpty();
        assertThat(tracker.job(id).waitingFor()).isEqualTo("the next file");
        tracker.raise("file");
      }
      services.sweep();
      Lease woken = a.claim(1).get(0);
      assertThat(woken.checkpoint()).isEqualTo(Json.of(round));
      lease = woken.id();
    }
  }

  @Test
  void tasksThatKeepWakingTakeTurns() {
    Hand a = new Hand("a");
    staged(a, 3);
    for (int turn = 0; turn < 6; turn++) {
      LeaseId lease = a.one();
      assertThat(lease.task()).isEqualTo(turn % 3);
      a.report(new Report.Parked(lease, new Outcome.Parked(Json.NULL, "a timer", Map.of(), 1)));
      pass(1);
    }
  }

  @Test
  void aTaskPastItsTimeLimitIsRevoked() {
    Hand a = new Hand("a");
    long id =
        staged(
            a,
            1,
            JobRequest.of("test", "spec").withTimeLimit(Duration.ofSeconds(3)).withMaxAttempts(1));
    LeaseId lease = a.one();
    pass(3000);
    assertThat(a.beat().revoked()).isEmpty();
    pass(1);
    assertThat(a.beat().revoked()).containsExactly(lease);
    assertThat(tracker.job(id).failure().code()).isEqualTo(ErrorCode.TIME_LIMIT);
  }

  @Test
  void aJobSaysWhichWorkerItLacksAndADisabledOneGetsNothing() {
    long id = tracker.submit(JobRequest.of("test", "spec").withLabels(List.of("gpu"))).id();
    assertThat(tracker.job(id).waitingFor()).isEqualTo("a worker: none is connected");
    assertThat(new Hand("plain").claim(1)).isEmpty();
    assertThat(tracker.job(id).waitingFor()).isEqualTo("a worker with the label gpu");
    Hand first = new Hand("big", "gpu");
    tracker.setMode("big", WorkerView.Mode.DISABLED);
    dispatch.leave(first.info.session());
    Hand restarted = new Hand("big", "gpu");
    assertThat(restarted.claim(1)).isEmpty();
    assertThat(tracker.job(id).waitingFor()).isEqualTo("a worker that is enabled");
    tracker.setMode("big", WorkerView.Mode.ENABLED);
    assertThat(restarted.claim(1)).hasSize(1);
  }

  @Test
  void aMasterThatStartsResetsNothingAndEvictsNobodyForItsOwnAbsence() {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    LeaseId lease = a.one();
    clock.addAndGet(600_000);
    restartMaster();
    a.finish(lease, "kept");
    assertThat(tracker.job(id).stages().get(0).done()).isOne();
    assertThat(tracker.submit(JobRequest.of("test", "next")).id()).isEqualTo(id + 1);
  }

  @Test
  void theBlockIndexHasNoGapsAndNoBlockChanges() {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    LeaseId lease = a.one();
    List<Block> blocks =
        IntStream.range(0, 600).mapToObj(at -> block(at / 300, at % 300, 1)).toList();
    assertThatThrownBy(() -> dispatch.commit(lease, blocks.subList(128, 130)))
        .hasMessageContaining("gap");
    dispatch.commit(lease, blocks.subList(0, 200));
    assertThatThrownBy(() -> dispatch.commit(lease, blocks.subList(201, 202)))
        .hasMessageContaining("gap");
    assertThatThrownBy(() -> dispatch.commit(lease, List.of(block(0, 5, 2))))
        .hasMessageContaining("other content");
    dispatch.commit(lease, blocks);
    Page<Block> page = tracker.blocks(id, null, 100);
    List<Block> listed = new ArrayList<>(page.items());
    while (page.next() != null) {
      page = tracker.blocks(id, page.next(), 100);
      listed.addAll(page.items());
    }
    assertThat(listed).isEqualTo(blocks);
  }

  @Test
  void jobsAreListedNewestFirstAndExpireOnlyOnceTheyHaveEnded() {
    Hand a = new Hand("a");
    long old = staged(a, 100);
    tracker.cancel(old);
    long running = staged(a, 1);
    long recent = tracker.submit(JobRequest.of("test", "spec")).id();
    Page<JobView> first = tracker.jobs(null, 2);
    assertThat(first.items()).extracting(JobView::id).containsExactly(recent, running);
    assertThat(tracker.jobs(first.next(), 2))
        .extracting(page -> page.items().get(0).id(), Page::next)
        .containsExactly(old, null);
    clock.addAndGet(Duration.ofDays(1).toMillis() + 1);
    tracker.cancel(recent);
    services.sweep();
    assertThat(tracker.jobs(null, 10).items())
        .extracting(JobView::id)
        .containsExactly(recent, running);
    assertThat(entries.keys(Key.ownedBy(old), null, 10, false)).isEmpty();
    assertThatThrownBy(() -> tracker.retry(old)).hasMessage("There is no job 1.");
  }

  @Test
  void workIsSignalled() throws InterruptedException {
    Semaphore signalled = new Semaphore(0);
    services.listen(signal -> signalled.release(signal.equals(Dispatch.WORK) ? 1 : 0));
    tracker.submit(JobRequest.of("test", "spec"));
    assertThat(signalled.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
  }

  private static Block block(int partition, int number, long crc) {
    return new Block(partition, number, "b" + number, 1, 0, 0, List.of(new Block.Data(1, crc)));
  }

  @Test
  void aWriteCanDependOnOtherEntries() {
    entries.replace("other", null, "1");
    assertThat(entries.replace("k", null, "1", Map.of("other", 2L))).isFalse();
    assertThat(entries.replace("k", null, "1", Map.of("other", 1L, "absent", 1L))).isFalse();
    assertThat(entries.replace("k", null, "1", Map.of("other", 1L))).isTrue();
    Entries.Entry first = entries.get("k");
    entries.replace("other", entries.get("other"), "2");
    assertThat(entries.replace("k", first, "2", Map.of("other", 1L))).isFalse();
    assertThat(entries.replace("k", first, "3", Map.of("other", 2L))).isTrue();
    assertThat(entries.replace("k", first, "4", Map.of("other", 2L))).isFalse();
    assertThat(entries.get("k")).isEqualTo(new Entries.Entry(2, "3"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cell", "blocks", "dataset", "publish", "finish", "track"})
  void aLeaseThatIsLostJustBeforeItsWriteChangesNothing(String kind) {
    Hand a = new Hand("a");
    long id = staged(a, 1);
    LeaseId lease = a.one();
    link.sources().create(SourceSpec.of("s", 1));
    Sources fenced = link.sources(lease);
    Cells.Address cell = new Cells.Address(Cell.Kind.COUNTER, 0, "c");
    SourceView source = link.sources().show("s");
    // This runs under a lock of the ledger that other keys may share. Through the link it would run
    // on another thread, and could wait for that lock.
    beforeNextWrite =
        () ->
            services
                .dispatch()
                .exchange(
                    new Exchange(a.info, List.of(new Report.HandedBack(lease)), ++a.claims, 0));
    assertThatThrownBy(
            () -> {
              switch (kind) {
                case "cell" ->
                    link.cells().write(cell, new Cell.Write("a", 1, -1, Json.of(1)), lease);
                case "blocks" ->
                    dispatch.commit(lease, List.of(new Block(0, 0, "b", 1, 0, 0, List.of())));
                case "dataset" -> dispatch.declare(lease, new Dataset("/out", List.of()));
                case "publish" -> fenced.publish("s", Publication.of(Path.of("/a"), 0), false);
                case "finish" -> fenced.finish("s", 0);
                default -> fenced.allocate("s", Sources.Track.SYNC, Sources.holder(id), 0);
              }
            })
        .isInstanceOfSatisfying(
            TenonException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.LEASE_LOST));
    assertThat(link.cells().read(cell, 0)).isEmpty();
    assertThat(tracker.blocks(id, null, 10).items()).isEmpty();
    assertThat(link.datasets().list(null, 10).items()).isEmpty();
    assertThat(link.sources().show("s")).isEqualTo(source);
  }

  @ParameterizedTest
  @CsvSource({
    "job/000000000001,not JSON",
    "job/000000000001,{}",
    "job/000000000001,null",
    "of/000000000001/tasks/1/1/0,not JSON",
    "of/000000000001/tasks/1/1/0,{}"
  })
  void anEntryThatCannotBeReadFailsItsJobAlone(String key, String damage) {
    Hand a = new Hand("a");
    long broken = staged(a, 1);
    LeaseId held = a.one();
    long sound = staged(a, 2);
    Hand doomed = new Hand("doomed");
    doomed.one();
    entries.replace(key, entries.get(key), damage);

    alive.remove(doomed);
    pass(Workers.LEASE_MILLIS + 1000);
    assertThat(a.beat().revoked()).containsExactly(held);
    assertThat(a.claim(4)).extracting(lease -> lease.id().job()).containsExactly(sound, sound);
    assertThat(tracker.jobs(null, 10).items())
        .extracting(JobView::state)
        .containsExactly(JobView.State.RUNNING, JobView.State.FAILED);
    assertThat(tracker.job(broken).failure().message()).contains(key, "cannot be read");
    clock.addAndGet(Duration.ofDays(2).toMillis());
    services.sweep();
    assertThat(tracker.jobs(null, 10).items()).extracting(JobView::id).containsExactly(sound);
  }

  @Test
  void aJobThatWritesAfreshIsNamedByTheJobsDatasetsAndFeedsThatItReplaces() {
    Hand a = new Hand("a");
    Dataset dataset = new Dataset("/out", List.of("/out/merged/data_block"));
    List<LeaseId> planners = new ArrayList<>();
    // The first makes no claim, as a job of an earlier Tenon; the second finds its work done.
    for (int job = 1; job <= 3; job++) {
      tracker.submit(JobRequest.of("test", job));
      planners.add(a.one());
    }
    dispatch.declare(planners.get(0), dataset);
    dispatch.commit(
        planners.get(0), List.of(new Block(0, 0, "b", 1, 0, 0, List.of(new Block.Data(1, 1)))));
    a.finish(planners.get(0), "done");
    link.feeds().create(FeedSpec.of("old", "/out"));
    Feeds.Seat seat = link.feeds().open("old", Feeds.Opening.of(null));
    dispatch.claimOutput(planners.get(1), dataset.folders(), false);
    dispatch.declare(planners.get(1), dataset);
    dispatch.declare(planners.get(2), dataset);
    link.feeds().create(FeedSpec.of("new", "/out").with("follow", true));
    assertThat(tracker.jobs(null, 10).items()).extracting(JobView::replacedBy).containsOnlyNulls();

    dispatch.claimOutput(planners.get(2), dataset.folders(), true);
    assertThat(tracker.jobs(null, 10).items())
        .extracting(JobView::replacedBy)
        .containsExactly(null, 3L, 3L);
    assertThat(link.datasets().list(null, 10).items())
        .extracting(DatasetView::replacedBy)
        .containsExactly(null, 3L, 3L);
    assertThat(tracker.job(1).state()).isEqualTo(JobView.State.SUCCEEDED);
    assertThat(tracker.job(2).failure().message()).contains("Job 3 has replaced");
    assertThatThrownBy(() -> tracker.retry(2))
        .hasMessageContaining("job 3 has replaced its output");
    assertThat(link.feeds().close("old").waitingFor()).contains("Job 3 has replaced its files");
    assertThatThrownBy(
            () ->
                link.feeds()
                    .exchange(
                        "old", new Feeds.Turn(seat, List.of(), 1, 1, null, false, null, null)))
        .hasMessageContaining("Job 3 has replaced its files");
    assertThat(link.feeds().show("new").state()).isEqualTo(FeedView.State.OPEN);
  }

  @Test
  void aJobNeverReplacesTheResultOfALaterOneNorClaimsWithALostLease() {
    Hand a = new Hand("a");
    List<String> out = List.of("/out");
    tracker.submit(JobRequest.of("test", 1));
    tracker.submit(JobRequest.of("test", 2));
    LeaseId older = a.one();
    LeaseId newer = a.one();
    dispatch.claimOutput(newer, out, true);
    a.finish(newer, "done");
    assertThatThrownBy(() -> dispatch.claimOutput(older, out, true))
        .hasMessageContaining("Job 2, which was submitted after this one");
    assertThatThrownBy(() -> dispatch.claimOutput(newer, out, true))
        .hasMessageContaining("no longer holds");
    assertThat(tracker.job(2).replacedBy()).isNull();
  }

  @Test
  void twoWorkersThatLiveCannotShareAName() {
    Hand first = new Hand("twin");
    assertThatThrownBy(() -> new Hand("twin")).hasMessageContaining("Another worker is named twin");
    alive.clear();
    pass(Workers.LEASE_MILLIS + 1000);
    Hand second = new Hand("twin");
    assertThatThrownBy(first::beat).hasMessageContaining("Another worker is named twin");
    dispatch.leave(second.info.session());
    assertThat(first.beat().mode()).isEqualTo(WorkerView.Mode.ENABLED);
  }

  @Test
  void aWorkerCanAskForAShorterLease() {
    Hand worker = new Hand("w");
    long job = staged(worker, 1);
    LeaseId lease = worker.one();
    alive.clear();
    dispatch.heartbeat(
        new Heartbeat(
            WorkerView.Usage.NONE,
            worker.info,
            false,
            worker.claims,
            List.of(new Heartbeat.Held(lease, 0, 0)),
            5000));
    pass(5000);
    assertThat(task(job).state()).isEqualTo(TaskView.State.RUNNING);
    pass(1);
    assertThat(task(job).state()).isNotEqualTo(TaskView.State.RUNNING);
    assertThat(tracker.workers()).isEmpty();
  }

  @Test
  void aWorkerOfAnotherVersionIsRefusedByNameAndGetsNoTask() {
    tracker.submit(JobRequest.of("test", "spec"));
    WorkerInfo old = new WorkerInfo(null, "old#1", 1, List.of(), List.of("test"), 2);
    assertThatThrownBy(
            () ->
                dispatch.heartbeat(new Heartbeat(WorkerView.Usage.NONE, old, false, 0, List.of())))
        .hasMessageContainingAll("the worker old", "protocol 2");
    assertThat(dispatch.exchange(new Exchange(old, List.of(), 1, 1))).isEmpty();
  }

  @Test
  void aWithdrawnPathCanBePublishedOnceMoreWhereverItLay() {
    Sources sources = link.sources();
    sources.create(SourceSpec.of("s", 1));
    for (int round = 0; round < 2; round++) {
      sources.publish("s", Publication.of(Path.of("/bad"), null), false);
      for (int more = 0; more < 70; more++) {
        sources.publish("s", Publication.of(Path.of("/" + round + "/" + more), null), false);
      }
      assertThat(sources.publish("s", Publication.of(Path.of("/bad"), null), true)).isFalse();
      assertThat(sources.withdraw("s", "/bad")).isEqualTo(sources.withdraw("s", "/bad"));
    }
    assertThat(sources.show("s").partitions().get(0).files()).isEqualTo(140);
    assertThat(sources.publications("s", 71).get(0).path()).isNull();
    assertThatThrownBy(() -> sources.withdraw("s", "/never")).hasMessageContaining("does not have");
  }

  @Test
  void noLeaseFromBeforeOrAfterABackupHoldsInItsRestore(@TempDir Path folder) throws IOException {
    Hand a = new Hand("a");
    long id = staged(a, 3);
    a.finish(a.one(), "kept");
    LeaseId before = a.one();
    Path file = folder.resolve("backup");
    services.backUp(Files.newOutputStream(file));
    LeaseId after = a.one();

    try (SqlStore store = new SqlStore("jdbc:sqlite:" + folder.resolve("db"))) {
      store.fill(sink -> Backup.restore(file, sink));
      assertThatThrownBy(() -> store.fill(sink -> Backup.restore(file, sink)))
          .hasMessageContaining("not empty");
      entries = new MemoryEntries(clock::get);
      store.snapshot((key, entry) -> entries.replace(key, null, entry.json()));
    }
    restartMaster();
    pass(1000);
    assertThat(new Hand("b").claim(5)).extracting(lease -> lease.id().task()).containsExactly(1, 2);
    for (LeaseId stale : List.of(before, after)) {
      assertThatThrownBy(() -> dispatch.commit(stale, List.of(block(0, 0, 1))))
          .hasMessageContaining("no longer holds");
      a.finish(stale, "stale");
    }
    assertThat(tracker.job(id).stages().get(0).done()).isOne();
  }

  @Test
  void aSilentWorkerIsListedAsLostWithItsTasksUntilItIsBack() {
    Hand silent = new Hand("silent");
    Hand polite = new Hand("polite");
    long id = staged(silent, 1);
    silent.one();
    silent.beat();
    long heard = clock.get();
    alive.clear();
    dispatch.leave(polite.info.session());
    services.dropped(polite.info.session());
    pass(Workers.LEASE_MILLIS + 1);
    assertThat(tracker.lostWorkers())
        .containsExactly(
            new WorkerView.Lost("silent", heard, List.of(new WorkerView.Task(id, 0, 0, 0.5))));
    silent.beat();
    assertThat(tracker.lostWorkers()).isEmpty();
  }
}
