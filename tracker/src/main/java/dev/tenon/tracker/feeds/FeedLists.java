package dev.tenon.tracker.feeds;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.BlockFilter;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.feed.RowOrder;
import dev.tenon.api.join.JoinInput;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.tracker.jobs.BlockIndex;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.BlockPage;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Positions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Draws a feed's list of blocks from its dataset's index. The list is a copy, so it outlasts the
 * dataset's job.
 */
final class FeedLists {
  private static final int MAX_BLOCKS = 1_000_000;

  private final Ledger ledger;
  private final Jobs jobs;
  private final BlockIndex index;

  FeedLists(Ledger ledger, Jobs jobs, BlockIndex index) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.index = index;
  }

  static String ownedBy(Feed feed) {
    return "fed/" + feed.id() + "/";
  }

  /**
   * The feed with the blocks that have come since. Its new pages are stored, but nothing points to
   * them yet.
   */
  Feed extended(Feed feed, boolean close) {
    Job job = feed.closed() || feed.failure() != null ? null : jobs.find(feed.job()).orElse(null);
    Dataset dataset =
        job == null ? null : ledger.find(Key.dataset(feed.job()), Dataset.class).orElse(null);
    if (job == null || dataset == null) {
      return close && feed.spec().follow() && !feed.replaced() ? feed.stop(null) : feed;
    }
    Long replacedBy = jobs.output(job.id()).replacedBy();
    if (replacedBy != null) {
      return feed.stop(
          "Job " + replacedBy + " has replaced its files; delete the feed, and create it again.");
    }
    boolean whole = job.end() != null && job.end().state() == JobView.State.SUCCEEDED;
    if (!whole && !feed.spec().follow() && hasAnEnd(job.request())) {
      return feed;
    }
    Map<Integer, Long> seen = new TreeMap<>();
    index.extents(feed.job()).forEach((partition, extent) -> seen.put(partition, extent.blocks()));
    boolean closed = close || whole || !feed.spec().follow();
    if (!closed && seen.equals(feed.seen()) && !feed.folders().isEmpty()) {
      return feed;
    }
    if (feed.witnesses().stream()
        .anyMatch(
            old ->
                old.number() < seen.getOrDefault(old.partition(), 0L)
                    ? index
                        .range(feed.job(), old.partition(), old.number(), old.number() + 1L)
                        .noneMatch(now -> same(old, now))
                    : whole)) {
      return feed.stop(
          "The dataset has been written anew since the feed "
              + feed.spec().after()
              + " read it; leave --after out.");
    }
    List<Block> added = newBlocks(feed, seen);
    if (feed.blocks() + added.size() > MAX_BLOCKS) {
      return feed.stop("A feed has at most 1,000,000 blocks; give it a time range.");
    }
    return new Feed(
        feed.spec(),
        feed.id(),
        feed.job(),
        foldersOf(feed, dataset),
        append(feed, added),
        feed.blocks() + added.size(),
        feed.rows() + added.stream().mapToLong(Block::rows).sum(),
        seen,
        feed.skipped(),
        feed.witnesses(),
        null,
        closed,
        false);
  }

  /** Part of such a job's blocks would pass for its result. A source has no end to wait for. */
  private static boolean hasAnEnd(JobRequest request) {
    return List.of(FeedSpec.INDEX, JoinSpec.TYPE, BuildSpec.TYPE).contains(request.type())
        && Stream.of("leader", "follower")
            .noneMatch(
                side ->
                    request
                        .spec()
                        .as(JsonNode.class)
                        .path(side)
                        .asText()
                        .startsWith(JoinInput.SOURCE));
  }

  /** One index may have both sides' files where the other has one. */
  private static boolean same(Block old, Block now) {
    return old.id().equals(now.id()) && !Collections.disjoint(old.files(), now.files());
  }

  private static Map<Integer, String> foldersOf(Feed feed, Dataset dataset) {
    Map<Integer, String> folders = new TreeMap<>();
    for (int side = 0; side < dataset.folders().size(); side++) {
      String folder = dataset.folders().get(side);
      if (feed.spec().dataset().equals(dataset.path())
          || List.of(Path.of(folder), new BlockFolder(Path.of(folder)).side())
              .contains(Path.of(feed.spec().dataset()))) {
        folders.put(side, folder);
      }
    }
    return folders;
  }

  /**
   * By number and then partition, which is close to the order in time, and follows from the ids
   * alone.
   */
  private List<Block> newBlocks(Feed feed, Map<Integer, Long> seen) {
    BlockFilter range = new BlockFilter(null, null, null, feed.spec().from(), feed.spec().to());
    List<Block> added = new ArrayList<>();
    seen.forEach(
        (partition, until) -> {
          LongPredicate skipped = feed.skipped().getOrDefault(partition, Positions.NONE).test();
          index
              .range(feed.job(), partition, feed.seen().getOrDefault(partition, 0L), until)
              .filter(block -> range.takes(block) && !skipped.test(block.number()))
              .forEach(added::add);
        });
    added.sort(Comparator.comparingInt(Block::number).thenComparingInt(Block::partition));
    return added;
  }

  private List<String> append(Feed feed, List<Block> added) {
    if (added.isEmpty()) {
      return feed.pages();
    }
    int full = feed.blocks() / Feed.PAGE;
    List<String> pages = new ArrayList<>(feed.pages().subList(0, full));
    List<Block> blocks =
        Stream.concat(
                full < feed.pages().size() ? page(feed, full).stream() : Stream.of(),
                added.stream())
            .toList();
    Map<String, String> created = new HashMap<>();
    for (int first = 0; first < blocks.size(); first += Feed.PAGE) {
      String name = pages.size() + "-" + Integer.toHexString(ThreadLocalRandom.current().nextInt());
      pages.add(name);
      created.put(
          ownedBy(feed) + "list/" + name,
          Json.of(new BlockPage(blocks.subList(first, Math.min(blocks.size(), first + Feed.PAGE))))
              .toString());
    }
    ledger.entries.createAll(created);
    return pages;
  }

  /** Deletes the pages of one state of a feed that another does not have. */
  void deletePages(Feed of, List<String> kept) {
    Set<String> used = Set.copyOf(kept);
    of.pages().stream()
        .filter(page -> !used.contains(page))
        .forEach(page -> ledger.entries.delete(ownedBy(of) + "list/" + page));
  }

  List<Block> page(Feed feed, int number) {
    return ledger
        .find(ownedBy(feed) + "list/" + feed.pages().get(number), BlockPage.class)
        .orElseThrow(
            () ->
                new TenonException(
                    ErrorCode.UNAVAILABLE,
                    "The feed " + feed.spec().name() + " has just changed; try again."))
        .blocks();
  }

  List<Block> all(Feed feed) {
    return IntStream.range(0, feed.pages().size())
        .boxed()
        .flatMap(number -> page(feed, number).stream())
        .toList();
  }

  List<Feeds.Leased> at(Feed feed, List<Long> positions) {
    Map<Integer, int[]> orders = new HashMap<>();
    Map<Integer, List<Block>> pages = new HashMap<>();
    return positions.stream()
        .map(
            position -> {
              int epoch = (int) (position / feed.blocks());
              int place =
                  orders.computeIfAbsent(epoch, feed::order)[(int) (position % feed.blocks())];
              Block block =
                  pages
                      .computeIfAbsent(place / Feed.PAGE, number -> page(feed, number))
                      .get(place % Feed.PAGE);
              return new Feeds.Leased(
                  position,
                  epoch,
                  block.id(),
                  block.rows(),
                  new TreeMap<>(feed.folders())
                      .entrySet().stream()
                          .map(folder -> part(block, folder.getKey(), folder.getValue()))
                          .toList(),
                  feed.spec().seed() == 0 || feed.spec().keepRowOrder()
                      ? null
                      : RowOrder.shuffleOf(feed.spec().seed(), position));
            })
        .toList();
  }

  private static Feeds.Part part(Block block, int file, String folder) {
    BlockFolder blocks = new BlockFolder(Path.of(folder));
    return new Feeds.Part(
        String.valueOf(blocks.side().getFileName()),
        blocks.data(block.partition(), block.id()).toString(),
        block.files().get(file).length(),
        block.files().get(file).crc32());
  }
}
