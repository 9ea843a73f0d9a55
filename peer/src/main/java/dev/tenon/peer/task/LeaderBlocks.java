package dev.tenon.peer.task;

import com.google.protobuf.ByteString;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeySeeker;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.RowIds;
import dev.tenon.engine.write.SideWriter;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.DataFile;
import dev.tenon.formats.block.DictatedBlocks;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.RowsHash;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;

/** Writes the leader's blocks as the follower's metas dictate, and counts what they hold. */
final class LeaderBlocks {
  private final KeySeeker keys;
  private final boolean ranked;
  private final RowStore rows;
  private final RowIds ids;
  private final SideWriter plain;
  private final SideWriter marked;

  private final RowsHash hash = new RowsHash();
  private final Slice tags = new Slice();

  private long lastMatched;
  private long matched;
  private long pairs;
  private long negatives;

  /** The index is that of the last row that earlier blocks have counted as matched, or -1. */
  LeaderBlocks(
      JoinPlan plan, Layout layout, int partition, Keys keys, RowStore rows, long lastMatched) {
    this.keys = new KeySeeker(keys);
    ranked = plan.link().isPrivate();
    this.rows = rows;
    this.lastMatched = lastMatched;
    ids = new RowIds(plan, partition);
    plain = new SideWriter(plan, layout, Side.LEADER, null, rows);
    marked = new SideWriter(plan, layout, Side.LEADER, plan.output().mark(), rows);
  }

  void write(Mailbox.Received received, DictatedBlocks blocks) throws IOException {
    DataBlockMeta meta = received.meta();
    SideWriter writer = meta.getJoinedCount() == 0 ? plain : marked;
    DataBlockMeta.Builder own = meta.toBuilder();
    DataFile file = blocks.begin(meta, writer.form());
    SideWriter.Target target = records -> file.write(records, 0, records.size);
    for (int row = 0; row < meta.getIndicesCount(); row++) {
      KeyCursor leader = seek(meta.getIndices(row));
      boolean pair = writer == plain || meta.getJoined(row) == 1;
      hash.add(leader.index(), ranked ? leader.key() : ids.of(leader.key(), leader.index()));
      if (ranked) {
        own.setExampleIds(row, ownId(leader));
      }
      writer.add(leader, pair, target);
      pairs += pair ? 1 : 0;
      negatives += pair ? 0 : 1;
      if (pair && leader.index() != lastMatched) {
        matched++;
        lastMatched = leader.index();
      }
    }
    if (!ByteString.copyFrom(hash.finish()).equals(received.hash()) && !received.hash().isEmpty()) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The follower's block "
              + meta.getBlockId()
              + " has other keys than the leader's rows at its indices; run both parties again with"
              + " --overwrite.");
    }
    writer.flush(target);
    rows.checkUnchanged();
    blocks.end(own.build());
  }

  /** In a private join, a row's key is its rank, and its tag is its real key. */
  private ByteString ownId(KeyCursor leader) {
    Slice id = ids.of(leader.rows().tags(leader.row(), tags), leader.index());
    return ByteString.copyFrom(id.array, id.offset, id.length);
  }

  /** Fedlearner's follower may go back between blocks. */
  private KeyCursor seek(long index) throws IOException {
    KeyCursor row = keys.seek(index);
    if (row == null) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The follower has named the leader's row "
              + index
              + " after later ones; run both parties again with --overwrite.");
    }
    return row;
  }

  long lastMatched() {
    return lastMatched;
  }

  /** Counts the matched rows only. The unmatched are known once the partition ends. */
  Tally tally() {
    return Tally.ofLeader(
        pairs, negatives, new JoinReport.Counts(matched, matched, 0, 0, 0, 0, 0, 0));
  }
}
