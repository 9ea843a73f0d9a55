package dev.tenon.cli;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ClusterView;
import dev.tenon.api.JobView;
import dev.tenon.api.TaskView;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinProgress;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.api.source.SourceView;
import dev.tenon.formats.rows.Times;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster, its workers and its jobs for a person. */
final class ClusterText {
  private ClusterText() {}

  static String cluster(ClusterView cluster) {
    return "Cluster "
        + cluster.name()
        + (cluster.notReady() == null ? " is ready." : " is not ready: " + cluster.notReady())
        + "\nMasters: "
        + String.join(", ", cluster.masters())
        + " ("
        + cluster.masters().size()
        + " of "
        + cluster.expectedMasters()
        + ")"
        + "\nStore:   "
        + cluster.store();
  }

  static String workers(List<WorkerView> workers) {
    return workers.isEmpty()
        ? "No worker is connected; start one with 'tenon worker'."
        : table(
            List.of("WORKER", "MODE", "RUNNING", "SLOTS", "HEARD", "LABELS"),
            workers.stream()
                .map(
                    worker ->
                        List.of(
                            worker.name(),
                            Terminal.word(worker.mode()),
                            Terminal.count(worker.running()),
                            Terminal.count(worker.slots()),
                            worker.heartbeatAgeMillis() / 1000 + " s ago",
                            String.join(",", worker.labels()))));
  }

  static String jobs(List<JobView> jobs) {
    return jobs.isEmpty()
        ? "No jobs; submit one with 'tenon join --server URL ...'."
        : table(
            List.of("JOB", "TYPE", "STATE", "SUBMITTED", "DETAIL"),
            jobs.stream()
                .map(
                    job ->
                        List.of(
                            Long.toString(job.id()),
                            job.type(),
                            job.ended() ? Terminal.word(job.state()) : Terminal.word(job.phase()),
                            Instant.ofEpochSecond(job.submittedAt() / 1000).toString(),
                            soFar(job) + detail(job))));
  }

  static String job(JobView job, List<TaskView> tasks) {
    String text = jobs(List.of(job));
    if (job.progress() != null) {
      text += "\n\n" + progress(job.progress());
    }
    if (!job.stages().isEmpty()) {
      text +=
          "\n\n"
              + table(
                  List.of("STAGE", "TASKS", "DONE", "ROWS"),
                  job.stages().stream()
                      .map(
                          stage ->
                              List.of(
                                  stage.name(),
                                  Terminal.count(stage.tasks()),
                                  Terminal.count(stage.done()),
                                  Terminal.count(stage.rows()))))
              + "\n\n"
              + table(
                  List.of("TASK", "PARTITION", "STATE", "WORKER", "ATTEMPTS", "DETAIL"),
                  tasks.stream()
                      .map(
                          task ->
                              List.of(
                                  Integer.toString(task.index()),
                                  task.partition() < 0 ? "" : Integer.toString(task.partition()),
                                  Terminal.word(task.state()),
                                  requireNonNullElse(task.worker(), ""),
                                  Integer.toString(task.token()),
                                  task.waitingFor() != null
                                      ? "waits for " + task.waitingFor()
                                      : task.failure() == null ? "" : task.failure().message())));
    }
    return job.state() == JobView.State.SUCCEEDED
        ? text + "\n\nResult: " + Terminal.safe(job.result().toString())
        : text;
  }

  private static String progress(JoinProgress progress) {
    return table(
            List.of(
                "SIDE",
                "READ",
                "MATCHED",
                "UNMATCHED",
                "MATCH RATE",
                "LATE",
                "INVALID",
                "WATERMARK"),
            Stream.of(
                    sideRow("leader", progress.leader()), sideRow("follower", progress.follower()))
                .filter(row -> !row.isEmpty()))
        + progress.warnings().stream()
            .map(warning -> "\nWarning: " + Terminal.safe(warning))
            .collect(Collectors.joining());
  }

