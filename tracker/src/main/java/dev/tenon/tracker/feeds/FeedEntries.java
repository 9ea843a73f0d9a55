package dev.tenon.tracker.feeds;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads and changes what the ledger holds of a feed. All but its own entry lie under its id, so a
 * new feed of the name starts clean.
 */
final class FeedEntries {

  private final Ledger ledger;
  private final FeedLists lists;
  private final FeedViews views;

  FeedEntries(Ledger ledger, FeedLists lists, FeedViews views) {
    this.ledger = ledger;
    this.lists = lists;
    this.views = views;
  }

  FeedProgress progress(Feed feed) {
    return ledger
        .find(FeedLists.ownedBy(feed) + "progress", FeedProgress.class)
        .orElse(FeedProgress.START);
  }

  <R> R change(Feed feed, Function<FeedProgress, Change<FeedProgress, R>> transition) {
    return ledger.apply(
        FeedLists.ownedBy(feed) + "progress",
        FeedProgress.class,
        () -> FeedProgress.START,
        transition);
  }

  Feed listed(String name) {
    Feed feed = get(name);
    if (feed.blocks() == 0) {
      refuseIfFailed(feed);
    }
    if (!feed.closed() && !feed.spec().follow()) {
      throw new TenonException(
          ErrorCode.UNAVAILABLE,
          "The feed " + name + " waits for " + views.waitingFor(feed) + "; try again.");
    }
    return feed;
  }

  Feed get(String name) {
    return find(name, false).orElseThrow(() -> missing(name));
  }

  /** Whoever looks at a feed brings its list up to date. */
  Optional<Feed> find(String name, boolean close) {
    Feed seen =
        ledger
            .find(Key.FEEDS + Limits.name("feed name", name), Feed.class)
            .filter(feed -> !feed.deleted())
            .orElse(null);
    Feed next = seen == null ? null : lists.extended(seen, close);
    if (seen == null || next == null || next.equals(seen)) {
      return Optional.ofNullable(seen);
    }
    Feed stored =
        ledger.update(
            Key.FEEDS + name,
            Feed.class,
            () -> seen,
            current -> current.equals(seen) ? next : current);
    if (!stored.equals(next)) {
      lists.deletePages(
          next, Stream.concat(seen.pages().stream(), stored.pages().stream()).toList());
      return find(name, close);
    }
    lists.deletePages(seen, next.pages());
    return Optional.of(next);
  }

  static TenonException missing(String name) {
    return new TenonException(
        ErrorCode.NOT_FOUND, "There is no feed " + name + "; 'tenon feed create' makes one.");
  }

  void refuseIfFailed(Feed feed) {
    String failure = views.failure(feed);
    if (failure != null) {
      throw badInput("The feed %s gets no more blocks: %s", feed.spec().name(), failure);
    }
  }
}
