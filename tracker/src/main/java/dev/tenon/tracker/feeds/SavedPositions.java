package dev.tenon.tracker.feeds;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.api.feed.Feeds;
import dev.tenon.api.feed.Feeds.Position;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.Positions;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** A feed's progress as a document that the user keeps, and that fits only the same list. */
final class SavedPositions {
  private static final int VERSION = 1;

  private final FeedEntries entries;
  private final FeedLists lists;

  private record Passes(Map<String, Positions> acknowledged) {}

  SavedPositions(FeedEntries entries, FeedLists lists) {
    this.entries = entries;
    this.lists = lists;
  }

  Position save(Feed feed) {
    return new Position(
        VERSION, fingerprint(feed), Json.of(new Passes(entries.progress(feed).passes())));
  }

  void restore(Feed feed, Position position) {
    if (position.version() != VERSION || !fingerprint(feed).equals(position.list())) {
      throw feed.conflict(
          "has other blocks, or another seed or mode, than the one that this position was saved"
              + " from");
    }
    Passes saved = position.passes().as(Passes.class);
    if (saved == null
        || saved.acknowledged() == null
        || saved.acknowledged().size() > Feeds.MAX_READERS
        || !saved.acknowledged().values().stream()
            .allMatch(pass -> pass != null && pass.liesWithin(feed.end(Integer.MAX_VALUE)))) {
      throw badInput(
          "This position is damaged, or lies beyond the last epoch of the feed %s.",
          feed.spec().name());
    }
    entries.change(feed, progress -> Change.to(progress.restore(saved.acknowledged())));
  }

  /**
   * The order of a list that follows depends on when its blocks came, so its positions fit only
   * itself.
   */
  private String fingerprint(Feed feed) {
    String list =
        feed.spec().follow()
            ? feed.id()
            : lists.all(feed).stream()
                .map(block -> block.id() + ":" + block.rows())
                .collect(Collectors.joining(","));
    return UUID.nameUUIDFromBytes(
            (feed.spec().mode() + "/" + feed.spec().seed() + "/" + list).getBytes(UTF_8))
        .toString();
  }
}
