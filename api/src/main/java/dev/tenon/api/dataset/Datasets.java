package dev.tenon.api.dataset;

import dev.tenon.api.Block;
import dev.tenon.api.Page;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The datasets of a cluster. Tenon implements this interface and adds to it. */
public interface Datasets {
  /** Newest first. */
  Page<DatasetView> list(@Nullable String after, int limit);

  DatasetView show(long job);

  /** Each partition's blocks in sum. */
  Map<Integer, DatasetView.Extent> partitions(long job);

  /**
   * The newest that a job has written at this path, or one side of which lies there; null if there
   * is none.
   */
  @Nullable DatasetView at(String path);

  /**
   * By partition and number. One call searches only so far, so a page may be short or empty and
   * still have a next.
   */
  Page<Block> blocks(long job, BlockFilter filter, @Nullable String after, int limit);
}
