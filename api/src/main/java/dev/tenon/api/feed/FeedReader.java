package dev.tenon.api.feed;

import java.util.List;

/**
 * One reader of a feed, for one thread. It keeps its leases alive in the background. Closing it
 * gives back what is not acknowledged.
 */
public interface FeedReader extends Iterable<FeedReader.Delivered>, AutoCloseable {
  /** When the blocks that the loop has passed are acknowledged. */
  enum Acknowledge {
    /**
     * When the loop asks whether there is another. It ends once every reader's blocks are
     * acknowledged.
     */
    ON_NEXT,
    /** The loop ends once no block is free, without waiting for other readers to commit. */
    ON_COMMIT
  }

  /** A block, whose bytes are checked against the index when they are fetched. */
  interface Delivered {
    Feeds.Leased block();

    /**
     * Of one of its files, from 0: each serialized {@code tf.Example}, each CSV row after the
     * header, or each row of JSON lines or Parquet as a JSON object. A feed's seed shuffles them,
     * alike in all files of the block.
     */
    List<byte[]> records(int file);

    default List<byte[]> records() {
      return records(0);
    }

    /** A data file as it is stored, so with no row shuffled. */
    byte[] bytes(int file);
  }

  /** Acknowledges all blocks that the loop has been given, the current one too. */
  void commit();

  @Override
  void close();
}
