package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.function.LongToIntFunction;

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
  private final RowStore followers;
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

  /**
   * The function gives the range that a leader's origin lies in.
   *
   * @param inPlace whether every range can fetch the follower's rows itself
   */
  public PairSender(
      BatchFileWriter out, LongToIntFunction rangeOf, RowStore followers, boolean inPlace) {
    this.out = out;
    this.rangeOf = rangeOf;
    this.followers = followers;
    this.inPlace = inPlace;
  }

  @Override
  public int accept(RowKeys leaders, Pairs records) throws IOException {
    for (int at = 0; at < records.size; at++) {
      if (!inPlace && at % RowStore.TOGETHER == 0) {
        followers.prefetch(
            records.places, records.extents, at, Math.min(records.size, at + RowStore.TOGETHER));
      }
      add(leaders, records, at);
    }
    return -1;
  }

  private void add(RowKeys leaders, Pairs records, int at) throws IOException {
    int row = records.leaders[at];
    int own = rangeOf.applyAsInt(leaders.origins[row]);
    if (own != range || size == origins.length || held.bytes() >= MOST_HELD_BYTES) {
      flush();
      range = own;
    }
    boolean pair = records.indices[at] != Pairs.NONE;
    origins[size] = leaders.origins[row];
    stamps[size] = records.stamps[at];
    checks[size] = 2 * RowExtent.checksum(leaders.extents[row]) + (pair ? 1 : 0);
    if (inPlace) {
      places[size] = records.places[at];
      extents[size] = records.extents[at];
    } else {
      held.add(pair ? followers.row(records.places[at], records.extents[at], room) : room.clear());
    }
    size++;
  }

  /** It must be called after the last pair. */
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
