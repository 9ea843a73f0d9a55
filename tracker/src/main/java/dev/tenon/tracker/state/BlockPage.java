package dev.tenon.tracker.state;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.util.ArrayList;
import java.util.List;

/** A run of one partition's committed blocks. */
public record BlockPage(List<Block> blocks) {
  public static final int SIZE = 128;
  public static final BlockPage EMPTY = new BlockPage(List.of());

  /**
   * Adds blocks of this page. One that is there already must be the same, and none may leave a gap.
   */
  public BlockPage append(List<Block> more) {
    List<Block> next = new ArrayList<>(blocks);
    for (Block block : more) {
      int at = block.number() % SIZE;
      if (at > next.size()) {
        throw gap(block);
      }
      if (at == next.size()) {
        next.add(block);
      } else if (!next.get(at).equals(block)) {
        throw new TenonException(
            ErrorCode.CONFLICT,
            "Block " + block.id() + " was committed before with other content.");
      }
    }
    return next.size() == blocks.size() ? this : new BlockPage(List.copyOf(next));
  }

  public static TenonException gap(Block block) {
    return new TenonException(
        ErrorCode.CONFLICT, "Block " + block.id() + " would leave a gap in its partition.");
  }
}
