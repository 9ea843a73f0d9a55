package dev.tenon.tracker.service;

import dev.tenon.tracker.feeds.ReaderHeartbeats;
import dev.tenon.tracker.jobs.Expiry;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Admissions;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The work that nobody asks for: taking back leases, waking tasks, finishing what a crash left half
 * done.
 */
final class Sweeper {

  /** After a longer pause, workers could not be heard, so their silence proves nothing. */
  private static final long MAX_PAUSE_MILLIS = 4000;

  private static final long EXPIRY_EVERY_MILLIS = 60_000;

  private final Ledger ledger;
  private final Entries entries;
  private final Jobs jobs;
  private final Workers workers;
  private final Dispatch dispatch;
  private final Duration keep;
  private long lastSweep = Long.MIN_VALUE / 2;
  private long listeningSince;
  private long nextExpiry;

  Sweeper(Ledger ledger, Jobs jobs, Workers workers, Dispatch dispatch, Duration keep) {
    this.ledger = ledger;
    entries = ledger.entries;
    this.jobs = jobs;
    this.workers = workers;
    this.dispatch = dispatch;
    this.keep = keep;
  }

  void sweep() {
    entries.refresh();
    if (!entries.leads()) {
      return;
    }
    long now = entries.now();
    if (now - lastSweep > MAX_PAUSE_MILLIS) {
      listeningSince = now;
    }
    Map<String, Workers.Seen> seen = workers.seen();
    Map<String, Long> counts = new HashMap<>();
    TaskPage.Facts facts =
        new TaskPage.Facts() {
          @Override
          public TaskPage.Holder holder(Task.Running running, LeaseId lease) {
            return judge(seen.get(running.session()), running, lease, now);
          }

          @Override
          public long count(String event) {
            return counts.computeIfAbsent(event, dispatch::count);
          }
        };
    AtomicBoolean work = new AtomicBoolean();
    for (Admissions.Ticket ticket : jobs.admissions().open()) {
      jobs.isolate(
          ticket.id(),
          () ->
              jobs.settle(ticket)
                  .filter(job -> review(job, facts, now))
                  .ifPresent(job -> work.set(true)));
    }
    // This also makes up for a signal that was lost, and ends a back-off.
    if (work.get()) {
      entries.signal(Dispatch.WORK);
    }
    seen.forEach(
        (session, last) -> {
          if (now - Math.max(listeningSince, last.at()) > last.leaseMillis()) {
            workers.noteLost(session, last);
          }
        });
    workers.forgetOld(seen, now);
    if (now >= nextExpiry) {
      nextExpiry = now + Math.min(EXPIRY_EVERY_MILLIS, keep.toMillis());
      jobs.catalogOnce();
      ReaderHeartbeats.forgetOld(entries, now);
      new Expiry(ledger, jobs).expire(now - keep.toMillis());
    }
    lastSweep = entries.now();
  }

  /** Says whether the job has a task to claim. */
  private boolean review(Job job, TaskPage.Facts facts, long now) {
    boolean work = false;
    for (int number : job.openPages()) {
      TaskPage page = jobs.applyToPage(job, number, old -> Change.to(old.review(job, facts, now)));
      jobs.fold(job, number, page);
      work |= page.tasks().stream().anyMatch(task -> task.claimable(job.round(), now));
      if (page.untouched()) {
        break;
      }
    }
    return work;
  }

  private TaskPage.Holder judge(
      Workers.@Nullable Seen seen, Task.Running running, LeaseId lease, long now) {
    Heartbeat beat = seen == null ? null : seen.heartbeat();
    long heard = Math.max(Math.max(listeningSince, running.since()), seen == null ? 0 : seen.at());
    if ((seen != null && beat == null && seen.at() >= running.since())
        || now - heard > (seen == null ? Workers.LEASE_MILLIS : seen.leaseMillis())) {
      return TaskPage.Holder.GONE;
    }
    boolean unaware =
        beat != null
            && beat.lastClaim() >= running.claim()
            && beat.held().stream().noneMatch(held -> held.lease().equals(lease));
    return unaware ? TaskPage.Holder.UNAWARE : TaskPage.Holder.HOLDS;
  }
}
