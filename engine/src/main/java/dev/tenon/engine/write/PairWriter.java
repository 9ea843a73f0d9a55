package dev.tenon.engine.write;

import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowSource;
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
  public Pairing.Sink into(BlockWriter blocks, RowIds ids, RowSource leaders, RowSource followers) {
    Bytes leaderRow = new Bytes();
    Bytes followerRow = new Bytes();
    return new Pairing.Sink() {
      /** Takes what is prefetched, so that the reads are not compiled away. */
      @SuppressWarnings("UnusedVariable")
      private int fetched;

      @Override
      public void expect(KeyRow[] leaderRows, @Nullable KeyRow[] followerRows, int count)
          throws IOException {
        fetched +=
            (leaderWriter == null ? 0 : leaders.prefetch(leaderRows, count))
                + followers.prefetch(followerRows, count);
      }

      @Override
      public boolean accept(KeyRow leader, @Nullable KeyRow follower) throws IOException {
        return write(
            leader,
            leaderWriter == null ? leaderRow : leaders.view(leader, leaderRow),
            follower == null ? null : followers.view(follower, followerRow),
            (follower == null ? leader : follower).stamp,
            ids.of(leader),
            blocks);
      }
    };
  }

  /** Writes a pair or, with no follower, a negative. Says whether that closed a block. */
  public boolean write(
      KeyRow leader,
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
        followerWriter.composer.write(standIns.of(leader), null, false, out);
      }
    }
    return blocks.endRow(id, leader.index, stamp, pair);
  }
}
