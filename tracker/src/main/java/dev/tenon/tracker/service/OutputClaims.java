package dev.tenon.tracker.service;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Output;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Which jobs have their result at a path, so that they and their feeds can say when it is replaced.
 */
record OutputClaims(Ledger ledger, Jobs jobs) {
  void add(long job, List<String> paths) {
    Limits.size("An output's paths", Json.of(paths), Limits.SPEC_CHARS);
    ledger.update(Key.output(job), Output.class, () -> Output.NONE, output -> output.at(paths));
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
      for (String claim : ledger.keys(Key.claims(path))) {
        long other = Long.parseLong(claim.substring(Key.claims(path).length()));
        if (other != job) {
          mark(other, job, path);
          ledger.entries.delete(claim);
        }
      }
    }
    ledger.keys(FeedEntries.PREFIX).forEach(key -> stopFeed(key, job, paths));
    add(job, paths);
  }

  private void mark(long replaced, long by, String path) {
    if (jobs.find(replaced).isPresent()) {
      ledger.update(
          Key.output(replaced), Output.class, () -> Output.NONE, output -> output.replace(by));
      // One that waits for files would never find out by itself.
      jobs.fail(
          replaced,
          new Failure(
              ErrorCode.CONFLICT, "Job " + by + " has replaced the files in " + path + "."));
    }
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
