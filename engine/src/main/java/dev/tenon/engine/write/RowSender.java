package dev.tenon.engine.write;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowExtent;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import java.util.function.LongToIntFunction;

/**
 * Adds their follower rows to the pairs that {@link PairSender} has sent to one scan of a large
 * follower, and sends them on to the ranges of the leader.
 *
 * @param followers has the rows of that scan
 * @param rangeOf takes a leader row's origin
 */
public record RowSender(
    RowStore followers, LongToIntFunction rangeOf, BatchFileWriter out, Runnable keepAlive) {
  private static final int MOST_HELD_BYTES = 1 << 20;

  /** Each segment is one partition's. */
  public void send(Keys entries) throws IOException {
    Answers answers = new Answers(entries);
    for (Keyed pairs; (pairs = answers.next(Long.MAX_VALUE)) != null; keepAlive.run()) {
      long[] extents = pairs.values.column(2).longs();
      for (int from = 0, to = 0; from < pairs.size; from = to) {
        int bytes = 0;
        while (to < pairs.size && bytes < MOST_HELD_BYTES) {
          bytes += RowExtent.length(extents[to++]);
        }
        send(pairs.slice(from, to));
      }
    }
  }

  private void send(Keyed pairs) throws IOException {
    long[] places = pairs.values.column(1).longs();
    long[] extents = pairs.values.column(2).longs();
    Texts rows = followers.fetch(places, extents, 0, pairs.size).copy(pairs.size);
    int[] ranges = new int[pairs.size];
    for (int at = 0; at < pairs.size; at++) {
      ranges[at] = rangeOf.applyAsInt(pairs.origins[at]);
    }
    out.add(
        0, ranges, pairs.with(pairs.values.only(0, 3).beside(Batch.of(new Vector(rows, null)))));
  }
}
