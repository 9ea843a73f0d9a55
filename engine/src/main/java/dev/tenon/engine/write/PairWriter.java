package dev.tenon.engine.write;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.block.Composed;
import dev.tenon.formats.block.MetaRows;
import dev.tenon.formats.convert.Composer;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.rows.Projection;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.LongFunction;

/** Writes pairs and negatives as the records of one partition's blocks. */
public final class PairWriter {
  private final boolean merges;
  private final BlockWriter blocks;
  private final RowIds ids;
  private final LongFunction<String> where;
  private final StandIns standIns;

  /**
   * One for each of a block's files. The follower's is the last, and is alone where another party
   * writes the leader's.
   */
  private final Composer[] composers;

  /** Some records, each with the row of its leader among those that the other arrays describe. */
  private static final class Records {
    final int[] rows;
    final Vector keys;
    final long[] indices;
    final long[] origins;

    Records(int[] rows, Vector keys, long[] indices, long[] origins) {
      this.rows = rows;
      this.keys = keys;
      this.indices = indices;
      this.origins = origins;
    }
  }

  /**
   * A merged record takes the columns of a projection from the leader's row.
   *
   * @param where names a leader row by its origin
   */
  public PairWriter(
      JoinPlan plan,
      Layout layout,
      Projection merged,
      BlockWriter blocks,
      int partition,
      LongFunction<String> where) {
    this.blocks = blocks;
    this.where = where;
    merges = plan.output().merge();
    ids = new RowIds(plan, partition);
    standIns = new StandIns(plan, layout);
    composers =
        merges
            ? new Composer[] {
              new Composer(
                  layout.outFormat(plan, Side.LEADER),
                  merged,
                  layout.projection(plan, Side.FOLLOWER),
                  plan.mark(),
                  plan.weight())
            }
            : Layout.written(plan).stream()
                .map(side -> layout.composer(plan, side, plan.mark()))
                .toArray(Composer[]::new);
  }

  /**
   * Returns where a {@link Pairing} sends its pairs, whose rows are then fetched from these stores.
   */
  public Pairing.Sink from(RowStore leaders, RowStore followers) {
    return (all, pairs) -> {
      int[] rows = Arrays.copyOf(pairs.leaders, pairs.size);
      int[] partners = new int[pairs.size];
      for (int at = 0; at < pairs.size; at++) {
        partners[at] = pairs.indices[at] == Pairs.NONE ? -1 : 0;
      }
      return write(
          new Records(rows, all.keys, all.indices, all.origins),
          pairs.stamps,
          new StoredRows(
              rows,
              Vector.of(all.places).pick(rows).longs(),
              Vector.of(all.extents).pick(rows).longs(),
              StoredRows.NONE_HELD,
              leaders),
          new StoredRows(partners, pairs.places, pairs.extents, StoredRows.NONE_HELD, followers));
    };
  }

  /** Each record has a row of the batch, and a stamp. */
  void write(ReadBatch batch, Vector keys, int[] rows, long[] stamps, InputRows followers)
      throws IOException {
    write(
        new Records(rows, keys, batch.indices, batch.origins), stamps, batch.rows(rows), followers);
  }

  /** Returns the last record that has closed a block, or -1. */
  private int write(Records records, long[] stamps, InputRows leaders, InputRows followers)
      throws IOException {
    int[] rows = records.rows;
    int[] partners = followers.present;
    Vector texts = merges && !blocks.lists() ? records.keys : KeyVectors.texts(records.keys);
    IntFunction<String> names = record -> where.apply(records.origins[rows[record]]);
    Composer.Given first = new Composer.Given(leaders, followers, partners, names);
    Composer.Given last =
        merges
            ? first
            : new Composer.Given(
                standIns.among(followers, texts.pick(rows), stamps), null, partners, names);
    int closing = -1;
    for (int from = 0, to; from < rows.length; from = to) {
      to =
          Math.min(
              composers[0].endAt(composers.length == 1 ? last : first, from),
              composers[composers.length - 1].endAt(last, from));
      Composed[] sides = new Composed[composers.length];
      for (int side = 0; side < sides.length; side++) {
        sides[side] = composers[side].compose(side == sides.length - 1 ? last : first, from, to);
      }
      int[] some = Arrays.copyOfRange(rows, from, to);
      long[] indices = Vector.of(records.indices).pick(some).longs();
      long[] own = from == 0 ? stamps : Arrays.copyOfRange(stamps, from, to);
      int closed =
          blocks.write(
              blocks.lists()
                  ? new MetaRows(
                      ids.of(texts.pick(some), indices),
                      indices,
                      own,
                      Arrays.copyOfRange(partners, from, to))
                  : new MetaRows(indices, own),
              sides);
      closing = closed < 0 ? closing : from + closed;
    }
    return closing;
  }
}
