package dev.tenon.engine.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.Projector;
import dev.tenon.engine.scan.ReadBatch;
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
import org.jspecify.annotations.Nullable;

/** Writes batches of the leader beside the follower rows that have been found for them. */
public final class PairBatches {
  private final JoinPlan plan;
  private final BlockWriter blocks;
  private final LongFunction<String> where;
  private final Projection own;
  private final Projection theirs;

  /** It is null where records are put together as columns. */
  private final @Nullable PairWriter oneByOne;

  private @Nullable Projector leaders;
  private final Slice key = new Slice();
  private final Bytes room = new Bytes();
  private final Slice view = new Slice();
  private final Slice id = new Slice();

  /**
   * Takes the columns of a projection from the leader's rows.
   *
   * @param where names a leader row by its origin
   */
  public PairBatches(
      JoinPlan plan,
      Layout layout,
      Projection own,
      BlockWriter blocks,
      LongFunction<String> where) {
    this.plan = plan;
    this.blocks = blocks;
    this.where = where;
    this.own = own;
    theirs = layout.projection(plan, Side.FOLLOWER);
    oneByOne = takesColumns(plan, layout) ? null : new PairWriter(plan, layout, own);
  }

  private static boolean takesColumns(JoinPlan plan, Layout layout) {
    return plan.output().merge()
        && plan.weight() == null
        && layout.format(Side.LEADER).isColumnar()
        && layout.outFormat(plan, Side.LEADER).isColumnar();
  }

  /** Each record has a row of the batch, and a stamp. */
  void write(ReadBatch batch, Vector keys, int[] rows, long[] stamps, FollowerRows followers)
      throws IOException {
    if (oneByOne != null) {
      writeRows(oneByOne, batch, keys, rows, stamps, followers);
    } else if (followers instanceof FollowerRows.Columns columns
        && !theirs.converts(Formats.of(Format.PARQUET))) {
      writeColumns(
          batch, rows, followers.partners, stamps, new Projector(theirs).apply(columns.rows));
    } else {
      convert(batch, rows, stamps, followers);
    }
  }

  private void writeRows(
      PairWriter writer,
      ReadBatch batch,
      Vector keys,
      int[] rows,
      long[] stamps,
      FollowerRows followers)
      throws IOException {
    Vector texts = KeyVectors.texts(keys);

    for (int record = 0; record < rows.length; record++) {
      int row = rows[record];
      writer.write(
          texts.view(row, key),
          batch.indices[row],
          batch.row(row, view, room),
          followers.partners[record] < 0 ? null : followers.row(record),
          stamps[record],
          KeyParts.first(key, plan.rule().keys(), id),
          blocks);
    }
  }

  /** Makes columns of the follower's rows, a few megabytes at a time. */
  private void convert(ReadBatch batch, int[] rows, long[] stamps, FollowerRows followers)
      throws IOException {
    RowFormat.Part part = theirs.to(Formats.of(Format.PARQUET));
    RowPacker columns = new RowPacker(theirs.columns());
    int[] picks = new int[rows.length];
    for (int from = 0, to = 0; from < rows.length; from = to) {
      for (long bytes = 0, count = 0; to < rows.length && bytes < Batch.BYTES; to++) {
        picks[to] = followers.partners[to] < 0 ? Vector.NULL : (int) count++;
        if (picks[to] >= 0) {
          part.append(followers.row(to), room.clear());
          columns.add(room.array, 0);
          bytes += room.length;
        }
      }
      int[] partners = Arrays.copyOfRange(picks, from, to);
      writeColumns(
          batch,
          Arrays.copyOfRange(rows, from, to),
          partners,
          Arrays.copyOfRange(stamps, from, to),
          columns.finish().pick(partners));
    }
  }

  private void writeColumns(ReadBatch batch, int[] rows, int[] partners, long[] stamps, Batch added)
      throws IOException {
    leaders = leaders == null ? new Projector(own) : leaders;
    boolean whole = Arrays.equals(rows, Vector.range(0, batch.size));
    Batch all = leaders.apply(whole ? batch.rows : batch.rows.pick(rows)).beside(added);
    if (plan.mark() != null) {
      all = all.beside(Batch.of(marks(partners)));
    }
    int large = all.firstRowOver(Rows.MAX_ROW_BYTES);
    if (large >= 0) {
      throw badInput(
          "%s would have %,d bytes with its partner, and Tenon reads no row over 32 MiB; leave a"
              + " column out with --drop, or join without --merge.",
          where.apply(batch.origins[rows[large]]), all.bytes(large, large + 1));
    }
    blocks.write(all, whole ? batch.indices : Vector.of(batch.indices).pick(rows).longs(), stamps);
  }

  private static Vector marks(int[] partners) {
    long[] marks = new long[partners.length];
    for (int row = 0; row < marks.length; row++) {
      marks[row] = ~(long) partners[row] >>> 63;
    }
    return Vector.of(marks);
  }
}
