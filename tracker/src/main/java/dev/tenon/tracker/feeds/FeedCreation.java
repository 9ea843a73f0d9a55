package dev.tenon.tracker.feeds;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Block;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.formats.block.Output;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Job;
import dev.tenon.tracker.state.Positions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes a feed: finds or starts the index of its dataset, and takes over where another feed ended.
 */
final class FeedCreation {
  private final Ledger ledger;
  private final Jobs jobs;
  private final Datasets datasets;
  private final FeedEntries entries;
  private final FeedLists lists;
  private final FeedViews views;

  FeedCreation(
      Ledger ledger,
      Jobs jobs,
      Datasets datasets,
      FeedEntries entries,
      FeedLists lists,
      FeedViews views) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.datasets = datasets;
    this.entries = entries;
    this.lists = lists;
    this.views = views;
  }

  /** The feed of this name, which is made unless it exists with the same settings. */
  Feed create(FeedSpec spec) {
    Feed old = ledger.find(Key.FEEDS + spec.name(), Feed.class).orElse(null);
    // One whose folder could not be indexed has nothing to keep.
    if (old == null || old.deleted() || (old.blocks() == 0 && views.failure(old) != null)) {
      Map<Integer, Positions> skipped =
          spec.after() == null ? Map.of() : acknowledgedBy(entries.get(spec.after()), spec);
      // Callers that race make the same id, and so share one index job.
      String id =
          UUID.nameUUIDFromBytes((Json.of(spec) + (old == null ? "" : old.id())).getBytes(UTF_8))
              .toString();
      Feed fresh =
          Feed.of(
              spec,
              id,
              jobFor(spec, id),
              skipped,
              spec.after() == null ? List.of() : witnesses(entries.get(spec.after())));
      if (old == null) {
        ledger.entries.replace(Key.FEEDS + spec.name(), null, Json.of(fresh).toString());
      } else {
        ledger.update(
            Key.FEEDS + spec.name(),
            Feed.class,
            () -> old,
            current -> current.id().equals(old.id()) ? fresh : current);
      }
    }
    Feed feed = entries.get(spec.name());
    if (!feed.spec().equals(spec)) {
      throw feed.conflict("exists with other settings, " + Json.of(feed.spec()));
    }
    return feed;
  }

  /**
   * A folder that no job here is writing, or has written, may have changed since any earlier index.
   */
  private long jobFor(FeedSpec spec, String id) {
    Optional<Long> unplanned =
        spec.follow() && !spec.reindex()
            ? unplannedWriter(Path.of(spec.dataset()))
            : Optional.empty();
    if (unplanned.isPresent()) {
      return unplanned.get();
    }
    DatasetView known = spec.reindex() ? null : datasets.at(spec.dataset());
    boolean usable =
        known != null
            && known.replacedBy() == null
            && (known.state() == JobView.State.RUNNING || known.state() == JobView.State.SUCCEEDED);
    return known != null && usable
        ? known.job()
        : jobs.submit(
                JobRequest.of(FeedSpec.INDEX, new FeedSpec.Index(spec.dataset(), spec.follow()))
                    .withKey("index-" + id))
            .id();
  }

  /**
   * The newest join that is to write a folder, and has not yet said so. Until then the folder may
   * hold an earlier one's blocks.
   */
  private Optional<Long> unplannedWriter(Path dataset) {
    return jobs.admissions().open().stream()
        .flatMap(ticket -> jobs.find(ticket.id()).stream())
        .filter(
            job ->
                job.request().type().equals(JoinSpec.TYPE)
                    && ledger.version(Key.dataset(job.id())) == 0
                    && writes(job, dataset))
        .map(Job::id)
        .max(Long::compare);
  }

  private static boolean writes(Job job, Path dataset) {
    try {
      // A stored spec may have options that are gone, and only these fields say where it writes.
      ObjectNode fields = job.request().spec().as(ObjectNode.class);
      JoinSpec join = JoinSpec.from(Json.of(fields.retain("leader", "follower", "out", "merge")));
      Path out = Path.of(join.out());
      return (join.role() == null && dataset.equals(out))
          || new Output(out, join.role())
              .sides(join.blocks().merge()).stream().map(out::resolve).anyMatch(dataset::equals);
    } catch (TenonException refused) {
      // That job will fail, and write nothing.
      return false;
    }
  }

  private List<Block> witnesses(Feed earlier) {
    return earlier.blocks() == 0
        ? earlier.witnesses()
        : lists.page(earlier, 0).stream().limit(8).toList();
  }

  private Map<Integer, Positions> acknowledgedBy(Feed earlier, FeedSpec spec) {
    if (!earlier.spec().dataset().equals(spec.dataset())) {
      throw earlier.conflict("is over another dataset, " + earlier.spec().dataset());
    }
    List<LongPredicate> passes =
        entries.progress(earlier).passes().values().stream().map(Positions::test).toList();
    List<Block> blocks = lists.all(earlier);
    int[] order = earlier.order(0);
    Map<Integer, Positions> skipped = new TreeMap<>(earlier.skipped());
    IntStream.range(0, order.length)
        .filter(
            position -> !passes.isEmpty() && passes.stream().allMatch(pass -> pass.test(position)))
        .mapToObj(position -> blocks.get(order[position]))
        .collect(
            Collectors.groupingBy(
                Block::partition,
                Collectors.mapping(block -> (long) block.number(), Collectors.toList())))
        .forEach(
            (partition, numbers) ->
                skipped.put(
                    partition, skipped.getOrDefault(partition, Positions.NONE).with(numbers)));
    return skipped;
  }
}
