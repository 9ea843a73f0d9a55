package dev.tenon.tracker.jobs;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tokens;
import dev.tenon.api.WorkerView;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.spi.Plan;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Protocol;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.state.Admissions;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Serves workers: hands out tasks, and takes what they report under a current token. */
public final class Dispatcher implements Dispatch {
  private static final int RESULT_PAGES = 16;

  private final Entries entries;
  private final Jobs jobs;
  private final Workers workers;

  // A master that does not know its tokens yet must not pass for one that has none.
  private volatile Function<String, Tokens.@Nullable Role> roles =
      digest -> {
        throw new TenonException(ErrorCode.UNAVAILABLE, "The master is starting; try again.");
      };

  private record PageId(long job, long submittedAt, int round, int step, int number) {}

  public Dispatcher(Entries entries, Jobs jobs, Workers workers) {
    this.entries = entries;
    this.jobs = jobs;
    this.workers = workers;
  }

  /** Says how {@link #roleOf} is answered. */
  public void useRoles(Function<String, Tokens.@Nullable Role> roles) {
    this.roles = roles;
  }

  @Override
  public Tokens.@Nullable Role roleOf(String digest) {
    return roles.apply(digest);
  }

  @Override
  public Heartbeat.Reply heartbeat(Heartbeat heartbeat) {
    WorkerInfo worker = heartbeat.worker();
    if (worker.protocol() != Protocol.CURRENT) {
      throw new TenonException(
          ErrorCode.FORBIDDEN,
          Protocol.mismatch("the worker " + worker.name(), worker.protocol(), "the master"));
    }
    workers.admit(heartbeat);
    return new Heartbeat.Reply(
        workers.modes().of(heartbeat.worker().session()),
        heartbeat.held().stream()
            .map(Heartbeat.Held::lease)
            .filter(lease -> !holds(lease))
            .toList());
  }

  @Override
  public List<Lease> exchange(Exchange exchange) {
    WorkerInfo worker = exchange.worker();
    if (worker.protocol() != Protocol.CURRENT) {
      // Its heartbeats are told why.
      return List.of();
    }
    List<Report> reports = exchange.reports();
    int wanted = exchange.wanted();
    reports.stream()
        .collect(
            Collectors.groupingBy(
                report -> pageOf(report.lease()), LinkedHashMap::new, Collectors.toList()))
        .forEach((page, own) -> jobs.isolate(page.job(), () -> take(page, own)));
    if (reports.stream()
        .anyMatch(
            report -> report instanceof Report.Parked || report instanceof Report.HandedBack)) {
      entries.signal(Signals.SWEEP);
    }
    List<Lease> leases = new ArrayList<>();
    if (wanted > 0 && workers.modes().of(worker.session()) == WorkerView.Mode.ENABLED) {
      Task.Running holder = new Task.Running(worker.session(), exchange.claim(), entries.now());
      for (Admissions.Ticket ticket : jobs.admissions().open()) {
        if (leases.size() == wanted) {
          break;
        }
        jobs.find(ticket.id())
            .filter(job -> job.end() == null && worker.canRun(job.request()))
            .ifPresent(job -> jobs.isolate(job.id(), () -> claim(job, holder, wanted, leases)));
      }
    }
    return leases;
  }

  private void claim(Job job, Task.Running holder, int wanted, List<Lease> leases) {
    for (int number : job.openPages()) {
      int room = wanted - leases.size();
      if (room == 0) {
        return;
      }
      leases.addAll(jobs.applyToPage(job, number, page -> page.claim(job, holder, room)));
    }
  }

  private void take(PageId id, List<Report> reports) {
    Job job = jobs.find(id.job()).filter(found -> found.runs(reports.get(0).lease())).orElse(null);
    if (job == null) {
      return;
    }
    for (Report report : reports) {
      if (report instanceof Report.Planned planned && holds(planned.lease())) {
        writePages(job, planned);
      }
    }
    long now = entries.now();
    jobs.fold(
        job,
        id.number(),
        jobs.applyToPage(job, id.number(), page -> Change.to(page.report(job, reports, now))));
  }

