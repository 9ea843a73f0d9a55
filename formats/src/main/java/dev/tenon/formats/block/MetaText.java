package dev.tenon.formats.block;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.proto.JoinerStatsInfo;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Words;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Builds a {@code .meta} file row by row. It prints what protobuf's text format would, without an
 * object per row.
 */
final class MetaText {
  private static final byte[] ID = "example_ids: \"".getBytes(US_ASCII);
  private static final long ID_START = (long) Bytes.LONG.get(ID, 0);
  private static final long ID_END = (long) Bytes.LONG.get(ID, ID.length - Long.BYTES);
  private static final long INDEX = (long) Bytes.LONG.get("indices:".getBytes(US_ASCII), 0);
  private static final byte[][] MARKS = {
    "joined: 0\n".getBytes(US_ASCII), "joined: 1\n".getBytes(US_ASCII)
  };

  /** How each byte is written inside quotes; empty for as it is. */
  private static final byte[][] ESCAPES =
      IntStream.range(0, 256).mapToObj(MetaText::escape).toArray(byte[][]::new);

  private static final List<String> STATS =
      List.of(
          "stats_cum_join_num",
          "actual_cum_join_num",
          "leader_stats_index",
          "follower_stats_index");

  /** It stands in for protobuf's message, whose classes are slow to load. */
  private record Figures(
      long partition,
      long version,
      long startTime,
      long endTime,
      long firstIndex,
      long lastIndex,
      long restartIndex,
      long block) {}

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
    ids.reserve(ID.length + id.length + 2 * Long.BYTES);
    Bytes.LONG.set(ids.array, ids.length, ID_START);
    Bytes.LONG.set(ids.array, ids.length + ID.length - Long.BYTES, ID_END);
    ids.length += ID.length;
    if (copyIfPlain(id)) {
      ids.length += id.length;
    } else {
      putEscaped(id);
    }
    ids.put('"').put('\n');
    indices.putLong(INDEX).put(' ').putDecimal(leaderIndex).put('\n');
  }

  /** Copies an id word by word behind the others, and says whether it can stand as it is. */
  private boolean copyIfPlain(Slice id) {
    if (id.array.length - id.offset - id.length < Long.BYTES) {
      return false;
    }
    long flags = 0;
    for (int at = 0; at < id.length; at += Long.BYTES) {
      long word = (long) Bytes.LONG.get(id.array, id.offset + at);
      Bytes.LONG.set(ids.array, ids.length + at, word);
      // These flag what lies above the tilde, the backslash, and all below the parenthesis, such as
      // quotes.
      flags |=
          Words.first(
              word
                  | (word + Words.ONES)
                  | Words.zeros(word ^ (Words.ONES * '\\'))
                  | (word - Words.ONES * '('),
              id.length - at);
    }
    return (flags & Words.HIGH) == 0;
  }

  private void putEscaped(Slice id) {
    int plainFrom = id.offset;
    int end = id.offset + id.length;
    for (int at = plainFrom; at < end; at++) {
      byte[] escape = ESCAPES[id.array[at] & 0xff];
      if (escape.length > 0) {
        ids.put(id.array, plainFrom, at - plainFrom).put(escape);
        plainFrom = at + 1;
      }
    }
    ids.put(id.array, plainFrom, end - plainFrom);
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
        new Figures(
            name.partition(), 0, startTime(), endTime(), firstIndex, lastIndex, 0, name.number()),
        0,
        rowsSoFar,
        0,
        0);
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
    JoinerStatsInfo stats = given.getJoinerStatsInfo();
    return finish(
        id,
        new Figures(
            given.getPartitionId(),
            Integer.toUnsignedLong(given.getFileVersion()),
            given.getStartTime(),
            given.getEndTime(),
            given.getLeaderStartIndex(),
            given.getLeaderEndIndex(),
            given.getFollowerRestartIndex(),
            given.getDataBlockIndex()),
        stats.getStatsCumJoinNum(),
        stats.getActualCumJoinNum(),
        stats.getLeaderStatsIndex(),
        stats.getFollowerStatsIndex());
  }

  /** The counts are those of {@link #STATS}. */
  private Bytes finish(String id, Figures figures, long... counts) {
    int begin = TfRecord.begin(file.clear());
    file.put(Bytes.of("block_id: \"" + id + "\"\n"));
    number("partition_id", figures.partition);
    number("file_version", figures.version);
    number("start_time", figures.startTime);
    number("end_time", figures.endTime);
    file.put(ids);
    number("leader_start_index", figures.firstIndex);
    number("leader_end_index", figures.lastIndex);
    number("follower_restart_index", figures.restartIndex);
    number("data_block_index", figures.block);
    file.put(Bytes.of("joiner_stats_info {\n"));
    for (int at = 0; at < counts.length; at++) {
      number("  " + STATS.get(at), counts[at]);
    }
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
