package dev.tenon.tracker.sources;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.source.Publication;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Source;
import java.util.stream.Stream;

/**
 * How far the joins over a source have come. A join that reads a file just as it is withdrawn is
 * not seen here; it notices by itself, and fails.
 */
record SourceReaders(Jobs jobs) {

  /** A block may depend on any file that its join has read, since each one moves the watermark. */
  void refuseIfUsed(Source source, long number, Publication file) {
    for (Job job : jobs.withDatasets().toList()) {
      if (hasRead(job, source, number, file)
          && jobs.hasBlocks(job.id())
          && jobs.output(job.id()).replacedBy() == null) {
        throw new TenonException(
            ErrorCode.CONFLICT,
            "Job "
                + job.id()
                + " has read "
                + file.path()
                + ", and its blocks may depend on it; to withdraw the file, first remove them with"
                + " 'tenon delete'.");
      }
    }
  }

  private boolean hasRead(Job job, Source source, long number, Publication file) {
    return jobs.progresses().byPartition(job).entrySet().stream()
        .filter(partition -> file.concerns(partition.getKey()))
        .flatMap(
            partition -> Stream.of(partition.getValue().leader(), partition.getValue().follower()))
        .anyMatch(
            side ->
                side != null && source.id().equals(side.source()) && side.publications() > number);
  }
}
