package dev.tenon.jobs.join.state;

import dev.tenon.engine.scan.ScanSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a streamed run has found in its follower. Every process that writes loads the follower for
 * itself, and the first to have done so stores this.
 */
public record FollowerLoads(Run run) {
  private record Found(ScanSummary summary, long checksum) {}

  private Path file(int partition) {
    return run.folder().resolve("follower-" + partition + ".json");
  }

  /** Returns false if an earlier load of the partition has met other rows. */
  public boolean store(int partition, ScanSummary summary, long checksum) throws IOException {
    return run.publish(new Found(summary, checksum), file(partition))
        || run.read(file(partition), Found.class).checksum == checksum;
  }

  /** It follows the last partition. */
  List<ScanSummary> summaries() throws IOException {
    List<ScanSummary> all = new ArrayList<>();
    for (int partition : run.manifest().partitions()) {
      all.add(run.read(file(partition), Found.class).summary);
    }
    return all;
  }
}
