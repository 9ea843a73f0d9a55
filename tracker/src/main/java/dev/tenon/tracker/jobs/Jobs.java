package dev.tenon.tracker.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.spec.Specs;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.ledger.Entries;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.ledger.Signals;
import dev.tenon.tracker.state.Admissions;
import dev.tenon.tracker.state.CatalogPage;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.JobOutput;
import dev.tenon.tracker.state.Task;
import dev.tenon.tracker.state.TaskPage;
import dev.tenon.tracker.state.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The life of a job across its entries. Whoever finds a series of steps half done completes it. */
public final class Jobs {
  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

  private final Ledger ledger;
  private final Entries entries;
  private final Catalog catalog;

  public Jobs(Ledger ledger) {
    this.ledger = ledger;
    this.entries = ledger.entries;
    catalog = new Catalog(ledger);
  }

  public Job submit(JobRequest given) {
    JobRequest request =
        given
            .withSpec(Specs.normal(given.type(), given.spec()))
            .withKey(requireNonNullElse(given.key(), UUID.randomUUID().toString()));
    String index = Key.request(requireNonNull(request.key()));
    long now = entries.now();
    // A key is indexed before its ticket goes, so with an unchanged list of tickets one of the two
    // has it.
    long id =
        ledger.apply(
            Key.ADMISSIONS,
            Admissions.class,
            () -> Admissions.EMPTY,
            admissions ->
                ledger
                    .find(index, Long.class)
                    .map(known -> new Change<>(admissions, known))
                    .orElseGet(() -> admissions.admit(request, now)));
    admissions().ticket(id).ifPresent(this::settle);
    Job job = get(id);
    if (!job.request().type().equals(request.type())
        || !(job.request().spec().equals(request.spec())
            || Specs.migrated(request.type(), job.request().spec())
                .as(JsonNode.class)
                .equals(request.spec().as(JsonNode.class)))) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The key " + request.key() + " belongs to job " + id + ", which has another spec.");
    }
    return job;
  }

  public Job cancel(long id) {
    long now = entries.now();
    return advance(get(id), job -> job.cancel(now));
  }

  Job fail(long id, Failure failure) {
    long now = entries.now();
    return advance(get(id), job -> job.fail(failure, now));
  }

  void holdUp(long id, @Nullable String waitingFor) {
    long now = entries.now();
    ledger.update(
        Key.obstacle(get(id).id()), Wait.class, () -> Wait.NONE, wait -> wait.on(waitingFor, now));
  }

  Wait obstacle(long id) {
    return ledger.find(Key.obstacle(id), Wait.class).orElse(Wait.NONE);
  }

  Job retry(long id) {
    Job job = get(id);
    if (job.end() != null && job.end().state() == JobView.State.SUCCEEDED) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Job " + id + " has succeeded; only a failed or cancelled job can be retried.");
    }
    Long replacedBy = output(id).replacedBy();
    if (replacedBy != null || ledger.version(Key.unreadable(id)) > 0) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "Job "
              + id
              + " cannot be retried, since "
              + (replacedBy != null
                  ? "job " + replacedBy + " has replaced its output"
                  : "its entry could not be read")
              + "; submit it anew.");
    }
    long now = entries.now();
    if (job.end() != null) {
      updateAdmissions(admissions -> admissions.reopen(job, now))
          .ticket(id)
          .ifPresent(this::settle);
    }
    return get(id);
  }

  /** Does what a ticket still asks for, and returns its job if that runs. */
  public Optional<Job> settle(Admissions.Ticket ticket) {
    if (ticket.request() != null) {
      entries.createAll(
          Map.of(
              Key.job(ticket.id()),
              Json.of(Job.of(ticket.id(), ticket.request(), ticket.at(), ticket.round()))
                  .toString(),
              Key.request(ticket.key()),
              Long.toString(ticket.id())));
      entries.signal(Dispatch.WORK);
      updateAdmissions(admissions -> admissions.created(ticket.id()));
    }
    Optional<Job> running =
        find(ticket.id())
            .map(
                job ->
                    advance(
                        job,
                        same ->
                            same.retry(ticket.round(), same.end() != null && hasBlocks(same.id()))))
            .filter(job -> job.end() == null);
    if (running.isEmpty()) {
      find(ticket.id()).filter(job -> job.end() != null).ifPresent(catalog::note);
      updateAdmissions(admissions -> admissions.close(ticket.id(), ticket.round()));
    }
    return running;
  }

  /** Lets the job take in a page that may have finished or failed. */
  public Job fold(Job job, int number, TaskPage page) {
    long now = entries.now();
    return advance(job, current -> current.fold(job.step(), number, page, now));
  }

  private Job advance(Job seen, UnaryOperator<Job> transition) {
    if (transition.apply(seen).equals(seen)) {
      return seen;
    }
    Job job = ledger.update(Key.job(seen.id()), Job.class, () -> get(seen.id()), transition);
    if (job.end() != null) {
      if (seen.end() == null) {
        logEnd(job, job.end());
      }
      entries.signal(Signals.endOf(job.id()));
      catalog.note(job);
      updateAdmissions(admissions -> admissions.close(job.id(), job.round()));
    } else if (job.step() != seen.step() || job.round() != seen.round()) {
      entries.signal(Dispatch.WORK);
    }
    return job;
  }

  void forgetDataset(long id) {
    ledger.find(Key.dataset(id), Dataset.class).stream()
        .flatMap(dataset -> Key.datasetPaths(dataset).stream())
        .filter(path -> ledger.find(path, Long.class).equals(Optional.of(id)))
        .forEach(entries::delete);
    entries.delete(Key.dataset(id));
  }

  /** Those that have a dataset, oldest first. */
  public Stream<Job> withDatasets() {
    return ledger.keys(Key.DATASETS).stream()
        .flatMap(key -> find(Long.parseLong(key.substring(Key.DATASETS.length()))).stream());
  }

  public boolean hasBlocks(long id) {
    return !entries.keys(Key.extents(id), null, 1, false).isEmpty();
  }

  static long idOf(String key) {
    return Long.parseLong(key.substring(Key.JOBS.length()));
  }

  public Admissions admissions() {
    return ledger.find(Key.ADMISSIONS, Admissions.class).orElse(Admissions.EMPTY);
  }

  private Admissions updateAdmissions(UnaryOperator<Admissions> transition) {
    return ledger.update(Key.ADMISSIONS, Admissions.class, () -> Admissions.EMPTY, transition);
  }

  public Optional<Job> find(long id) {
    return read(id).filter(job -> !job.expired());
  }

  /** An entry that cannot be read is kept aside, and a job that has failed takes its place. */
  Optional<Job> read(long id) {
    Entries.Entry entry = entries.get(Key.job(id));
    try {
      return Optional.ofNullable(entry).map(found -> ledger.parse(Key.job(id), found, Job.class));
    } catch (TenonException e) {
      long now = entries.now();
      Admissions.Ticket ticket =
          admissions().ticket(id).orElse(new Admissions.Ticket(id, "unreadable-" + id, 0, null, 0));
      JobRequest request = JobRequest.of("unreadable", Map.of()).withKey(ticket.key());
      Job failed = Job.of(id, request, ticket.at(), ticket.round()).fail(Failure.of(e), now);
      entries.createAll(
          Map.of(Key.unreadable(id), Json.of(requireNonNull(entry).json()).toString()));
      if (entries.replace(Key.job(id), entry, Json.of(failed).toString())) {
        LOG.warn(
            "Job {} has failed; its entry is kept as {}. {}",
            id,
            Key.unreadable(id),
            e.getMessage());
      }
      return read(id);
    }
  }

  /** Does some work on one job. A fault in it fails that job, and is no concern of the caller's. */
  public void isolate(long id, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      Failure failure = Failure.of(e);
      if (failure.code() == ErrorCode.UNAVAILABLE) {
        throw e;
      }
      if (find(id).filter(job -> job.end() == null).isPresent()) {
        LOG.warn("Job {} fails, and the others go on: {}", id, failure.message(), e);
        fail(id, new Failure(ErrorCode.FAILED, failure.message()));
      }
    }
  }

  boolean holds(LeaseId lease) {
    return find(lease.job())
        .filter(job -> job.runs(lease) && page(job, lease.task() / TaskPage.SIZE).holds(lease))
        .isPresent();
  }

  /**
   * Throws unless the lease holds. It then holds for as long as these entries have these versions.
   */
  Map<String, Long> fence(LeaseId lease) {
    Map<String, Long> versions =
        find(lease.job()).filter(job -> job.runs(lease)).stream()
            .flatMap(
                job -> Stream.of(Key.job(job.id()), pageKey(job, lease.task() / TaskPage.SIZE)))
            .collect(Collectors.toMap(key -> key, ledger::version));
    if (versions.isEmpty() || !holds(lease)) {
      throw new TenonException(
          ErrorCode.LEASE_LOST,
          "This attempt no longer holds its task in job " + lease.job() + ".");
    }
    return versions;
  }

  /** The ledger for an attempt, whose writes are refused in the store once its lease is lost. */
  public Ledger fencedBy(LeaseId lease) {
    return ledger.fencedBy(() -> fence(lease));
  }

  public Progresses progresses() {
    return new Progresses(ledger);
  }

  public JobOutput output(long id) {
    return ledger.find(Key.output(id), JobOutput.class).orElse(JobOutput.NONE);
  }

  /** The outputs of a page of jobs, read at once. */
  LongFunction<JobOutput> outputs(List<Long> ids) {
    Map<Long, JobOutput> found = ledger.findAll(ids, Key::output, JobOutput.class);
    return id -> found.getOrDefault(id, JobOutput.NONE);
  }

  public Job get(long id) {
    return find(id)
        .orElseThrow(() -> new TenonException(ErrorCode.NOT_FOUND, "There is no job " + id + "."));
  }

  /** A page of the step that the job is in. */
  TaskPage page(Job job, int number) {
    return ledger.find(pageKey(job, number), TaskPage.class).orElseGet(() -> unwritten(job));
  }

  /**
   * The open pages of the step that the job is in, up to the first that no worker has claimed from.
   */
  List<TaskPage> touchedPages(Job job) {
    List<TaskPage> pages = new ArrayList<>();
    isolate(
        job.id(),
        () -> {
          for (int number : job.openPages()) {
            pages.add(page(job, number));
            if (pages.get(pages.size() - 1).untouched()) {
              break;
            }
          }
        });
    return pages;
  }

  Task latestPlanner(Job job) {
    return ledger
        .find(Key.tasks(job, job.step() / 2 * 2, 0, 0), TaskPage.class)
        .orElse(TaskPage.PLAN)
        .tasks()
        .get(0);
  }

  /** The state and type of each open job and, if asked for, of all others. */
  NavigableMap<Long, CatalogPage.Line> lines(boolean ended) {
    Admissions admissions = admissions();
    NavigableMap<Long, CatalogPage.Line> lines =
        ended ? catalog.ended(admissions) : new TreeMap<>();
    admissions.open().stream()
        .flatMap(ticket -> find(ticket.id()).stream())
        .forEach(
            job ->
                lines.put(
                    job.id(),
                    new CatalogPage.Line(
                        job.request().type(),
                        job.end() == null ? JobView.State.RUNNING : job.end().state(),
                        job.round())));
    return lines;
  }

  /** Enters the jobs of a store from before there was a catalog. */
  public void catalogOnce() {
    if (entries.get(Key.CATALOGUED) == null) {
      ledger.keys(Key.JOBS).stream()
          .flatMap(key -> read(idOf(key)).stream())
          .filter(job -> job.end() != null)
          .forEach(catalog::note);
      entries.createAll(Map.of(Key.CATALOGUED, "true"));
    }
  }

  TaskPage stagePage(Job job, int stage, int number) {
    return ledger
        .find(stageKey(job, stage, number), TaskPage.class)
        .orElseThrow(() -> expired(job));
  }

  public <R> R applyToPage(
      Job job, int number, Function<TaskPage, Change<TaskPage, R>> transition) {
    return ledger.apply(pageKey(job, number), TaskPage.class, () -> unwritten(job), transition);
  }

  private static TaskPage unwritten(Job job) {
    if (!job.planning()) {
      throw expired(job);
    }
    return TaskPage.PLAN;
  }

  private static TenonException expired(Job job) {
    return new TenonException(ErrorCode.NOT_FOUND, "Job " + job.id() + " has expired.");
  }

  private static String pageKey(Job job, int number) {
    return job.planning()
        ? Key.tasks(job, job.step(), 0, 0)
        : stageKey(job, job.stages().size() - 1, number);
  }

  private static String stageKey(Job job, int stage, int number) {
    return Key.tasks(job, stage * 2 + 1, job.stages().get(stage).planToken(), number);
  }

  private static void logEnd(Job job, Job.End end) {
    try (MDC.MDCCloseable unused = MDC.putCloseable("job", Long.toString(job.id()))) {
      LOG.info(
          "Job {} ({}) has ended as {}{}",
          job.id(),
          job.request().type(),
          end.state(),
          end.failure() == null ? "." : ": " + Json.of(end.failure().message()));
    }
  }
}
