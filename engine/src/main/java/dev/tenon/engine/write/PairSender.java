package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.scan.RowSource;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends a partition's pairs to the ranges of the leader that they belong to, in a file of batches
 * with a part for each range. Each has its leader row's origin, and its stamp in place of a time.
 * Its first value is the checksum of the leader row's key, doubled, plus one unless it is a
 * negative. Then come the follower row's place and extent, or else its bytes.
 */
public final class PairSender implements Pairing.Sink {
  private static final int MOST_HELD_BYTES = 1 << 20;

  private final BatchFileWriter out;
  private final LongToIntFunction rangeOf;
  private final RowSource followers;
  private final boolean inPlace;
  private final Bytes room = new Bytes();

  // These are the records in hand, which all belong to one range.
  private final long[] origins = new long[Batch.ROWS];
  private final long[] stamps = new long[Batch.ROWS];
  private final long[] checks = new long[Batch.ROWS];
  private final long[] places = new long[Batch.ROWS];
  private final long[] extents = new long[Batch.ROWS];
  private TextsBuilder held = new TextsBuilder();
  private int size;
  private int range;

  /** Takes what is prefetched, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  /**
   * The function gives the range that a leader's origin lies in.
   *
   * @param inPlace whether every range can fetch the follower's rows itself
   */
  public PairSender(
      BatchFileWriter out, LongToIntFunction rangeOf, RowSource followers, boolean inPlace) {
    this.out = out;
    this.rangeOf = rangeOf;
    this.followers = followers;
    this.inPlace = inPlace;
  }

  @Override
  public void expect(KeyRow[] leaderRows, @Nullable KeyRow[] followerRows, int count)
      throws IOException {
    fetched += inPlace ? 0 : followers.prefetch(followerRows, count);
  }

  @Override
  public boolean accept(KeyRow leader, @Nullable KeyRow follower) throws IOException {
    int own = rangeOf.applyAsInt(leader.origin);
    if (own != range || size == origins.length || held.bytes() >= MOST_HELD_BYTES) {
      flush();
      range = own;
    }
    origins[size] = leader.origin;
    stamps[size] = (follower == null ? leader : follower).stamp;
    checks[size] = 2L * leader.checksum + (follower == null ? 0 : 1);
    if (inPlace) {
      places[size] = follower == null ? 0 : follower.location;
      extents[size] = follower == null ? 0 : follower.extent();
    } else {
      held.add(follower == null ? room.clear() : followers.view(follower, room));
    }
    size++;
    return false;
  }

  /** Follows the last pair too. */
  public void flush() throws IOException {
    Batch values =
        inPlace
            ? Batch.of(first(checks), first(places), first(extents))
            : Batch.of(first(checks), held.finish());
    out.add(
        range,
        new Keyed(
            KeyVectors.nulls(size),
            new Moments(first(stamps).longs(), null),
            first(origins).longs(),
            values));
    held = new TextsBuilder();
    size = 0;
  }

  private Vector first(long[] numbers) {
    return new Vector(new Numbers(numbers, size), null);
  }
}
