package dev.tenon.api.dataset;

import dev.tenon.api.Block;
import dev.tenon.api.JobView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dataset as it stands. It has its job's number, and is forgotten with that job.
 *
 * @param replacedBy the job that has since written over its files, or null
 */
public record DatasetView(
    long job,
    String path,
    List<String> folders,
    JobView.State state,
    int partitions,
    Extent extent,
    @Nullable Long replacedBy) {
  /** Some blocks together. The times are those of block names, and 0 with no block. */
  public record Extent(long blocks, long rows, long bytes, long startTime, long endTime) {
    public static final Extent NONE = new Extent(0, 0, 0, 0, 0);

    public static Extent of(Block block) {
      return new Extent(
          1,
          block.rows(),
          block.files().stream().mapToLong(Block.Data::length).sum(),
          block.startTime(),
          block.endTime());
    }

    public Extent plus(Extent more) {
      return blocks == 0
          ? more
          : more.blocks == 0
              ? this
              : new Extent(
                  blocks + more.blocks,
                  rows + more.rows,
                  bytes + more.bytes,
                  Math.min(startTime, more.startTime),
                  Math.max(endTime, more.endTime));
    }
  }
}
