package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Pairs;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.LongTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends a partition's pairs on their way to the ranges of the leader, in a file of batches. Each
 * has its leader row's origin, and its stamp in place of a time. Its first value is the checksum of
 * the leader row's key, doubled, plus one unless it is a negative. Then come the follower row's
 * place and extent, and for a large follower a column for the row's bytes, which {@link RowSender}
 * fills.
 */
public final class PairSender implements Pairing.Sink {
  /** A page counts as shared if it has this many of the sampled rows on average. */
  private static final int ROWS_PER_PAGE = 4;

  private final BatchFileWriter out;
  private final Routes routes;

  // These are the records in hand, which all belong to one range.
  private final long[] origins = new long[Batch.ROWS];
  private final long[] stamps = new long[Batch.ROWS];
  private final long[] checks = new long[Batch.ROWS];
  private final long[] places = new long[Batch.ROWS];
  private final long[] extents = new long[Batch.ROWS];
  private int size;
  private int range = -1;

  /** All records of a range go one way, or those of one leader row could change their order. */
  private @Nullable Boolean direct;

  /**
   * The file has a part for each range of the leader, and then one for each scan of a large
   * follower.
   *
   * @param rangeOf takes a leader row's origin
   * @param large is null if all of the follower stays in the page cache
   */
  public record Routes(int ranges, LongToIntFunction rangeOf, @Nullable Large large) {
    public int parts() {
      return ranges + (large == null ? 0 : large.scans);
    }
  }

  /**
   * A follower that cannot be read at random. A range fetches its rows itself only if they lie in
   * so many pages at most, as they do where both logs are about in the order of time.
   *
   * @param scanOf takes a follower row's place
   */
  public record Large(int scans, LongToIntFunction scanOf, long pageBytes, long mostPages) {}

  public PairSender(BatchFileWriter out, Routes routes) {
    this.out = out;
    this.routes = routes;
  }

  @Override
  public int accept(RowKeys leaders, Pairs records) throws IOException {
    for (int at = 0; at < records.size; at++) {
      int row = records.leaders[at];
      int own = routes.rangeOf.applyAsInt(leaders.origins[row]);
      if (own != range || size == origins.length) {
        flush();
        direct = own == range ? direct : null;
        range = own;
      }
      origins[size] = leaders.origins[row];
      stamps[size] = records.stamps[at];
      checks[size] =
          2 * RowExtent.checksum(leaders.extents[row])
              + (records.indices[at] == Pairs.NONE ? 0 : 1);
      places[size] = records.places[at];
      extents[size++] = records.extents[at];
    }
    return -1;
  }

  /** It must be called after the last pair. */
  public void flush() throws IOException {
    if (size == 0) {
      return;
    }
    Large large = routes.large;
    Batch values = Batch.of(first(checks), first(places), first(extents));
    Keyed pairs =
        new Keyed(
            KeyVectors.nulls(size),
            new Moments(first(stamps).longs(), null),
            first(origins).longs(),
            large == null ? values : values.beside(Batch.of(RowKeys.nulls(size))));
    direct = direct != null ? direct : large == null || lieTogether(large);
    if (direct || large == null) {
      out.add(range, pairs);
    } else {
      int[] parts = new int[size];
      Arrays.setAll(
          parts, at -> isPair(at) ? routes.ranges + large.scanOf.applyAsInt(places[at]) : range);
      out.add(0, parts, pairs);
    }
    size = 0;
  }

  private boolean isPair(int at) {
    return (checks[at] & 1) != 0;
  }

  /**
   * The records in hand are a sample of their range's, since keys are spread evenly. A few rows lie
   * in few pages wherever they are, so the pages must also repeat.
   */
  private boolean lieTogether(Large large) {
    LongTable pages = new LongTable(0);
    int pairs = 0;
    for (int at = 0; at < size; at++) {
      if (isPair(at)) {
        pages.add(places[at] / large.pageBytes);
        pairs++;
      }
    }
    return pages.size() <= Math.min(large.mostPages, pairs / ROWS_PER_PAGE) && pairs > 0;
  }

  private Vector first(long[] numbers) {
    return new Vector(new Numbers(numbers, size), null);
  }
}
