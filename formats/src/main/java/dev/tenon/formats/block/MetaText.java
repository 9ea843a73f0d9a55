package dev.tenon.formats.block;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.proto.JoinerStatsInfo;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Builds a {@code .meta} file row by row. It prints what protobuf's text format would, without an
 * object per row.
 */
final class MetaText {
  private static final byte[] ID = "example_ids: \"".getBytes(US_ASCII);
  private static final byte[] INDEX = "indices: ".getBytes(US_ASCII);
  private static final byte[][] MARKS = {
    "joined: 0\n".getBytes(US_ASCII), "joined: 1\n".getBytes(US_ASCII)
  };

  /** How each byte is written inside quotes; empty for as it is. */
  private static final byte[][] ESCAPES =
      IntStream.range(0, 256).mapToObj(MetaText::escape).toArray(byte[][]::new);

  private final boolean listed;
  private final boolean marked;
  private final Bytes ids = new Bytes();
  private final Bytes indices = new Bytes();
  private final Bytes marks = new Bytes();
  private final Bytes file = new Bytes();
  private int rows;
  private long idBytes;
  private long firstIndex;
  private long lastIndex;
  private long startTime = Long.MAX_VALUE;
  private long endTime = Long.MIN_VALUE;

  MetaText(boolean listed, boolean marked) {
    this.listed = listed;
    this.marked = marked;
  }

  private static byte[] escape(int value) {
    int named = "\n\r\t\"'\\".indexOf(value);
    String text =
        named >= 0
            ? "\\" + "nrt\"'\\".charAt(named)
            : value >= ' ' && value <= '~'
                ? ""
                : "\\" + (value >> 6) + (value >> 3 & 7) + (value & 7);
    return text.getBytes(US_ASCII);
  }

  private void addRow(Slice id, long leaderIndex) {
    ids.put(ID);
    int plainFrom = id.offset;
    int end = id.offset + id.length;
    for (int at = plainFrom; at < end; at++) {
      byte[] escape = ESCAPES[id.array[at] & 0xff];
      if (escape.length > 0) {
        ids.put(id.array, plainFrom, at - plainFrom).put(escape);
        plainFrom = at + 1;
      }
    }
    ids.put(id.array, plainFrom, end - plainFrom).put('"').put('\n');
    indices.put(INDEX).putDecimal(leaderIndex).put('\n');
  }

  void add(Slice id, long leaderIndex, long stamp, boolean pair) {
    if (listed) {
      addRow(id, leaderIndex);
      idBytes += id.length;
    }
    if (listed && marked) {
      marks.put(MARKS[pair ? 1 : 0]);
    }
    if (stamp != Times.NONE) {
      startTime = Math.min(startTime, stamp);
      endTime = Math.max(endTime, stamp);
    }
    firstIndex = rows++ == 0 ? leaderIndex : firstIndex;
    lastIndex = leaderIndex;
  }

  /** Adds some rows to a meta that does not list them. */
  void add(long[] leaderIndices, long[] stamps, int from, int to) {
    for (int row = from; row < to; row++) {
      startTime = Math.min(startTime, stamps[row] == Times.NONE ? Long.MAX_VALUE : stamps[row]);
      endTime = Math.max(endTime, stamps[row]);
    }
    firstIndex = rows == 0 ? leaderIndices[from] : firstIndex;
    lastIndex = leaderIndices[to - 1];
    rows += to - from;
  }

  int rows() {
    return rows;
  }

  long idBytes() {
    return idBytes;
  }

  long startTime() {
    return startTime > endTime ? 0 : startTime;
  }

  long endTime() {
    return startTime > endTime ? 0 : endTime;
  }

  /** The whole file, framed. The next row starts another. */
  Bytes finish(BlockName name, long rowsSoFar) {
    return finish(
        name.id(startTime(), endTime()),
        DataBlockMeta.newBuilder()
            .setPartitionId(name.partition())
            .setStartTime(startTime())
            .setEndTime(endTime())
            .setLeaderStartIndex(firstIndex)
            .setLeaderEndIndex(lastIndex)
            .setDataBlockIndex(name.number())
            .setJoinerStatsInfo(JoinerStatsInfo.newBuilder().setActualCumJoinNum(rowsSoFar))
            .build());
  }

  /** The file of a meta that another party has made, in the bytes that it has stored. */
  Bytes print(String id, DataBlockMeta given) {
    Bytes key = new Bytes();
    for (int row = 0; row < given.getIndicesCount(); row++) {
      addRow(key.clear().put(given.getExampleIds(row)), given.getIndices(row));
    }
    for (int row = 0; row < given.getJoinedCount(); row++) {
      marks.put(MARKS[(int) given.getJoined(row)]);
    }
    return finish(id, given);
  }

  private Bytes finish(String id, DataBlockMeta numbers) {
    int begin = TfRecord.begin(file.clear());
    file.put(Bytes.of("block_id: \"" + id + "\"\n"));
    number("partition_id", numbers.getPartitionId());
    number("file_version", Integer.toUnsignedLong(numbers.getFileVersion()));
    number("start_time", numbers.getStartTime());
    number("end_time", numbers.getEndTime());
    file.put(ids);
    number("leader_start_index", numbers.getLeaderStartIndex());
    number("leader_end_index", numbers.getLeaderEndIndex());
    number("follower_restart_index", numbers.getFollowerRestartIndex());
    number("data_block_index", numbers.getDataBlockIndex());
    JoinerStatsInfo stats = numbers.getJoinerStatsInfo();
    file.put(Bytes.of("joiner_stats_info {\n"));
    number("  stats_cum_join_num", stats.getStatsCumJoinNum());
    number("  actual_cum_join_num", stats.getActualCumJoinNum());
    number("  leader_stats_index", stats.getLeaderStatsIndex());
    number("  follower_stats_index", stats.getFollowerStatsIndex());
    file.put('}').put('\n');
    number("rows", listed ? 0 : rows);
    TfRecord.end(file.put(indices).put(marks), begin, new CRC32C());
    ids.clear();
    indices.clear();
    marks.clear();
    rows = 0;
    idBytes = 0;
    startTime = Long.MAX_VALUE;
    endTime = Long.MIN_VALUE;
    return file;
  }

  private void number(String field, long value) {
    if (value != 0) {
      file.put(Bytes.of(field + ": " + value + "\n"));
    }
  }
}
