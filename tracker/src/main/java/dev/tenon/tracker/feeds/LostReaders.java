package dev.tenon.tracker.feeds;

import dev.tenon.api.feed.FeedView;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A feed's readers whose lease has run out. They are noted here before the feed's progress forgets
 * them.
 */
record LostReaders(Ledger ledger, Feed feed, ReaderHeartbeats heartbeats) {
  private static final int KEPT = 50;

  private record Noted(List<FeedView.Lost> readers) {}

  private String key() {
    return FeedLists.ownedBy(feed) + "lost";
  }

  private Stream<FeedView.Lost> dead(FeedProgress progress) {
    return progress.readers().entrySet().stream()
        .filter(
            reader ->
                reader.getValue().claim() != FeedProgress.LEFT
                    && heartbeats.heardAt(reader.getKey()) > 0
                    && heartbeats.life(reader.getKey()) == FeedProgress.Life.DEAD)
        .map(
            reader ->
                new FeedView.Lost(
                    reader.getValue().name(),
                    heartbeats.heardAt(reader.getKey()),
                    reader.getValue().held().above().count()));
  }

  private static List<FeedView.Lost> latest(Stream<FeedView.Lost> some, List<FeedView.Lost> more) {
    return Stream.concat(some, more.stream())
        .distinct()
        .sorted(Comparator.comparingLong(FeedView.Lost::heardAt).reversed())
        .limit(KEPT)
        .toList();
  }

  void note(FeedProgress progress) {
    if (dead(progress).findAny().isPresent()) {
      ledger.update(
          key(),
          Noted.class,
          () -> new Noted(List.of()),
          old -> {
            Noted next = new Noted(latest(dead(progress), old.readers()));
            return next.equals(old) ? old : next;
          });
    }
  }

  /** Newest first. */
  List<FeedView.Lost> list(FeedProgress progress) {
    return latest(
        dead(progress), ledger.find(key(), Noted.class).map(Noted::readers).orElse(List.of()));
  }
}
