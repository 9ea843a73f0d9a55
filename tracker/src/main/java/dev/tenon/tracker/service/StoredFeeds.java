package dev.tenon.tracker.service;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import dev.tenon.api.TenonException;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.dataset.Datasets;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.tracker.state.Change;
import dev.tenon.tracker.state.Feed;
import dev.tenon.tracker.state.FeedProgress;
import dev.tenon.tracker.state.Positions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Feeds on the ledger. All but a feed's own entry lie under its id, so a new feed of the name
 * starts clean.
 */
final class StoredFeeds implements Feeds {
  private static final String PREFIX = "feed/";
  private static final int POSITION_VERSION = 1;

  private final Ledger ledger;
  private final Jobs jobs;
  private final Roster roster;
  private final Datasets datasets;
  private final FeedLists lists;
  private final FeedViews views;

  private record Passes(Map<String, Positions> acknowledged) {}

  StoredFeeds(Ledger ledger, Jobs jobs, Roster roster, Datasets datasets, BlockIndex index) {
    this.ledger = ledger;
    this.jobs = jobs;
    this.roster = roster;
    this.datasets = datasets;
    lists = new FeedLists(ledger, jobs, index);
    views = new FeedViews(ledger.entries, jobs, new Views(jobs, roster));
  }

  @Override
  public FeedView create(FeedSpec spec) {
    Feed old = ledger.find(PREFIX + spec.name(), Feed.class).orElse(null);
    // One whose folder could not be indexed has nothing to keep.
    if (old == null || old.deleted() || (old.blocks() == 0 && views.failure(old) != null)) {
      Map<Integer, Positions> skipped =
          spec.after() == null ? Map.of() : acknowledgedBy(get(spec.after()), spec);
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
              spec.after() == null ? List.of() : witnesses(get(spec.after())));
      if (old == null) {
        ledger.entries.replace(PREFIX + spec.name(), null, Json.of(fresh).toString());
      } else {
        ledger.update(
            PREFIX + spec.name(),
            Feed.class,
            () -> old,
            current -> current.id().equals(old.id()) ? fresh : current);
      }
    }
    Feed feed = get(spec.name());
    if (!feed.spec().equals(spec)) {
      throw feed.conflict("exists with other settings, " + Json.of(feed.spec()));
    }
    return view(feed);
  }

  /**
   * A folder that no job here is writing, or has written, may have changed since any earlier index.
   */
  private long jobFor(FeedSpec spec, String id) {
    DatasetView known = spec.reindex() ? null : datasets.at(spec.dataset());
    boolean usable =
        known != null
            && (known.state() == JobView.State.RUNNING || known.state() == JobView.State.SUCCEEDED);
    return known != null && usable
        ? known.job()
        : jobs.submit(
                JobRequest.of(FeedSpec.INDEX, new FeedSpec.Index(spec.dataset(), spec.follow()))
                    .withKey("index-" + id))
            .id();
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
        progress(earlier).passes().values().stream().map(Positions::test).toList();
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

  @Override
  public FeedView show(String name) {
    return view(get(name));
  }

  @Override
  public Page<FeedView> list(@Nullable String after, int limit) {
    Page<String> names = ledger.names(PREFIX, after, limit);
    return new Page<>(
        names.items().stream().flatMap(name -> find(name, false).stream()).map(this::view).toList(),
        names.next());
  }

  @Override
  public FeedView close(String name) {
    Feed feed = find(name, true).orElseThrow(() -> missing(name));
    if (feed.spec().follow()) {
      stopIndexing(feed);
    }
    return view(feed);
  }

  @Override
  public void delete(String name) {
    Feed feed =
        ledger.update(
            PREFIX + Limits.name("feed name", name),
            Feed.class,
            () -> {
              throw missing(name);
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
    Feed feed = listed(name);
    return new Position(
        POSITION_VERSION, fingerprint(feed), Json.of(new Passes(progress(feed).passes())));
  }

  @Override
  public FeedView restore(String name, Position position) {
    Feed feed = listed(name);
    if (position.version() != POSITION_VERSION || !fingerprint(feed).equals(position.list())) {
      throw feed.conflict(
          "has other blocks, or another seed or mode, than the one that this position was saved"
              + " from");
    }
    Passes saved = position.passes().as(Passes.class);
    if (saved == null
        || saved.acknowledged() == null
        || saved.acknowledged().size() > MAX_READERS
        || !saved.acknowledged().values().stream()
            .allMatch(pass -> pass != null && pass.liesWithin(feed.end(Integer.MAX_VALUE)))) {
      throw badInput(
          "This position is damaged, or lies beyond the last epoch of the feed %s.", name);
    }
    change(feed, progress -> Change.to(progress.restore(saved.acknowledged())));
    return view(feed);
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

  @Override
  public Seat open(String name, Opening opening) {
    Feed feed = get(name);
    if (feed.blocks() == 0) {
      refuseIfFailed(feed);
    }
    ReaderRoll roll = new ReaderRoll(ledger.entries, feed);
    roll.hear(opening.session());
    return change(feed, progress -> progress.seat(feed, opening, roll::life));
  }

  @Override
  public Reply exchange(String name, Turn turn) {
    Feed feed =
        find(name, false).filter(found -> found.id().equals(turn.seat().feed())).orElse(null);
    if (feed == null) {
      return new Reply(Status.DELETED, List.of(), List.of(), List.of(), null);
    }
    String session = turn.seat().session();
    ReaderRoll roll = new ReaderRoll(ledger.entries, feed);
    roll.hear(session);
    FeedProgress.Result result;
    try {
      result = change(feed, progress -> progress.exchange(feed, turn, roll::life));
    } catch (TenonException e) {
      if (e.code() == ErrorCode.CONFLICT
          && find(name, false).filter(found -> found.id().equals(feed.id())).isEmpty()) {
        return exchange(name, turn);
      }
      throw e;
    }
    if (turn.leave()) {
      roll.leave(session);
    } else if (turn.wanted() > 0) {
      roll.setWaiting(session, result.status() == Status.WAIT || result.status() == Status.HELD);
    }
    boolean waits = result.status() == Status.WAIT && turn.wanted() > 0;
    if (waits) {
      refuseIfFailed(feed);
    }
    return new Reply(
        result.status(),
        lists.at(feed, result.positions()),
        result.lost(),
        roster.living().keySet().stream()
            .map(beat -> beat.worker().url())
            .filter(Objects::nonNull)
            .distinct()
            .toList(),
        waits
            ? requireNonNullElse(
                views.waitingFor(feed), "the blocks of a reader that has gone quiet")
            : null);
  }

  private void refuseIfFailed(Feed feed) {
    String failure = views.failure(feed);
    if (failure != null) {
      throw badInput("The feed %s gets no more blocks: %s", feed.spec().name(), failure);
    }
  }

  @Override
  public Share share(String name, ShareOf request) {
    Feed feed = listed(name);
    FeedProgress progress = progress(feed);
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
    java.util.function.LongUnaryOperator rows =
        position -> blocks.get(order[(int) (position % order.length)]).rows();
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
    return views.of(feed, progress(feed));
  }

  private FeedProgress progress(Feed feed) {
    return ledger
        .find(FeedLists.ownedBy(feed) + "progress", FeedProgress.class)
        .orElse(FeedProgress.START);
  }

  private <R> R change(Feed feed, Function<FeedProgress, Change<FeedProgress, R>> transition) {
    return ledger.apply(
        FeedLists.ownedBy(feed) + "progress",
        FeedProgress.class,
        () -> FeedProgress.START,
        transition);
  }

  private Feed listed(String name) {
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

  private Feed get(String name) {
    return find(name, false).orElseThrow(() -> missing(name));
  }

  /** Whoever looks at a feed brings its list up to date. */
  private Optional<Feed> find(String name, boolean close) {
    Feed seen =
        ledger
            .find(PREFIX + Limits.name("feed name", name), Feed.class)
            .filter(feed -> !feed.deleted())
            .orElse(null);
    Feed next = seen == null ? null : lists.extended(seen, close);
    if (seen == null || next == null || next.equals(seen)) {
      return Optional.ofNullable(seen);
    }
    Feed stored =
        ledger.update(
            PREFIX + name,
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

  private static TenonException missing(String name) {
    return new TenonException(
        ErrorCode.NOT_FOUND, "There is no feed " + name + "; 'tenon feed create' makes one.");
  }
}
