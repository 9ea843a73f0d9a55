package dev.tenon.tracker.jobs;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.JobOutput;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Which jobs have their result at a path, so that they and their feeds can say when it is replaced.
 */
record OutputClaims(Ledger ledger, Jobs jobs) {
  void add(long job, List<String> paths) {
    Limits.size("An output's paths", Json.of(paths), Limits.SPEC_CHARS);
    ledger.update(
        Key.output(job), JobOutput.class, () -> JobOutput.NONE, output -> output.at(paths));
    ledger.entries.createAll(
        paths.stream()
            .distinct()
            .collect(Collectors.toMap(path -> Key.claims(path) + job, path -> "true")));
  }

  /** The job's own claim comes last, so a repeat either does all again or finds all done. */
  void replace(long job, List<String> paths) {
    if (paths.stream().allMatch(path -> ledger.version(Key.claims(path) + job) > 0)) {
      return;
    }
    for (String path : paths) {
      for (Job other : writers(path)) {
        if (other.id() > job
            && other.end() != null
            && other.end().state() == JobView.State.SUCCEEDED) {
          throw new TenonException(
              ErrorCode.CONFLICT,
              "Job "
                  + other.id()
                  + ", which was submitted after this one, has written to "
                  + path
                  + "; submit this one anew if it is to replace that.");
        }
      }
    }
    for (String path : paths) {
      for (Job other : claimants(path)) {
        // A later job that still runs may be sharing this one's work.
        if (other.id() < job || (other.id() > job && (other.end() != null || isIndex(other)))) {
          mark(other.id(), job, path);
        }
      }
    }
    ledger.keys(Key.FEEDS).forEach(key -> stopFeed(key, job, paths));
    add(job, paths);
  }

  /** The jobs that have written at a path, or found their result there. */
  List<Job> writers(String path) {
    return claimants(path).stream().filter(job -> !isIndex(job)).toList();
  }

  private List<Job> claimants(String path) {
    return ledger.keys(Key.claims(path)).stream()
        .flatMap(
            claim -> jobs.find(Long.parseLong(claim.substring(Key.claims(path).length()))).stream())
        .toList();
  }

  private static boolean isIndex(Job job) {
    return job.request().type().equals(FeedSpec.INDEX);
  }

  void mark(long replaced, long by, String path) {
    ledger.update(
        Key.output(replaced), JobOutput.class, () -> JobOutput.NONE, output -> output.replace(by));
    // One that waits for files would never find out by itself.
    jobs.fail(
        replaced,
        new Failure(ErrorCode.CONFLICT, "Job " + by + " has replaced the files in " + path + "."));
    ledger.entries.delete(Key.claims(path) + replaced);
  }

  private void stopFeed(String key, long job, List<String> paths) {
    try {
      ledger
          .find(key, Feed.class)
          .filter(feed -> !feed.replace(job, paths).equals(feed))
          .ifPresent(
              seen -> ledger.update(key, Feed.class, () -> seen, feed -> feed.replace(job, paths)));
    } catch (TenonException e) {
      // A feed that cannot be read serves nobody, and must not fail this job.
      if (e.code() != ErrorCode.FAILED) {
        throw e;
      }
    }
  }
}
