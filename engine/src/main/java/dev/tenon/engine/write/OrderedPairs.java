package dev.tenon.engine.write;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.scan.RowSource;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The way back to the leader's whole order. Each partition sends its pairs to the range of the
 * leader that they belong to, in a key file with a part for each range. An entry has the leader
 * row's origin and its key's checksum, and in place of a key the follower's row.
 */
public final class OrderedPairs {
  private static final int NEGATIVE = 0;
  private static final int PAIR = 1;

  private final PriorityQueue<KeyCursor> waiting =
      new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.row.origin));

  /**
   * Reads one range's part of each partition's file. A leader row's entries all lie in one of them.
   */
  public OrderedPairs(List<Keys> parts) throws IOException {
    for (Keys part : parts) {
      KeyCursor cursor = part.open();
      if (cursor.next()) {
        waiting.add(cursor);
      }
    }
  }

  /** The function gives the range that a leader's origin lies in. */
  public static Pairing.Sink into(KeyWriter out, LongToIntFunction rangeOf, RowSource followers) {
    KeyRow entry = new KeyRow();
    Bytes row = new Bytes();
    return new Pairing.Sink() {
      @Override
      public void expect(KeyRow[] leaderRows, @Nullable KeyRow[] followerRows, int count)
          throws IOException {
        // The sum is overwritten below. Storing it keeps the reads from being compiled away.
        entry.partner = followers.prefetch(followerRows, count);
      }

      @Override
      public boolean accept(KeyRow leader, @Nullable KeyRow follower) throws IOException {
        row.clear();
        if (follower != null) {
          followers.copy(follower, row);
        }
        entry.key.set(row.array, 0, row.length);
        entry.origin = leader.origin;
        entry.checksum = leader.checksum;
        entry.stamp = (follower == null ? leader : follower).stamp;
        entry.partner = follower == null ? NEGATIVE : PAIR;
        out.add(rangeOf.applyAsInt(leader.origin), entry);
        return false;
      }
    };
  }

  /** Of the leader row that the next entry belongs to; the greatest long after the last. */
  public long nextOrigin() {
    return waiting.isEmpty() ? Long.MAX_VALUE : waiting.element().row.origin;
  }

  /** The next entry, which holds until {@link #advance}. */
  public KeyRow entry() {
    return waiting.element().row;
  }

  public static boolean isPair(KeyRow entry) {
    return entry.partner == PAIR;
  }

  public void advance() throws IOException {
    KeyCursor first = waiting.remove();
    if (first.next()) {
      waiting.add(first);
    }
  }
}
