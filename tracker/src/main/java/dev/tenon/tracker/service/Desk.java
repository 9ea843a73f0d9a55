package dev.tenon.tracker.service;

import dev.tenon.api.Block;
import dev.tenon.api.ClusterView;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.Tracker;
import dev.tenon.api.WorkerView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves users and operators. */
final class Desk implements Tracker {
  private final Ledger ledger;
  private final Jobs jobs;
  private final Roster roster;
  private final BlockIndex blocks;
  private final Views views;

  Desk(Ledger ledger, Jobs jobs, Roster roster, BlockIndex blocks) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.roster = roster;
    this.blocks = blocks;
    views = new Views(jobs, roster);
  }

  @Override
  public JobView submit(JobRequest request) {
    return views.job(jobs.submit(request));
  }

  @Override
  public JobView job(long id) {
    return views.job(jobs.get(id));
  }

  @Override
  public Page<JobView> jobs(@Nullable String after, int limit) {
    List<String> keys =
        ledger.entries.keys(
            Key.JOBS,
            after == null ? null : Key.job(Paging.number(after, 0)),
            Paging.limit(limit) + 1,
            true);
    Page<Long> ids =
        Paging.of(
            keys.stream().map(key -> Long.valueOf(key.substring(Key.JOBS.length()))).toList(),
            limit,
            id -> id);
    return new Page<>(
        ids.items().stream().flatMap(id -> jobs.find(id).stream()).map(views::job).toList(),
        ids.next());
  }

  @Override
  public JobView cancel(long id) {
    return views.job(jobs.cancel(id));
  }

  @Override
  public JobView fail(long id, Failure failure) {
    return views.job(jobs.fail(id, failure));
  }

  @Override
  public void holdUp(long id, @Nullable String waitingFor) {
    jobs.holdUp(id, waitingFor);
  }

  @Override
  public JobView retry(long id) {
    return views.job(jobs.retry(id));
  }

  @Override
  public Page<TaskView> tasks(long job, @Nullable String after, int limit) {
    return views.tasks(jobs.get(job), after, limit);
  }

  @Override
  public Page<Block> blocks(long job, @Nullable String after, int limit) {
    return blocks.list(jobs.get(job).id(), after, limit);
  }

  @Override
  public void raise(String event) {
    ledger.update(Key.event(Limits.name("event", event)), Long.class, () -> 0L, count -> count + 1);
    ledger.entries.signal(Sweeper.NOW);
  }

  @Override
  public List<WorkerView> workers() {
    return roster.views();
  }

  @Override
  public WorkerView setMode(String worker, WorkerView.Mode mode) {
    return roster.setMode(worker, mode);
  }

  @Override
  public ClusterView cluster() {
    return ledger.entries.cluster();
  }
}
