package dev.tenon.tracker.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.dataset.DeleteSpec;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Job;
import java.util.List;
import java.util.stream.Stream;

/**
 * Makes the tracker forget an output that a job is about to delete. Each step can be repeated.
 *
 * @param paths the output's folder, and each folder of blocks that it may have
 */
record OutputRelease(Ledger ledger, Jobs jobs, long deleter, List<String> paths) {

  void run(DeleteSpec spec) {
    List<Job> users =
        jobs.admissions().open().stream()
            .flatMap(ticket -> jobs.find(ticket.id()).stream())
            .filter(
                job ->
                    job.end() == null
                        && !job.request().type().equals(DeleteSpec.TYPE)
                        && names(job.request().spec().as(JsonNode.class)))
            .toList();
    if (!spec.force()) {
      refuseIfUsed(spec, users);
    }
    OutputClaims claims = new OutputClaims(ledger, jobs);
    claims.replace(deleter, paths);
    users.forEach(
        job ->
            jobs.fail(
                job.id(),
                new Failure(
                    ErrorCode.CONFLICT, "Job " + deleter + " has deleted " + spec.out() + ".")));
    for (Job job : jobs.withDatasets().toList()) {
      if (ledger
          .find(Key.dataset(job.id()), Dataset.class)
          .filter(dataset -> dataset.folders().stream().anyMatch(paths::contains))
          .isPresent()) {
        claims.mark(job.id(), deleter, spec.out());
        ledger.deleteAll(Key.blocks(job.id()));
        ledger.deleteAll(Key.extents(job.id()));
        jobs.forgetDataset(job.id());
      }
    }
  }

  private void refuseIfUsed(DeleteSpec spec, List<Job> users) {
    Stream<String> feeds =
        ledger.keys(Key.FEEDS).stream()
            .flatMap(key -> ledger.find(key, Feed.class).stream())
            .filter(
                feed ->
                    !feed.deleted() && feed.failure() == null && isInside(feed.spec().dataset()))
            .map(feed -> "the feed " + feed.spec().name());
    List<String> all =
        Stream.concat(users.stream().map(job -> "job " + job.id()), feeds).limit(10).toList();
    if (!all.isEmpty()) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          spec.out()
              + " is used by "
              + String.join(" and ", all)
              + "; cancel such jobs and delete such feeds, or pass --force.");
    }
  }

  /** A spec of any type uses the output if one of its texts is a path in it. */
  private boolean names(JsonNode spec) {
    return spec.isTextual() ? isInside(spec.asText()) : spec.valueStream().anyMatch(this::names);
  }

  private boolean isInside(String path) {
    return paths.stream()
        .anyMatch(folder -> (path.replace("//", "/") + "/").startsWith(folder + "/"));
  }
}
