package dev.tenon.engine.write;

import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.formats.rows.Composer;
import dev.tenon.formats.rows.Projection;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns pairs and negatives into the records of blocks. */
public final class PairWriter {

  private final JoinPlan plan;
  private final StandIns standIns;

  /** One per output side. */
  private final List<Composer> composers;

  /** Null where another party writes the leader's blocks. */
  private final @Nullable SideWriter leaderWriter;

  private final SideWriter followerWriter;

  /** A merged record takes these columns from the leader's row. */
  public PairWriter(JoinPlan plan, Layout layout, Projection merged) {
    this.plan = plan;
    standIns = new StandIns(plan, layout);

    leaderWriter =
        plan.input(Side.LEADER).isPeer()
            ? null
            : new SideWriter(plan, layout, Side.LEADER, plan.mark());
    followerWriter = new SideWriter(plan, layout, Side.FOLLOWER, plan.mark());
    composers =
        plan.output().merge()
            ? List.of(
                new Composer(
                    layout.outFormat(plan, Side.LEADER),
                    merged,
                    layout.projection(plan, Side.FOLLOWER),
                    plan.mark(),
                    plan.weight()))
            : leaderWriter == null
                ? List.of(followerWriter.composer)
                : List.of(leaderWriter.composer, followerWriter.composer);
  }

  /** Where a {@link Pairing} sends its pairs, to have them written into these blocks. */
  public Pairing.Sink into(BlockWriter blocks, RowIds ids, RowStore leaders, RowStore followers) {
    Bytes leaderRow = new Bytes();
    Bytes followerRow = new Bytes();
    Slice key = new Slice();
    long[] places = new long[RowStore.TOGETHER];
    long[] extents = new long[RowStore.TOGETHER];
    return (rows, records) -> {
      int closing = -1;
      for (int from = 0; from < records.size; from += RowStore.TOGETHER) {
        int count = Math.min(RowStore.TOGETHER, records.size - from);
        for (int at = 0; at < count; at++) {
          places[at] = rows.places[records.leaders[from + at]];
          extents[at] = rows.extents[records.leaders[from + at]];
        }
        leaders.prefetch(places, extents, 0, leaderWriter == null ? 0 : count);
        followers.prefetch(records.places, records.extents, from, from + count);
        for (int at = from; at < from + count; at++) {
          int row = records.leaders[at];
          boolean closed =
              write(
                  rows.keys.view(row, key),
                  rows.indices[row],
                  leaderWriter == null
                      ? leaderRow
                      : leaders.row(rows.places[row], rows.extents[row], leaderRow),
                  records.indices[at] == Pairs.NONE
                      ? null
                      : followers.row(records.places[at], records.extents[at], followerRow),
                  records.stamps[at],
                  ids.of(key, rows.indices[row]),
                  blocks);
          closing = closed ? at : closing;
        }
      }
      return closing;
    };
  }

  /** Writes a pair or, with no follower, a negative. Says whether that closed a block. */
  public boolean write(
      Slice key,
      long index,
      Slice leaderRow,
      @Nullable Slice followerRow,
      long stamp,
      Slice id,
      BlockWriter blocks)
      throws IOException {
    blocks.beginRow();
    boolean pair = followerRow != null;
    if (plan.output().merge()) {
      composers.get(0).write(leaderRow, followerRow, pair, blocks.buffer(0));
    } else {
      if (leaderWriter != null) {
        leaderWriter.write(leaderRow, pair, blocks.buffer(0));
      }
      Bytes out = blocks.buffer(leaderWriter == null ? 0 : 1);
      if (followerRow != null) {
        followerWriter.write(followerRow, true, out);
      } else {
        followerWriter.composer.write(standIns.of(key, stamp), null, false, out);
      }
    }
    return blocks.endRow(id, index, stamp, pair);
  }
}
