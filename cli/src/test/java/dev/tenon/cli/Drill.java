package dev.tenon.cli;

import static dev.tenon.cli.Cli.assertSameBytes;
import static dev.tenon.cli.Cli.join;
import static dev.tenon.cli.Processes.signal;
import static dev.tenon.cli.Processes.until;
import static dev.tenon.testing.Logs.writeLog;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Block;
import dev.tenon.api.ClusterView;
import dev.tenon.api.Page;
import dev.tenon.api.TaskView;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.tracker.Tenon;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Strikes a cluster while a join runs and a counter is being raised, and checks that nothing was
 * lost.
 */
final class Drill implements AutoCloseable {
  private static final List<Object> OPTIONS = List.of("--partitions", 8, "--block-rows", 40);

  final Servers api;
  private final Path dir;
  private final List<String> urls;
  private final Tenon client;
  private final List<Object> finished = new ArrayList<>();
  private final AtomicLong acknowledged = new AtomicLong();
  private long job;

  interface Fault {
    void strike() throws Exception;
  }

  Drill(Path dir, List<String> masters, List<String> urls, String secret) throws IOException {
    this.dir = dir;
    this.urls = urls;
    api = new Servers(urls);
    join(
            writeLog(dir.resolve("l.csv"), 160_000, 1),
            writeLog(dir.resolve("f.csv"), 80_000, 2),
            dir.resolve("expected"),
            OPTIONS)
        .ok();
    awaitOneCluster();
    client = Tenon.connect("tenon", masters, secret);
  }

  void run(String name, Fault fault) throws Exception {
    Path out = dir.resolve("out-" + ++job);
    AtomicBoolean counting = new AtomicBoolean(true);
    CompletableFuture<Void> counter =
        CompletableFuture.runAsync(
            () -> {
              while (counting.get()) {
                assertThat(client.state().counter("sum").add(1))
                    .isEqualTo(BigDecimal.valueOf(acknowledged.incrementAndGet()));
                LockSupport.parkNanos(5_000_000);
              }
            },
            work -> new Thread(work).start());
    CompletableFuture<Cli> joining =
        CompletableFuture.supplyAsync(
            () ->
                join(
                    dir.resolve("l.csv"),
                    dir.resolve("f.csv"),
                    out,
                    OPTIONS,
                    "--server",
                    String.join(",", urls)),
            work -> new Thread(work).start());
    until(() -> assertThat(api.list("jobs/" + job + "/blocks?limit=1", Block.class)).isNotEmpty());
    assertThat(out.resolve("report.json")).doesNotExist();
    long start = System.nanoTime();
    fault.strike();
    JoinReport report = joining.get(2, TimeUnit.MINUTES).report();
    awaitOneCluster();
    counting.set(false);
    counter.get(2, TimeUnit.MINUTES);

    assertSameBytes(out, dir.resolve("expected"));
    assertThat(client.state().counter("sum").get())
        .isEqualTo(BigDecimal.valueOf(acknowledged.get()));
    assertThat(indexedBlocks()).isEqualTo(report.blocks());
    finished.add(history(job));
    assertThat(LongStream.rangeClosed(1, job).mapToObj(this::history))
        .as("no finished job runs again")
        .containsExactlyElementsOf(finished);
    assertThat(client.tracker().jobs(null, 100).items()).hasSize(finished.size());
    System.out.printf(
        Locale.ROOT,
        "Drill: %s: whole after %.1f s, with %d additions so far%n",
        name,
        (System.nanoTime() - start) / 1e9,
        acknowledged.get());
  }

  /** Signals a worker while it holds a task, and reports when that task is free for others. */
  void signalAndTime(Process worker, String name, String signal) throws Exception {
    Supplier<Boolean> holds =
        () ->
            api.list("jobs/" + job + "/tasks", TaskView.class).stream()
                .anyMatch(
                    task -> task.state() == TaskView.State.RUNNING && name.equals(task.worker()));
    until(() -> assertThat(holds.get()).isTrue());
    signal(worker, signal);
    long start = System.nanoTime();
    until(() -> assertThat(holds.get()).isFalse());
    System.out.printf(
        Locale.ROOT,
        "Drill: a task is queued again %.2f s after SIG%s%n",
        (System.nanoTime() - start) / 1e9,
        signal);
  }

  private Object history(long id) {
    return List.of(client.tracker().job(id), client.tracker().tasks(id, null, 100));
  }

  private long indexedBlocks() {
    Page<Block> page = client.tracker().blocks(job, null, 1000);
    long count = page.items().size();
    for (; page.next() != null; count += page.items().size()) {
      page = client.tracker().blocks(job, page.next(), 1000);
    }
    return count;
  }

  /** Every master is ready, and sees all the masters and both workers. */
  private void awaitOneCluster() {
    until(
        () ->
            assertThat(urls)
                .allSatisfy(
                    url -> {
                      Servers one = new Servers(List.of(url));
                      assertThat(one.get("cluster", ClusterView.class))
                          .satisfies(view -> assertThat(view.notReady()).isNull())
                          .satisfies(view -> assertThat(view.masters()).hasSameSizeAs(urls));
                      assertThat(one.list("workers", WorkerView.class))
                          .hasSize(2)
                          .allMatch(worker -> worker.heartbeatAgeMillis() < 1000);
                    }));
  }

  @Override
  public void close() {
    client.close();
  }
}
