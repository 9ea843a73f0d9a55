package dev.tenon.join.party;

import com.google.protobuf.ByteString;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Lane;
import dev.tenon.join.Layout;
import dev.tenon.join.PairWriter;
import dev.tenon.join.Payloads;
import dev.tenon.join.Side;
import dev.tenon.join.Tally;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Rule;
import dev.tenon.records.Bytes;
import dev.tenon.records.Slice;
import dev.tenon.records.block.DictatedBlocks;
import dev.tenon.records.proto.DataBlockMeta;
import java.io.IOException;

/** Writes the leader's blocks as the follower's metas dictate, and counts what they hold. */
public final class LeaderBlocks {
  private final Keys keys;
  private final Payloads payloads;
  private final Rule rule;
  private final Lane plain;
  private final Lane marked;
  private final RowsHash hash = new RowsHash();
  private final Slice id = new Slice();
  private KeyCursor cursor;
  private long at = -1;
  private long lastMatched;
  private long matched;
  private long pairs;
  private long negatives;

  /** The index is that of the last row that earlier blocks have counted as matched, or -1. */
  public LeaderBlocks(
      JoinSpec spec, Layout layout, Keys keys, Payloads payloads, long lastMatched) {
    this.keys = keys;
    this.payloads = payloads;
    this.lastMatched = lastMatched;
    rule = Rule.of(spec);
    cursor = keys.open();
    plain = new Lane(spec, layout, Side.LEADER, payloads, false);
    marked = new Lane(spec, layout, Side.LEADER, payloads, true);
  }

  public void write(Mailbox.Received received, DictatedBlocks blocks) throws IOException {
    DataBlockMeta meta = received.meta();
    Lane lane = meta.getJoinedCount() == 0 ? plain : marked;
    Bytes out = blocks.begin(meta).put(lane.header());
    for (int row = 0; row < meta.getIndicesCount(); row++) {
      KeyRow leader = seek(meta.getIndices(row));
      boolean pair = lane == plain || meta.getJoined(row) == 1;
      hash.add(leader.index, PairWriter.idOf(leader, rule, id));
      lane.write(leader, pair, out);
      blocks.rowAdded();
      pairs += pair ? 1 : 0;
      negatives += pair ? 0 : 1;
      if (pair && leader.index != lastMatched) {
        matched++;
        lastMatched = leader.index;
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
    payloads.checkUnchanged();
    blocks.end(meta);
  }

  /** Fedlearner's follower may go back between blocks. */
  private KeyRow seek(long index) throws IOException {
    if (index < at) {
      cursor = keys.open();
      at = -1;
    }
    for (cursor.skipSegmentsBefore(index); at < index && cursor.next(); ) {
      at = cursor.row.index;
    }
    if (at != index) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The follower has named the leader's row "
              + index
              + " after later ones; run both parties again with --overwrite.");
    }
    return cursor.row;
  }

  public long lastMatched() {
    return lastMatched;
  }

  /** Counts the matched rows only. The unmatched are known once the partition ends. */
  public Tally tally() {
    return Tally.ofLeader(pairs, negatives, new JoinReport.Counts(matched, matched, 0, 0, 0, 0, 0));
  }
}
