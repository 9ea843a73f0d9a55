package dev.tenon.api.dataset;

import dev.tenon.api.Block;
import org.jspecify.annotations.Nullable;

/**
 * Which blocks to list. A null asks for any.
 *
 * @param from with {@code to}, a range that a block's times must touch, both ends included
 */
public record BlockFilter(
    @Nullable Integer partition,
    @Nullable Integer number,
    @Nullable String id,
    @Nullable Long from,
    @Nullable Long to) {
  public static final BlockFilter ALL = new BlockFilter(null, null, null, null, null);

  public boolean takes(Block block) {
    return (partition == null || partition == block.partition())
        && (number == null || number == block.number())
        && (id == null || id.equals(block.id()))
        && (from == null || block.endTime() >= from)
        && (to == null || block.startTime() <= to);
  }
}