  /**
   * Under the planner's token, so that nothing points to them unless this very plan is accepted.
   */
  private void writePages(Job job, Report.Planned planned) {
    LeaseId lease = planned.lease();
    List<Plan.Task> tasks = planned.stage().tasks();
    Map<String, String> pages = new HashMap<>();
    for (int first = 0; first < tasks.size(); first += TaskPage.SIZE) {
      pages.put(
          Key.tasks(job, lease.step() + 1, lease.token(), first / TaskPage.SIZE),
          Json.of(
                  TaskPage.of(
                      first, tasks.subList(first, Math.min(tasks.size(), first + TaskPage.SIZE))))
              .toString());
    }
    entries.createAll(pages);
  }

  private static PageId pageOf(LeaseId lease) {
    return new PageId(
        lease.job(),
        lease.submittedAt(),
        lease.round(),
        lease.step(),
        lease.task() / TaskPage.SIZE);
  }

  private boolean holds(LeaseId lease) {
    AtomicBoolean holds = new AtomicBoolean();
    jobs.isolate(lease.job(), () -> holds.set(jobs.holds(lease)));
    return holds.get();
  }

  @Override
  public void confirm(LeaseId lease) {
    jobs.fence(lease);
  }

  @Override
  public void commit(LeaseId lease, List<Block> committed) {
    confirm(lease);
    new BlockIndex(jobs.fencedBy(lease)).append(lease.job(), committed);
  }

  @Override
  public void show(LeaseId lease, int partition, JoinProgress progress) {
    confirm(lease);
    new Progresses(jobs.fencedBy(lease)).put(jobs.get(lease.job()), partition, progress);
  }

  @Override
  public Page<Json> results(LeaseId lease, @Nullable String after) {
    confirm(lease);
    Job job = jobs.get(lease.job());
    int pages = job.stages().isEmpty() ? 0 : job.lastStage().pages();
    int from = (int) Page.number(after, 0);
    int to = Math.min(pages, from + RESULT_PAGES);
    return new Page<>(
        IntStream.range(from, to)
            .boxed()
            .flatMap(
                number -> jobs.stagePage(job, job.stages().size() - 1, number).results().stream())
            .toList(),
        to < pages ? Integer.toString(to) : null);
  }

  @Override
  public void declare(LeaseId lease, Dataset dataset) {
    Ledger fenced = jobs.fencedBy(lease);
    new StoredDatasets(fenced, jobs, new BlockIndex(fenced)).declare(lease.job(), dataset);
  }

  @Override
  public void dropBlocks(LeaseId lease) {
    confirm(lease);
    Ledger fenced = jobs.fencedBy(lease);
    fenced.deleteAll(Key.extents(lease.job()));
    fenced.deleteAll(Key.blocks(lease.job()));
  }

  @Override
  public void claimOutput(LeaseId lease, List<String> paths, boolean anew) {
    confirm(lease);
    OutputClaims claims = new OutputClaims(jobs.fencedBy(lease), jobs);
    JobRequest request = jobs.get(lease.job()).request();
    if (request.type().equals(DeleteSpec.TYPE)) {
      new OutputRelease(jobs.fencedBy(lease), jobs, lease.job(), paths)
          .run(request.spec().as(DeleteSpec.class));
    } else if (anew) {
      claims.replace(lease.job(), paths);
    } else {
      claims.add(lease.job(), paths);
    }
  }

  @Override
  public long count(String event) {
    Entries.Entry entry = entries.get(Key.event(event));
    return entry == null ? 0 : entry.version();
  }

  @Override
  public long now() {
    return entries.now();
  }

  @Override
  public void leave(String session) {
    workers.record(session, null);
    entries.signal(Signals.SWEEP);
  }
}
