package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Waits for a job. A terminal gets a progress bar; anything else gets a line when a wait drags on.
 */
final class JobWatch {
  private static final int BAR_WIDTH = 24;
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long REMOTE_POLL_MILLIS = 100;

  private final PrintWriter err;

  /** The launcher knows whether standard error is a terminal; Java 17 does not. */
  private final boolean terminal = Boolean.getBoolean("tenon.terminal");

  private int stage = -1;
  private long stageStart;
  private JobView.Stage stageAtStart = new JobView.Stage("", 0, 0, 0, 0, 0);
  private String waiting = "";
  private long waitingSince;
  private boolean told;
  private boolean warned;
  private String shown = "";

  /** For a program, which draws the progress itself. */
  boolean asJson;

  interface Pause {
    boolean await() throws InterruptedException;
  }

  JobWatch(PrintWriter err) {
    this.err = err;
  }

  /** Waits through a master's restart too. The time of submission is 0 if it is not known yet. */
  Json onCluster(Servers cluster, long id, long submittedAt) throws InterruptedException {
    AtomicLong first = new AtomicLong(submittedAt);
    return untilEnded(
        () -> {
          JobView now = cluster.get("jobs/" + id, JobView.class);
          first.compareAndSet(0, now.submittedAt());
          if (now.submittedAt() != first.get()) {
            throw new TenonException(
                ErrorCode.FAILED,
                "The tracker's store has lost job "
                    + id
                    + ", and has another under its number; submit it again.");
          }
          return now;
        },
        () -> {
          Thread.sleep(REMOTE_POLL_MILLIS);
          return true;
        });
  }

  /** Returns the job's result, or throws its failure. */
  Json untilEnded(Supplier<JobView> look, Pause pause) throws InterruptedException {
    try {
      for (; ; pause.await()) {
        Optional<JobView> ended = poll(look);
        if (ended.isPresent()) {
          JobView job = ended.get();
          if (job.state() == JobView.State.SUCCEEDED) {
            return job.result();
          }
          throw requireNonNullElse(
                  job.failure(),
                  new Failure(ErrorCode.FAILED, "Job " + job.id() + " was cancelled."))
              .toException();
        }
      }
    } finally {
      draw("");
    }
  }

  private Optional<JobView> poll(Supplier<JobView> look) {
    try {
      JobView job = look.get();
      if (asJson) {
        String now =
            Json.of(
                    Map.of(
                        "stages",
                        job.stages().stream().skip(Math.max(0, job.stages().size() - 1)).toList()))
                .toString();
        if (!now.equals(shown)) {
          err.println(now);
        }
        shown = now;
      }
      waitFor(requireNonNullElse(job.waitingFor(), ""));
      if (!warned && job.progress() != null && !job.progress().warnings().isEmpty()) {
        warned = true;
        draw("");
        job.progress().warnings().forEach(warning -> err.println("Warning: " + warning));
      }
      if (terminal && !told && !job.stages().isEmpty()) {
        draw(bar(job.stages()));
      }
      return Optional.of(job).filter(JobView::ended);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.UNAVAILABLE) {
        throw e;
      }
      waitFor("a master: " + e.getMessage());
      return Optional.empty();
    }
  }

  private void waitFor(String reason) {
    // With several masters away, the error names each in turn.
    if (!reason.equals(waiting)
        && !(reason.startsWith("a master") && waiting.startsWith("a master"))) {
      waiting = reason;
      waitingSince = System.nanoTime();
      told = false;
    } else if (!reason.isEmpty() && !told && System.nanoTime() - waitingSince > QUIET_NANOS) {
      told = true;
      draw("");
      err.println("Waiting for " + Terminal.safe(reason));
    }
  }

  private String bar(List<JobView.Stage> stages) {
    JobView.Stage now = stages.get(stages.size() - 1);
    if (stage != stages.size()) {
      stage = stages.size();
      stageStart = System.nanoTime();
      stageAtStart = now;
    }
    return bar(stageAtStart, now, (System.nanoTime() - stageStart) / 1e9);
  }

  static String bar(JobView.Stage before, JobView.Stage now, double seconds) {
    int filled = (int) (now.progress() * BAR_WIDTH);
    String line =
        String.format(
            Locale.ROOT,
            "%-5s [%s%s] %3.0f%%",
            now.name(),
            "#".repeat(filled),
            "-".repeat(BAR_WIDTH - filled),
            now.progress() * 100);
    double gained = now.progress() - before.progress();
    if (gained <= 0 || seconds <= 0) {
      return line;
    }
    long left = Math.round((1 - now.progress()) * seconds / gained);
    return line
        + String.format(
            Locale.ROOT,
            "  %,d rows/s  %d:%02d left",
            Math.round(Math.max(0, now.rows() - before.rows()) / seconds),
            left / 60,
            left % 60);
  }

  private void draw(String line) {
    if (terminal) {
      EscapingWriter.bypass(err).print("\r" + Terminal.safe(line) + "\033[K");
      err.flush();
    }
  }
}
