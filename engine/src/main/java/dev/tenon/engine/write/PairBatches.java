package dev.tenon.engine.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Projector;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.RowSource;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.parquet.RowPacker;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes batches of the leader beside the pairs that have come back for them. */
public final class PairBatches {
  private final JoinPlan plan;
  private final OrderedPairs pairs;
  private final BlockWriter blocks;
  private final boolean negatives;
  private final LongFunction<String> where;
  private final Projector leaders;
  private final RowFormat.Part followerPart;
  private final RowPacker followers;
  private final Bytes packed = new Bytes();
  private final Bytes key = new Bytes();
  private final CRC32C crc = new CRC32C();

  /** It is null where records are merged and have no weight, which needs no look at single rows. */
  private final @Nullable PairWriter oneByOne;

  private Slice current = new Slice();

  // The records in hand, each with its leader row, its row among the followers, and its stamp.
  private final int[] rows = new int[Batch.ROWS];
  private final int[] partners = new int[Batch.ROWS];
  private final long[] stamps = new long[Batch.ROWS];
  private int size;
  private int paired;

  /**
   * Takes the columns of a projection from the leader's rows.
   *
   * @param negatives whether a row for which nothing has come back is a negative
   * @param where names a leader row by its origin
   */
  public PairBatches(
      JoinPlan plan,
      Layout layout,
      Projection own,
      OrderedPairs pairs,
      BlockWriter blocks,
      boolean negatives,
      LongFunction<String> where) {
    this.plan = plan;
    this.pairs = pairs;
    this.blocks = blocks;
    this.negatives = negatives;
    this.where = where;
    leaders = new Projector(own);
    Projection theirs = layout.projection(plan, Side.FOLLOWER);
    followerPart = theirs.to(Formats.of(Format.PARQUET));
    followers = new RowPacker(theirs.columns());
    oneByOne =
        plan.output().merge() && plan.weight() == null
            ? null
            : new PairWriter(
                plan, layout, own, RowSource.of(any -> current), RowSource.of(entry -> entry.key));
  }

  /** Returns false if the rows are not those that were scanned. */
  public boolean write(ReadBatch batch, Vector keys) throws IOException {
    int from = 0;
    while (batch.size > 0 && pairs.nextOrigin() <= batch.origins[batch.size - 1]) {
      long origin = pairs.nextOrigin();
      int row = Arrays.binarySearch(batch.origins, from, batch.size, origin);
      if (row < 0
          || pairs.entry().checksum
              != KeyRow.checksum(KeyVectors.text(keys, row, key).array, 0, key.length, crc)) {
        return false;
      }
      addUnanswered(batch, keys, from, row);
      for (; pairs.nextOrigin() == origin; pairs.advance()) {
        add(
            batch,
            keys,
            row,
            OrderedPairs.isPair(pairs.entry()) ? pairs.entry() : null,
            pairs.entry().stamp);
      }
      from = row + 1;
    }
    addUnanswered(batch, keys, from, batch.size);
    flush(batch);
    return true;
  }

  private void addUnanswered(ReadBatch batch, Vector keys, int from, int to) throws IOException {
    for (int row = from; negatives && row < to; row++) {
      add(batch, keys, row, null, batch.stamps[row]);
    }
  }

  private void add(ReadBatch batch, Vector keys, int row, @Nullable KeyRow follower, long stamp)
      throws IOException {
    if (oneByOne != null) {
      KeyRow leader = new KeyRow();
      leader.key.set(KeyVectors.text(keys, row, key).array, 0, key.length);
      leader.index = batch.indices[row];
      leader.stamp = stamp;
      current = leaders.row(batch.rows, row);
      oneByOne.write(
          leader, follower, KeyParts.first(leader.key, plan.rule().keys(), new Slice()), blocks);
      return;
    }
    rows[size] = row;
    stamps[size] = stamp;
    partners[size++] = follower == null ? Vector.NULL : paired++;
    if (follower != null) {
      int start = packed.length;
      followerPart.append(follower.key, packed);
      followers.add(packed.array, start);
    }
    if (size == rows.length || packed.length >= Batch.BYTES) {
      flush(batch);
    }
  }

  private void flush(ReadBatch batch) throws IOException {
    if (size == 0) {
      return;
    }
    int[] own = Arrays.copyOf(rows, size);
    int[] theirs = Arrays.copyOf(partners, size);
    Batch all =
        leaders
            .apply(
                Arrays.equals(own, Vector.range(0, batch.size)) ? batch.rows : batch.rows.pick(own))
            .beside(followers.finish().pick(theirs));
    if (plan.mark() != null) {
      all = all.beside(Batch.of(marks(theirs)));
    }
    for (int row = 0, count = all.largestRow() > Rows.MAX_ROW_BYTES ? size : 0;
        row < count;
        row++) {
      if (all.bytes(row, row + 1) > Rows.MAX_ROW_BYTES) {
        throw badInput(
            "%s would have %,d bytes with its partner, and Tenon reads no row over 32 MiB; leave a"
                + " column out with --drop, or join without --merge.",
            where.apply(batch.origins[own[row]]), all.bytes(row, row + 1));
      }
    }
    blocks.write(all, Vector.of(batch.indices).pick(own).longs(), stamps);
    packed.clear();
    size = 0;
    paired = 0;
  }

  private static Vector marks(int[] partners) {
    long[] marks = new long[partners.length];
    for (int row = 0; row < marks.length; row++) {
      marks[row] = ~(long) partners[row] >>> 63;
    }
    return Vector.of(marks);
  }
}
