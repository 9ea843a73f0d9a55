package dev.tenon.tracker.jobs;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.Page;
import dev.tenon.api.dataset.BlockFilter;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.BlockPage;
import dev.tenon.tracker.state.Extents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each job's committed blocks, in pages by partition. */
public final class BlockIndex {
  /** What one search reads at most, so that it answers soon. */
  private static final int SEARCHED_PAGES = 24;

  /** A join's ids say where they lie. */
  private static final Pattern ID = Pattern.compile(".*\\.partition_(\\d{4})\\.(\\d{8})\\..*");

  private final Ledger ledger;

  public BlockIndex(Ledger ledger) {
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
    blocks.stream()
        .collect(
            Collectors.groupingBy(block -> Key.extents(job) + block.partition() / Extents.SIZE))
        .forEach(
            (key, added) ->
                ledger.update(
                    key, Extents.class, () -> Extents.EMPTY, extents -> extents.add(added)));
  }

  /** By partition. */
  public Map<Integer, DatasetView.Extent> extents(long job) {
    Map<Integer, DatasetView.Extent> all = new TreeMap<>();
    ledger
        .keys(Key.extents(job))
        .forEach(
            key -> all.putAll(ledger.find(key, Extents.class).orElse(Extents.EMPTY).partitions()));
    return all;
  }

  public Stream<Block> range(long job, int partition, long from, long until) {
    return from >= until
        ? Stream.of()
        : LongStream.rangeClosed(from / BlockPage.SIZE, (until - 1) / BlockPage.SIZE)
            .boxed()
            .flatMap(
                number -> page(Key.blocks(job, partition, number.intValue())).blocks().stream())
            .filter(block -> block.number() >= from && block.number() < until);
  }

  Page<Block> list(long job, BlockFilter filter, @Nullable String after, int limit) {
    long cursor = Page.number(after, -1);
    List<String> keys =
        pagesToSearch(
            job,
            filter,
            cursor,
            filter.equals(BlockFilter.ALL) ? Page.limit(limit) + 3 : SEARCHED_PAGES);
    List<Block> found = new ArrayList<>();
    for (String key : keys) {
      List<Block> blocks = page(key).blocks();
      long from = cursor;
      blocks.stream()
          .filter(block -> position(block) > from && filter.takes(block))
          .limit(Page.limit(limit) + 1L - found.size())
          .forEach(found::add);
      if (found.size() > limit) {
        return Page.of(found, limit, BlockIndex::position);
      }
      cursor =
          blocks.isEmpty() ? cursor : Math.max(cursor, position(blocks.get(blocks.size() - 1)));
    }
    return new Page<>(
        found,
        !filter.equals(BlockFilter.ALL) && keys.size() == SEARCHED_PAGES
            ? Long.toString(cursor)
            : null);
  }

  private List<String> pagesToSearch(long job, BlockFilter filter, long cursor, int most) {
    Matcher id = ID.matcher(requireNonNullElse(filter.id(), ""));
    Integer partition = id.matches() ? Integer.valueOf(id.group(1)) : filter.partition();
    Integer number = id.matches() ? Integer.valueOf(id.group(2)) : filter.number();
    if (partition != null && number != null) {
      return List.of(Key.blocks(job, partition, number / BlockPage.SIZE));
    }
    String prefix = partition == null ? Key.blocks(job) : Key.blocks(job, partition);
    String before =
        cursor < 0
            ? null
            : Key.blocks(job, (int) (cursor >> 32), (int) cursor / BlockPage.SIZE - 1);
    return ledger.entries.keys(
        prefix, before != null && before.compareTo(prefix) > 0 ? before : null, most, false);
  }

  private static long position(Block block) {
    return (long) block.partition() << 32 | block.number();
  }

  private BlockPage page(String key) {
    return ledger.find(key, BlockPage.class).orElse(BlockPage.EMPTY);
  }
}