  private static List<String> sideRow(String name, JoinProgress.@Nullable Side side) {
    return side == null
        ? List.of()
        : List.of(
            name,
            Terminal.count(side.read()),
            Terminal.count(side.decided().matched()),
            Terminal.count(side.decided().unmatched()),
            rate(side),
            Terminal.count(side.decided().late()),
            Terminal.count(side.decided().invalid()),
            side.watermark() == null ? "-" : Times.text(side.watermark()));
  }

  private static String rate(JoinProgress.Side side) {
    return side.matchRate() == null
        ? "-"
        : String.format(Locale.ROOT, "%.1f%%", side.matchRate() * 100);
  }

  /** What goes before a running join's detail. */
  private static String soFar(JobView job) {
    JoinProgress progress = job.progress();
    if (progress == null || progress.leader() == null || job.ended()) {
      return "";
    }
    long late =
        progress.leader().decided().late()
            + (progress.follower() == null ? 0 : progress.follower().decided().late());
    return Terminal.count(progress.pairs(), "pair")
        + (progress.leader().matchRate() == null ? "" : ", " + rate(progress.leader()) + " matched")
        + (late == 0 ? "" : ", " + Terminal.count(late) + " late")
        + "; ";
  }

  static String source(SourceView source) {
    SourceSpec spec = source.spec();
    return "Source "
        + spec.name()
        + " is "
        + (source.finished()
            ? "finished"
            : source.closing() ? "finishing, once its folder's last files are in" : "open")
        + Terminal.safe(
            "; key "
                + String.join(",", spec.key())
                + (spec.watch() == null ? "" : ", watching " + spec.watch()))
        + ".\n"
        + table(
            List.of(
                "PARTITION",
                "FILES",
                "LATEST TIMESTAMP",
                "COMPLETE THROUGH",
                "RAW DATA",
                "SYNC",
                "JOIN"),
            source.partitions().stream()
                .map(
                    part ->
                        List.of(
                            Integer.toString(part.partition()),
                            Terminal.count(part.files()),
                            part.latestTimestamp() == null
                                ? "-"
                                : Instant.ofEpochSecond(part.latestTimestamp()).toString(),
                            part.completeThrough() == null
                                ? "-"
                                : Times.text(part.completeThrough()),
                            part.finished() ? "finished" : "open",
                            track(part.sync(), "sync"),
                            track(part.join(), "join"))))
        + source.withdrawn().stream()
            .map(file -> "\nWithdrawn: " + Terminal.safe(String.valueOf(file.path())))
            .collect(Collectors.joining());
  }

  private static String track(SourceView.Track track, String verb) {
    return switch (track.step()) {
      case FREE -> "un" + verb + "ed";
      case HELD -> verb + "ing by " + track.holder();
      case DONE -> verb + "ed";
    };
  }

  private static String detail(JobView job) {
    if (job.replacedBy() != null) {
      return "job " + job.replacedBy() + " has replaced its output";
    }
    if (job.failure() != null) {
      return job.failure().message();
    }
    if (job.ended()) {
      return String.format(
          Locale.ROOT, "after %.1f s", (job.endedAt() - job.submittedAt()) / 1000.0);
    }
    if (job.waitingFor() != null) {
      return "waits for "
          + job.waitingFor()
          + (job.waitingSince() == 0
              ? ""
              : ", since " + Instant.ofEpochSecond(job.waitingSince() / 1000));
    }
    if (job.stages().isEmpty()) {
      return "planning";
    }
    JobView.Stage stage = job.stages().get(job.stages().size() - 1);
    return String.format(
        Locale.ROOT,
        "%s: %d of %d tasks, %.0f%%",
        stage.name(),
        stage.done(),
        stage.tasks(),
        stage.progress() * 100);
  }

  static String table(List<String> heading, Stream<List<String>> rows) {
    return Terminal.table(Stream.concat(Stream.of(heading), rows).toList());
  }
}
