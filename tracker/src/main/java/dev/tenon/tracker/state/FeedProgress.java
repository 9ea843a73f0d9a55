package dev.tenon.tracker.state;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.Feeds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a feed's readers hold and have acknowledged. A position is the epoch times the number of
 * blocks, plus the place in that epoch's order.
 *
 * @param generation rises with each restore, which ends the readers
 * @param passes what is acknowledged: one set, or in a parallel feed one for each reader's name
 * @param readers by session
 * @param ranks among how many a lockstep feed is dealt; 0 before the first opens
 * @param beforeDeal what was acknowledged when it was dealt
 */
public record FeedProgress(
    int generation,
    Map<String, Positions> passes,
    Map<String, Holder> readers,
    int ranks,
    Positions beforeDeal) {
  public static final FeedProgress START =
      new FeedProgress(0, Map.of(), Map.of(), 0, Positions.NONE);
  private static final String ONE_PASS = "all";

  /** In place of the latest claim of a rank that has left, so that none can follow. */
  public static final long LEFT = Long.MAX_VALUE;

  /**
   * A reader. Its latest claim and acknowledgement are kept, so that a repeat gets the same answer.
   */
  public record Holder(
      String name,
      @Nullable Integer rank,
      Positions held,
      long claim,
      List<Long> claimed,
      Positions lastDone,
      long acknowledged,
      long padded,
      long dropped) {
    Holder holding(LongStream positions, long newClaim, List<Long> got) {
      return new Holder(
          name,
          rank,
          Positions.loose(positions),
          newClaim,
          got,
          lastDone,
          acknowledged,
          padded,
          dropped);
    }
  }

  public enum Life {
    ALIVE,
    QUIET,
    DEAD
  }

  public record Result(Feeds.Status status, List<Long> positions, List<Long> lost) {}

  private static String passOf(Feed feed, String reader) {
    return feed.spec().mode() == FeedSpec.Mode.PARALLEL ? reader : ONE_PASS;
  }

  public Positions acknowledged(Feed feed, String reader) {
    return passes.getOrDefault(passOf(feed, reader), Positions.NONE);
  }

  public boolean usedUp(Feed feed) {
    return feed.closed()
        && (feed.blocks() == 0
            || (!passes.isEmpty()
                && passes.values().stream()
                    .allMatch(pass -> pass.floor() >= feed.end(Integer.MAX_VALUE))));
  }

  /** A rank's positions in one epoch: every n-th of what was left when the feed was dealt. */
  public LongStream dealt(Feed feed, int rank, int epoch) {
    long[] left =
        LongStream.range((long) epoch * feed.blocks(), (epoch + 1L) * feed.blocks())
            .filter(beforeDeal.test().negate())
            .toArray();
    return IntStream.iterate(rank, at -> at < left.length, at -> at + ranks)
        .mapToLong(at -> left[at]);
  }

  /** What this reader could still be given or holds, in order. */
  private LongStream open(Feed feed, String reader, @Nullable Integer rank, long end) {
    Positions done = acknowledged(feed, reader);
    if (done.floor() >= end) {
      return LongStream.empty();
    }
    LongStream all =
        rank == null
            ? LongStream.range(done.floor(), end)
            : LongStream.range(done.floor() / feed.blocks(), end / feed.blocks())
                .flatMap(
                    epoch ->
                        rank < feed.blocks() ? dealt(feed, rank, (int) epoch) : LongStream.empty());
    return all.filter(done.test().negate());
  }

  public boolean hasBlocksLeft(Feed feed, int rank) {
    return open(feed, ONE_PASS, rank, feed.end(Integer.MAX_VALUE)).iterator().hasNext();
  }

  public Change<FeedProgress, Feeds.Seat> seat(
      Feed feed, Feeds.Opening opening, Function<String, Life> life) {
    Integer rank = opening.rank();
    if ((feed.spec().mode() == FeedSpec.Mode.LOCKSTEP) != (rank != null)) {
      throw badInput(
          "A reader needs a rank and the number of ranks if its feed is in lockstep, and only"
              + " then.");
    }
    String name =
        requireNonNullElse(opening.name(), rank == null ? opening.session() : "rank-" + rank);
    FeedProgress dealt = rank == null ? this : dealTo(feed, requireNonNull(opening.ranks()), life);
    long end = feed.end(Integer.MAX_VALUE);
    OptionalLong next = dealt.open(feed, name, rank, end).findFirst();
    boolean hadBlocks =
        rank == null
            ? feed.blocks() > 0
            : rank < feed.blocks()
                && (usedUp(feed)
                    || dealt.dealt(feed, rank, feed.spec().epochCount() - 1).findAny().isPresent());
    if (next.isEmpty() && feed.closed() && hadBlocks && !opening.lenient()) {
      throw feed.conflict(
          "is used up"
              + (usedUp(feed) ? "" : " for " + name)
              + "; create a feed of another name, or restore a position");
    }
    Map<String, Holder> present = dealt.living(life);
    if (!present.containsKey(opening.session())) {
      Holder before =
          present.values().stream()
              .filter(other -> rank != null && rank.equals(other.rank()))
              .findAny()
              .orElse(null);
      present.values().removeIf(other -> rank != null && rank.equals(other.rank()));
      present.put(
          opening.session(),
          new Holder(
              name,
              rank,
              Positions.NONE,
              -1,
              List.of(),
              Positions.NONE,
              before == null ? 0 : before.acknowledged(),
              0,
              0));
    }
    Map<String, Positions> begun = new TreeMap<>(passes);
    begun.putIfAbsent(passOf(feed, name), Positions.NONE);
    if (Math.max(present.size(), begun.size()) > Feeds.MAX_READERS) {
      throw feed.conflict("has the most readers that it can, " + Feeds.MAX_READERS);
    }
    int epoch =
        feed.blocks() == 0 ? 0 : (int) (next.orElse(feed.closed() ? end : 0) / feed.blocks());
    // In an epoch that gives a rank no blocks, it still pads while the others read.
    boolean first =
        dealt.readers.values().stream().noneMatch(other -> Objects.equals(other.rank(), rank));
    int current =
        feed.blocks() == 0
            ? 0
            : (int) ((first ? dealt.beforeDeal : acknowledged(feed, name)).floor() / feed.blocks());
    epoch = rank != null && dealt.dealt(feed, rank, current).findAny().isEmpty() ? current : epoch;
    return new Change<>(
        new FeedProgress(generation, begun, present, dealt.ranks, dealt.beforeDeal),
        new Feeds.Seat(
            feed.id(),
            generation,
            opening.session(),
            name,
            rank,
            opening.ranks(),
            epoch,
            feed.spec().leaseMillis()));
  }

  private FeedProgress dealTo(Feed feed, int count, Function<String, Life> life) {
    if (count == ranks) {
      return this;
    }
    // Ranks that have acknowledged nothing since a restore may be those of a start that has
    // crashed.
    boolean untouched =
        generation > 0 && readers.values().stream().allMatch(reader -> reader.acknowledged() == 0);
    if (!untouched
        && readers.entrySet().stream()
            .anyMatch(
                reader ->
                    reader.getValue().claim() != LEFT
                        && life.apply(reader.getKey()) != Life.DEAD)) {
      throw feed.conflict(
          "is being read by "
              + ranks
              + " ranks; to change their number, stop them or restore a position");
    }
    return new FeedProgress(
        generation, passes, Map.of(), count, passes.getOrDefault(ONE_PASS, Positions.NONE));
  }

  /** A rank stays, so that a session that it has replaced is known to be stale. */
  private Map<String, Holder> living(Function<String, Life> life) {
    Map<String, Holder> living = new TreeMap<>(readers);
    living
        .entrySet()
        .removeIf(
            reader -> reader.getValue().rank() == null && life.apply(reader.getKey()) == Life.DEAD);
    return living;
  }

  public void checkSeat(Feed feed, Feeds.Seat seat) {
    Holder known = readers.get(seat.session());
    boolean ranked = feed.spec().mode() == FeedSpec.Mode.LOCKSTEP;
    if (seat.generation() != generation
        || !passes.containsKey(passOf(feed, seat.name()))
        || (ranked && known == null)
        || !Objects.equals(seat.rank(), known == null ? null : known.rank())) {
      throw feed.conflict(
          "has been restored, or has given this reader's rank to another; open it again");
    }
  }

  public Change<FeedProgress, Result> exchange(
      Feed feed, Feeds.Turn turn, Function<String, Life> life) {
    Feeds.Seat seat = turn.seat();
    checkSeat(feed, seat);
    Map<String, Holder> present = turn.wanted() > 0 ? living(life) : new TreeMap<>(readers);
    Holder own =
        requireNonNullElse(
            present.remove(seat.session()),
            new Holder(seat.name(), null, Positions.NONE, -1, List.of(), Positions.NONE, 0, 0, 0));
    Map<Long, String> others = new HashMap<>();
    present.forEach(
        (session, other) -> {
          if (passOf(feed, other.name()).equals(passOf(feed, seat.name())) && seat.rank() == null) {
            other.held().above().forEach(position -> others.put(position, session));
          }
        });
    // Only what it holds counts. Anything else is a repeat, or has gone back to the feed.
    LongPredicate held = own.held().test();
    Set<Long> taken = turn.acknowledge().stream().filter(held::test).collect(Collectors.toSet());
    Positions done = acknowledged(feed, seat.name()).with(taken);
    LongPredicate counted = turn.leave() ? done.test() : held.or(own.lastDone().test());
    List<Long> lost = turn.acknowledge().stream().filter(counted.negate()::test).toList();
    own =
        new Holder(
            own.name(),
            own.rank(),
            own.held(),
            own.claim(),
            own.claimed(),
            taken.isEmpty()
                ? own.lastDone()
                : Positions.loose(
                    turn.acknowledge().stream().mapToLong(position -> position).filter(counted)),
            own.acknowledged() + taken.size(),
            requireNonNullElse(turn.padded(), own.padded()),
            requireNonNullElse(turn.dropped(), own.dropped()));
    Map<String, Positions> after = new TreeMap<>(passes);
    after.put(passOf(feed, seat.name()), done);
    FeedProgress settled = new FeedProgress(generation, after, present, ranks, beforeDeal);
    long end = feed.end(requireNonNullElse(turn.epoch(), Integer.MAX_VALUE));
    boolean fresh = turn.wanted() > 0 && turn.claim() > own.claim();
    List<Long> got =
        fresh && !turn.leave()
            ? settled
                .open(feed, seat.name(), seat.rank(), end)
                .filter(position -> !held.test(position) && !others.containsKey(position))
                .limit(turn.wanted())
                .boxed()
                .toList()
            : turn.wanted() > 0 && turn.claim() == own.claim() ? own.claimed() : List.of();
    LongStream kept =
        turn.leave()
            ? LongStream.empty()
            : LongStream.concat(
                own.held().above().filter(position -> !taken.contains(position)),
                fresh ? got.stream().mapToLong(position -> position) : LongStream.empty());
    if (!turn.leave() || seat.rank() != null) {
      present.put(
          seat.session(),
          fresh && !got.isEmpty()
              ? own.holding(kept, turn.claim(), got)
              : own.holding(kept, turn.leave() ? LEFT : own.claim(), own.claimed()));
    }
    FeedProgress next = new FeedProgress(generation, after, present, ranks, beforeDeal);
    boolean doubtful =
        others.entrySet().stream()
            .anyMatch(other -> other.getKey() < end && life.apply(other.getValue()) != Life.ALIVE);
    Feeds.Status status =
        !got.isEmpty()
            ? Feeds.Status.BLOCKS
            : !feed.closed() || doubtful
                ? Feeds.Status.WAIT
                : next.open(feed, seat.name(), seat.rank(), end).findAny().isPresent()
                    ? Feeds.Status.HELD
                    : Feeds.Status.DONE;
    return new Change<>(next.equals(this) ? this : next, new Result(status, got, lost));
  }

  public FeedProgress restore(Map<String, Positions> saved) {
    boolean there =
        passes.entrySet().stream()
                .allMatch(
                    pass ->
                        pass.getValue().equals(saved.getOrDefault(pass.getKey(), Positions.NONE)))
            && passes.keySet().containsAll(saved.keySet());
    // Every rank may restore as it starts, without ending those that have begun.
    return there
            && generation > 0
            && readers.values().stream().allMatch(reader -> reader.acknowledged() == 0)
            && (ranks == 0 || beforeDeal.equals(saved.getOrDefault(ONE_PASS, Positions.NONE)))
        ? this
        : new FeedProgress(generation + 1, saved, Map.of(), 0, Positions.NONE);
  }
}
