package dev.tenon.tracker.state;

import dev.tenon.api.Block;
import dev.tenon.api.dataset.DatasetView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The blocks of a run of partitions in sum, so that a dataset's size is known without reading its
 * index.
 */
public record Extents(Map<Integer, DatasetView.Extent> partitions) {
  public static final int SIZE = 256;
  public static final Extents EMPTY = new Extents(Map.of());

  /** A block that was counted before changes nothing. */
  public Extents add(List<Block> blocks) {
    Map<Integer, DatasetView.Extent> next = new TreeMap<>(partitions);
    for (Block block : blocks) {
      if (block.number()
          == next.getOrDefault(block.partition(), DatasetView.Extent.NONE).blocks()) {
        next.merge(block.partition(), DatasetView.Extent.of(block), DatasetView.Extent::plus);
      }
    }
    return next.equals(partitions) ? this : new Extents(next);
  }
}
