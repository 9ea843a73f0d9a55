package dev.tenon.api.feed;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Checks;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.Page;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The feeds of a cluster. Every call is safe to repeat. Tenon implements this interface and adds to
 * it.
 *
 * <p>Each block of an epoch is delivered at least once, and acknowledged once. {@link FeedReader}
 * makes the reader's calls for you.
 */
public interface Feeds {
  int MAX_READERS = 1024;

  /**
   * Who wants to read.
   *
   * @param session random, and new for each opening
   * @param name in a parallel feed, the pass that this reader shares or resumes; by default the
   *     session
   * @param rank with {@code ranks}, for lockstep only
   * @param lenient whether a feed that is used up is no error
   */
  record Opening(
      String session,
      @Nullable String name,
      @Nullable Integer rank,
      @Nullable Integer ranks,
      boolean lenient) {
    public Opening {
      new Checks()
          .run("session", () -> Limits.name("session", session))
          .run("name", () -> Limits.name("reader name", requireNonNullElse(name, "none")))
          .need(
              "rank",
              rank == null
                  ? ranks == null
                  : ranks != null && rank >= 0 && rank < ranks && ranks <= MAX_READERS,
              "A rank lies from 0 to one less than ranks, which is at most 1,024.")
          .end();
    }

    public static Opening of(@Nullable String name) {
      return new Opening(UUID.randomUUID().toString(), name, null, null, false);
    }

    public static Opening ofRank(int rank, int ranks) {
      return new Opening(UUID.randomUUID().toString(), null, rank, ranks, false);
    }
  }

  /**
   * An open reader, which it hands back with each call. The epoch is the first that it had not
   * finished.
   */
  record Seat(
      String feed,
      int generation,
      String session,
      String name,
      @Nullable Integer rank,
      @Nullable Integer ranks,
      int epoch,
      long leaseMillis) {
    public Seat {
      Limits.name("feed id", feed);
      Limits.name("session", session);
      Limits.name("reader name", name);
    }
  }

  /**
   * A reader's sign of life, with what it has done and what it wants.
   *
   * @param claim rises with each new request for blocks, and stays the same when one is repeated
   * @param epoch no block of a later one is wanted
   * @param leave gives back all that is not acknowledged
   */
  record Turn(
      Seat seat,
      List<Long> acknowledge,
      long claim,
      int wanted,
      @Nullable Integer epoch,
      boolean leave,
      @Nullable Long padded,
      @Nullable Long dropped) {
    public Turn {
      acknowledge = requireNonNullElse(acknowledge, List.of());
      new Checks()
          .need("seat", seat != null, "An exchange needs the reader's seat.")
          .need(
              "wanted",
              wanted >= 0 && wanted <= 256,
              "A reader can ask for up to 256 blocks at once.")
          .need(
              "acknowledge",
              acknowledge.stream().allMatch(position -> position != null && position >= 0),
              "A position is a number from 0.")
          .need("epoch", epoch == null || epoch >= 0, "Epochs count from 0.")
          .end();
    }
  }

  enum Status {
    BLOCKS,
    /** More may come: the list still grows, or a reader that holds blocks has gone quiet. */
    WAIT,
    /** Nothing is free, and readers that live hold the rest. */
    HELD,
    DONE,
    DELETED
  }

  /**
   * The answer to a turn.
   *
   * @param lost acknowledged too late, since another reader has them
   * @param workers where blocks can be had over HTTP
   */
  record Reply(
      Status status,
      List<Leased> blocks,
      List<Long> lost,
      List<String> workers,
      @Nullable String waitingFor) {}

  /**
   * A block in one epoch. The position names both.
   *
   * @param shuffle what {@link RowOrder} puts its rows in order by; null for the file's order
   */
  record Leased(
      long position, int epoch, String id, int rows, List<Part> files, @Nullable Integer shuffle) {}

  /** One side's data file of a block. */
  record Part(String side, String path, long length, long crc32) {}

  record ShareOf(Seat seat, int epoch) {
    public ShareOf {
      new Checks()
          .need("seat", seat != null, "A share needs the reader's seat.")
          .need("epoch", epoch >= 0, "Epochs count from 0.")
          .end();
    }
  }

  /**
   * A rank's rows in one epoch, beside the least and the most of any rank. It can pad from the
   * given block if it has none.
   */
  record Share(long rows, long acknowledged, long least, long most, @Nullable Leased padding) {}

  /**
   * What has been acknowledged, to keep with a checkpoint. It fits any feed with the same blocks,
   * seed and mode.
   */
  record Position(int version, String list, Json passes) {}

  /** With the same settings again, this joins the feed. With others it is refused. */
  FeedView create(FeedSpec spec);

  FeedView show(String name);

  Page<FeedView> list(@Nullable String after, int limit);

  /** Fixes the list of a feed that follows. */
  FeedView close(String name);

  void delete(String name);

  Position position(String name);

  /** Ends the readers that are open, unless the feed is at this position already. */
  FeedView restore(String name, Position position);

  Seat open(String name, Opening opening);

  Reply exchange(String name, Turn turn);

  Share share(String name, ShareOf request);
}
