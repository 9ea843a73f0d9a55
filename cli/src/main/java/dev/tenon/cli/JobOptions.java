package dev.tenon.cli;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.exec.ExecReport;
import dev.tenon.api.exec.ExecSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.jobs.exec.ExecJob;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.service.Link;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a job runs, and the running of it. */
final class JobOptions {
  private static final long LOCAL_POLL_MILLIS = 250;

  @Option(
      names = "--server",
      order = 900,
      split = ",",
      paramLabel = "URL",
      description = "Run on the cluster of these masters, and not in this process.")
  List<String> servers = List.of();

  @Option(
      names = "--detach",
      order = 901,
      description = "With --server: print the job and return at once.")
  private boolean detach;

  @Option(
      names = "--worker-label",
      order = 902,
      split = ",",
      paramLabel = "LABEL",
      description = "With --server: run only on workers with these labels.")
  List<String> labels = List.of();

  @Option(
      names = "--time-limit",
      order = 903,
      converter = Units.Span.class,
      paramLabel = "SPAN",
      description = "How long one attempt at a task may take (default: no limit).")
  private long timeLimit;

  @Option(
      names = "--worker",
      order = 904,
      paramLabel = "NAME",
      description = "With --server: run only on the worker of this name.")
  private @Nullable String pinned;

  @Option(
      names = "--json-progress",
      order = 905,
      description = "Write each change of the job's progress to standard error, as a line of JSON.")
  private boolean jsonProgress;

  /**
   * What runs the job in this process, where the command knows it. Searching the class path for it
   * takes long.
   */
  @Nullable JobType type;

  /** Starts what a job in this process needs beside its worker. */
  BiConsumer<Link, Resources> beside = (link, resources) -> {};

  /** For a job that keeps the limit itself, in place of the tracker, which would try again. */
  long takeTimeLimit() {
    long taken = timeLimit;
    timeLimit = 0;
    return taken;
  }

  /**
   * Runs the job, and prints its result. The memory is for a job in this process; 0 is the default.
   */
  int run(Subcommand command, JobRequest given, long memory, Function<Json, String> readable)
      throws InterruptedException {
    return runThen(
        command, given, memory, result -> command.print(result, () -> readable.apply(result)));
  }

  /** The same for a command that prints the result itself, and gives the exit status. */
  int runThen(Subcommand command, JobRequest given, long memory, ToIntFunction<Json> print)
      throws InterruptedException {
    if (servers.isEmpty() && (detach || !labels.isEmpty() || !given.labels().isEmpty())) {
      throw badInput("--detach and --worker-label need --server.");
    }
    JobRequest asked =
        given
            .withKey(requireNonNullElse(given.key(), UUID.randomUUID().toString()))
            .withLabels(labels.isEmpty() ? given.labels() : labels)
            .withTimeLimit(Duration.ofMillis(timeLimit == 0 ? given.timeLimitMillis() : timeLimit));
    JobRequest request = ExecSpec.complete(pin(asked));
    JobWatch watch = new JobWatch(command.err());
    watch.asJson = jsonProgress;
    Json result;
    if (servers.isEmpty()) {
      result = inProcess(request, memory, watch);
    } else {
      Servers cluster = new Servers(servers);
      JobView job =
          new RetryPolicy(Duration.ofSeconds(10))
              .call(() -> cluster.post("jobs", request, JobView.class));
      if (detach) {
        return command.print(job, () -> "Job " + job.id() + " is submitted.");
      }
      command.err().println("Submitted as job " + job.id() + ".");
      result = watch.onCluster(cluster, job.id(), job.submittedAt());
    }
    int status = print.applyAsInt(result);
    return request.type().equals(ExecSpec.TYPE) && result.as(ExecReport.class).failed() > 0
        ? ErrorCode.FAILED.exitStatus()
        : status;
  }

  private JobRequest pin(JobRequest request) {
    if (pinned == null) {
      return request;
    }
    if (servers.isEmpty()) {
      throw badInput("--worker needs --server.");
    }
    List<String> all = new ArrayList<>(request.labels());
    all.add(WorkerSettings.labelOf(pinned));
    return request.withLabels(all);
  }

  private Json inProcess(JobRequest request, long memory, JobWatch watch)
      throws InterruptedException {
    WorkerSettings settings =
        WorkerSettings.local(memory == 0 ? WorkerSettings.defaultMemory() : memory);
    List<JobType> types = type == null ? Worker.installedTypes() : List.of(type);
    if (type instanceof ExecJob exec) {
      settings = settings.withLabels(exec.labels());
    } else if (request.type().equals(ExecSpec.TYPE)) {
      throw badInput("Only workers have named commands; add --server, or use 'tenon exec'.");
    }
    try (Services services = Services.inProcess();
        Resources resources = new Resources()) {
      Semaphore changed = new Semaphore(0);
      services.listen(signal -> changed.release());
      long id = services.tracker().submit(request).id();
      if (types.stream().noneMatch(one -> one.name().equals(request.type()))) {
        throw badInput(
            "There is no job type %s here; name its jar in TENON_CLASSPATH.", request.type());
      }
      Worker worker = Worker.start(services, settings, types);
      try (worker) {
        if (type instanceof ExecJob) {
          // Unlike any other task, a command would outlive this process.
          resources.add(worker);
          resources.closeOnExit();
        }
        beside.accept(services, resources);
        return watch.untilEnded(
            () -> services.tracker().job(id),
            () -> changed.tryAcquire(LOCAL_POLL_MILLIS, TimeUnit.MILLISECONDS));
      }
    }
  }
}
