package dev.tenon.tracker.service;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Block;
import dev.tenon.api.Page;
import dev.tenon.tracker.state.BlockPage;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each job's committed blocks, in pages by partition. */
final class BlockIndex {
  private final Ledger ledger;

  BlockIndex(Ledger ledger) {
    this.ledger = ledger;
  }

  void append(long job, List<Block> blocks) {
    if (blocks.stream()
        .anyMatch(
            block ->
                block.partition() < 0
                    || block.number() < 0
                    || block.id().length() > 255
                    || block.files().size() > 8)) {
      throw badInput(
          "A block needs a partition and a number from 0, an id of at most 255 characters, and at"
              + " most 8 files.");
    }
    blocks.stream()
        .collect(
            Collectors.groupingBy(
                block -> Key.blocks(job, block.partition(), block.number() / BlockPage.SIZE),
                TreeMap::new,
                Collectors.toList()))
        .forEach(
            (key, added) -> {
              Block first = added.get(0);
              int before = first.number() / BlockPage.SIZE - 1;
              if (before >= 0
                  && page(Key.blocks(job, first.partition(), before)).blocks().size()
                      < BlockPage.SIZE) {
                throw BlockPage.gap(first);
              }
              ledger.update(
                  key, BlockPage.class, () -> BlockPage.EMPTY, page -> page.append(added));
            });
  }

  Page<Block> list(long job, @Nullable String after, int limit) {
    long cursor = Paging.number(after, -1);
    String before =
        cursor < 0
            ? null
            : Key.blocks(job, (int) (cursor >> 32), (int) cursor / BlockPage.SIZE - 1);
    return Paging.of(
        ledger.entries.keys(Key.blocks(job), before, Paging.limit(limit) + 3, false).stream()
            .flatMap(key -> page(key).blocks().stream())
            .filter(block -> position(block) > cursor)
            .limit(limit + 1L)
            .toList(),
        limit,
        BlockIndex::position);
  }

  private static long position(Block block) {
    return (long) block.partition() << 32 | block.number();
  }

  private BlockPage page(String key) {
    return ledger.find(key, BlockPage.class).orElse(BlockPage.EMPTY);
  }
}
