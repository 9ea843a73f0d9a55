package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.Endpoint;
import dev.tenon.api.JobView;
import dev.tenon.api.Tokens;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.rest.RestServer;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.service.Services;
import dev.tenon.worker.Worker;
import dev.tenon.worker.WorkerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** A tracker, its REST API and one worker in this JVM. */
final class LocalCluster implements AutoCloseable {
  volatile Keyring keyring = Keyring.of(Tokens.NONE);
  final Services services = Services.inProcess();
  final Sources sources = services.sources();
  private final Path root;
  private final long memory;
  private Worker worker;
  private RestServer rest;

  LocalCluster(Path root, long memory) {
    this.root = root;
    this.memory = memory;
    startWorker();
  }

  private void startWorker() {
    worker =
        Worker.start(
            services,
            new WorkerSettings(WorkerInfo.newSession("w"), 1, List.of(), List.of(root), memory),
            Worker.installedTypes());
  }

  /** Interrupts whatever the worker is doing. */
  void replaceWorker() {
    worker.close();
    startWorker();
  }

  List<String> server() {
    rest =
        rest == null
            ? new RestServer(
                Endpoint.loopback(0, Tokens.NONE, List.of(root)),
                () -> keyring,
                services,
                new MasterInstallation(List.of(root)))
            : rest;
    return List.of("--server", rest.url());
  }

  long submit(JoinSpec spec) {
    return services.tracker().submit(spec.request()).id();
  }

  JobView awaitJob(long id, Predicate<JobView> until) {
    return await()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Processes.PATIENCE)
        .until(() -> services.tracker().job(id), job -> job.ended() || until.test(job));
  }

  /** Until the job has done all that it can with the files so far. */
  void awaitIdle(long id) {
    services.sweep();
    awaitJob(id, job -> job.waitingFor() != null && job.waitingFor().contains("source:"));
  }

  JoinReport report(long id) {
    JobView job = awaitJob(id, running -> false);
    assertThat(job.failure()).isNull();
    return job.result().as(JoinReport.class).withStages(List.of());
  }

  @Override
  public void close() {
    worker.close();
    if (rest != null) {
      rest.close();
    }
    services.close();
  }
}
