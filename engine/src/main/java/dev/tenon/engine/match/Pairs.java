package dev.tenon.engine.match;

import java.io.IOException;
import org.apache.commons.io.function.IOConsumer;

/**
 * Some rows of a batch of the leader, in their order, each beside a follower row or none. Whoever
 * gives it fills it again afterwards.
 */
public final class Pairs {
  /** In place of the follower row's index, where there is none. */
  public static final long NONE = -1;

  /** The rows of so many pairs stay in the processor's cache. */
  public static final int USUAL_SIZE = 1024;

  /** Each pair's row in the leader's batch. */
  public final int[] leaders;

  // These are the follower rows' numbers, as in RowKeys.
  public final long[] indices;
  public final long[] places;
  public final long[] extents;
  public final long[] stamps;

  /** By which of the leader row's keys each was found, counted from 0. */
  public final byte[] turns;

  public int size;

  public Pairs(int capacity) {
    leaders = new int[capacity];
    indices = new long[capacity];
    places = new long[capacity];
    extents = new long[capacity];
    stamps = new long[capacity];
    turns = new byte[capacity];
  }

  public boolean isFull() {
    return size == leaders.length;
  }

  public void add(int leader, long index, long place, long extent, long stamp) {
    leaders[size] = leader;
    indices[size] = index;
    places[size] = place;
    extents[size] = extent;
    stamps[size++] = stamp;
  }

  /** Adds the follower row of one of some other pairs. It does not copy {@link #turns}. */
  public void add(int leader, Pairs others, int at) {
    add(leader, others.indices[at], others.places[at], others.extents[at], others.stamps[at]);
  }

  /** Gives the pairs to a taker, if there are any, and empties this. */
  public void drainTo(IOConsumer<Pairs> taker) throws IOException {
    if (size > 0) {
      taker.accept(this);
      size = 0;
    }
  }
}
