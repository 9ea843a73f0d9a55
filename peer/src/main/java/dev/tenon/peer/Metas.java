package dev.tenon.peer;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.proto.DataBlockMeta;

/** The checks on a block's meta from the peer. */
final class Metas {
  private static final int MAX_ROWS = 1_000_000;
  private static final int HASH_BYTES = 32;

  private Metas() {}

  static DataBlockMeta parse(ByteString bytes) {
    try {
      return DataBlockMeta.parseFrom(bytes);
    } catch (InvalidProtocolBufferException e) {
      throw CallAnswers.invalid("the content is no block meta");
    }
  }

  static void check(DataBlockMeta meta, ByteString hash, BlockName name, long leaderRows) {
    int rows = meta.getIndicesCount();
    need(
        meta.getBlockId().equals(name.id(meta.getStartTime(), meta.getEndTime())),
        "has an id that does not follow from its numbers");
    need(rows > 0 && rows <= MAX_ROWS, "needs the indices of 1 to 1,000,000 rows");
    need(
        meta.getExampleIdsCount() == rows
            && (meta.getJoinedCount() == 0 || meta.getJoinedCount() == rows),
        "has lists of unequal length");
    need(hash.isEmpty() || hash.size() == HASH_BYTES, "has a hash of the wrong length");
    need(
        meta.getLeaderStartIndex() >= 0 && meta.getLeaderEndIndex() < leaderRows,
        "names rows that the leader has not sent");
    long last = meta.getLeaderStartIndex();
    for (int row = 0; row < rows; last = meta.getIndices(row++)) {
      need(
          meta.getIndices(row) >= last && meta.getIndices(row) <= meta.getLeaderEndIndex(),
          "has indices out of order or outside its range");
      need(
          meta.getJoinedCount() == 0 || meta.getJoined(row) >>> 1 == 0,
          "has a mark that is neither 0 nor 1");
    }
  }

  private static void need(boolean holds, String otherwise) {
    if (!holds) {
      throw CallAnswers.invalid("a block's meta " + otherwise);
    }
  }
}
