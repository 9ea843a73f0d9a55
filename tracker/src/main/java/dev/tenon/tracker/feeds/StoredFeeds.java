package dev.tenon.tracker.feeds;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.formats.rows.Opening;
import dev.tenon.tracker.jobs.BlockIndex;
import dev.tenon.tracker.jobs.JobViews;
import dev.tenon.tracker.jobs.Jobs;
import dev.tenon.tracker.jobs.Workers;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Feeds on the ledger, and the turns of their readers. */
public final class StoredFeeds implements Feeds {
  private final Ledger ledger;
  private final Jobs jobs;
  private final Workers workers;
  private final FeedLists lists;
  private final FeedViews views;
  private final FeedEntries entries;
  private final FeedCreation creation;
  private final SavedPositions positions;

  public StoredFeeds(
      Ledger ledger, Jobs jobs, Workers workers, Datasets datasets, BlockIndex index) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.workers = workers;
    lists = new FeedLists(ledger, jobs, index);
    views = new FeedViews(ledger, jobs, new JobViews(jobs, workers));
    entries = new FeedEntries(ledger, lists, views);
    creation = new FeedCreation(ledger, jobs, datasets, entries, lists, views);
    positions = new SavedPositions(entries, lists);
  }

  @Override
  public FeedView create(FeedSpec spec) {
    return view(creation.create(spec));
  }

  @Override
  public FeedView show(String name) {
    return view(entries.get(name));
  }

  @Override
  public Page<FeedView> list(@Nullable String after, int limit) {
    Page<String> names = ledger.names(Key.FEEDS, after, limit);
    return new Page<>(
        names.items().stream()
            .flatMap(name -> entries.find(name, false).stream())
            .map(this::view)
            .toList(),
        names.next());
  }

  @Override
  public FeedView close(String name) {
    Feed feed = entries.find(name, true).orElseThrow(() -> FeedEntries.missing(name));
    if (feed.spec().follow()) {
      stopIndexing(feed);
    }
    return view(feed);
  }

  @Override
  public void delete(String name) {
    Feed feed =
        ledger.update(
            Key.FEEDS + Limits.name("feed name", name),
            Feed.class,
            () -> {
              throw FeedEntries.missing(name);
            },
            Feed::delete);
    stopIndexing(feed);
    ledger.deleteAll(FeedLists.ownedBy(feed));
  }

  private void stopIndexing(Feed feed) {
    jobs.find(feed.job())
        .filter(job -> job.key().equals("index-" + feed.id()) && (feed.closed() || feed.deleted()))
        .ifPresent(job -> jobs.cancel(job.id()));
  }

  @Override
  public Position position(String name) {
    return positions.save(entries.listed(name));
  }

  @Override
  public FeedView restore(String name, Position position) {
    Feed feed = entries.listed(name);
    positions.restore(feed, position);
    return view(feed);
  }

  @Override
  public Seat open(String name, Opening opening) {
    Feed feed = entries.get(name);
    if (feed.blocks() == 0 || feed.replaced()) {
      entries.refuseIfFailed(feed);
    }
    ReaderHeartbeats heartbeats = new ReaderHeartbeats(ledger.entries, feed);
    heartbeats.hear(opening.session());
    new LostReaders(ledger, feed, heartbeats).note(entries.progress(feed));
    return entries.change(feed, progress -> progress.seat(feed, opening, heartbeats::life));
  }

  @Override
  public Reply exchange(String name, Turn turn) {
    Feed feed =
        entries
            .find(name, false)
            .filter(found -> found.id().equals(turn.seat().feed()))
            .orElse(null);
    if (feed == null) {
      return new Reply(Status.DELETED, List.of(), List.of(), List.of(), null);
    }
    if (feed.replaced() && turn.wanted() > 0) {
      entries.refuseIfFailed(feed);
    }
    String session = turn.seat().session();
    ReaderHeartbeats heartbeats = new ReaderHeartbeats(ledger.entries, feed);
    heartbeats.hear(session);
    new LostReaders(ledger, feed, heartbeats).note(entries.progress(feed));
    FeedProgress.Result result;
    try {
      result = entries.change(feed, progress -> progress.exchange(feed, turn, heartbeats::life));
    } catch (TenonException e) {
      if (e.code() == ErrorCode.CONFLICT
          && entries.find(name, false).filter(found -> found.id().equals(feed.id())).isEmpty()) {
        return exchange(name, turn);
      }
      throw e;
    }
    if (turn.leave()) {
      heartbeats.leave(session);
    } else if (turn.wanted() > 0) {
      heartbeats.setWaiting(
          session, result.status() == Status.WAIT || result.status() == Status.HELD);
    }
    boolean waits = result.status() == Status.WAIT && turn.wanted() > 0;
    if (waits) {
      entries.refuseIfFailed(feed);
    }
    return new Reply(
        result.status(),
        lists.at(feed, result.positions()),
        result.lost(),
        workers.living().keySet().stream()
            .map(beat -> beat.worker().url())
            .filter(Objects::nonNull)
            .distinct()
            .toList(),
        waits
            ? requireNonNullElse(
                views.waitingFor(feed), "the blocks of a reader that has gone quiet")
            : null);
  }

  @Override
  public Share share(String name, ShareOf request) {
    Feed feed = entries.listed(name);
    FeedProgress progress = entries.progress(feed);
    progress.checkSeat(feed, request.seat());
    Integer rank = request.seat().rank();
    if (rank == null) {
      throw badInput("Only the readers of a lockstep feed have fixed shares.");
    }
    if (request.epoch() >= feed.spec().epochCount() || feed.blocks() == 0) {
      return new Share(0, 0, 0, 0, null);
    }
    List<Block> blocks = lists.all(feed);
    int[] order = feed.order(request.epoch());
    LongUnaryOperator rows = position -> blocks.get(order[(int) (position % order.length)]).rows();
    long[] shares =
        IntStream.range(0, progress.ranks())
            .mapToLong(each -> progress.dealt(feed, each, request.epoch()).map(rows).sum())
            .toArray();
    return new Share(
        shares[rank],
        progress
            .dealt(feed, rank, request.epoch())
            .filter(progress.acknowledged(feed, request.seat().name()).test())
            .map(rows)
            .sum(),
        LongStream.of(shares).min().orElse(0),
        LongStream.of(shares).max().orElse(0),
        lists
            .at(feed, List.of((long) request.epoch() * order.length + rank % order.length))
            .get(0));
  }

  private FeedView view(Feed feed) {
    return views.of(feed, entries.progress(feed));
  }
}
