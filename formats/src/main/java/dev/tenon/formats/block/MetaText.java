package dev.tenon.formats.block;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.formats.proto.JoinerStatsInfo;
import dev.tenon.formats.rows.Spans;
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
  /** Fedlearner closes a block here too, so that its meta fits in one message. */
  private static final int MAX_ID_BYTES = 3 << 20;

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

  /**
   * Adds ids word by word for as long as they can stand as they are and have room, and returns the
   * row at which it has stopped.
   */
  private int addPlainIds(Spans given, int from, int to) {
    byte[] in = given.bytes;
    byte[] out = ids.array;
    int row = from;
    for (int at = ids.length; row < to; row++) {
      int start = given.starts[row];
      int length = given.ends[row] - start;
      if (in.length - start - length < Long.BYTES
          || out.length - at - length < ID.length + Long.BYTES) {
        break;
      }
      Bytes.LONG.set(out, at, ID_START);
      Bytes.LONG.set(out, at + ID.length - Long.BYTES, ID_END);
      at += ID.length;
      if ((copy(in, start, length, out, at) & Words.HIGH) != 0) {
        break;
      }
      at += length + 2;
      out[at - 2] = '"';
      out[at - 1] = '\n';
      ids.length = at;
    }
    return row;
  }

  /**
   * Copies whole words, and flags what lies above the tilde, the backslash, and all below the
   * parenthesis, such as quotes.
   */
  private static long copy(byte[] in, int start, int length, byte[] out, int to) {
    long flags = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      long word = (long) Bytes.LONG.get(in, start + at);
      Bytes.LONG.set(out, to + at, word);
      flags |=
          Words.first(
              word
                  | (word + Words.ONES)
                  | Words.zeros(word ^ (Words.ONES * '\\'))
                  | (word - Words.ONES * '('),
              length - at);
    }
    return flags;
  }

  private void addId(Slice id) {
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
  }

  /** Adds the rows from one up to another, or until it {@link #isFull}, and returns their end. */
  int add(MetaRows given, int from, int most) {
    int to = listed ? addIds(requireNonNull(given.ids), from, most) : most;
    if (listed) {
      addIndices(given.leaderIndices, from, to);
    }
    for (int row = from; listed && marked && row < to; row++) {
      marks.put(MARKS[~given.partners[row] >>> 31]);
    }
    addStamps(given.stamps, from, to);
    firstIndex = rows == 0 ? given.leaderIndices[from] : firstIndex;
    lastIndex = given.leaderIndices[to - 1];
    rows += to - from;
    return to;
  }

  private int addIds(Spans given, int from, int most) {
    int to = given.endAt(from, most, MAX_ID_BYTES - idBytes);
    idBytes += given.length(from, to);
    for (int row = from; (row = addPlainIds(given, row, to)) < to; row++) {
      addId(given.view(row, new Slice()));
    }
    return to;
  }

  private void addIndices(long[] leaderIndices, int from, int to) {
    indices.reserve((to - from) * (Long.BYTES + 2 + Bytes.MAX_DECIMAL));
    byte[] out = indices.array;
    int at = indices.length;
    for (int row = from; row < to; row++) {
      Bytes.LONG.set(out, at, INDEX);
      out[at + Long.BYTES] = ' ';
      at = Bytes.putDecimal(out, at + Long.BYTES + 1, leaderIndices[row]);
      out[at++] = '\n';
    }
    indices.length = at;
  }

  private void addStamps(long[] stamps, int from, int to) {
    long least = startTime;
    long greatest = endTime;
    for (int row = from; row < to; row++) {
      least = Math.min(least, stamps[row] == Times.NONE ? Long.MAX_VALUE : stamps[row]);
      greatest = Math.max(greatest, stamps[row]);
    }
    startTime = least;
    endTime = greatest;
  }

  int rows() {
    return rows;
  }

  /** Whether its ids have so many bytes that the block must end. */
  boolean isFull() {
    return idBytes >= MAX_ID_BYTES;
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
      addId(key.clear().put(given.getExampleIds(row)));
    }
    addIndices(
        given.getIndicesList().stream().mapToLong(Long::longValue).toArray(),
        0,
        given.getIndicesCount());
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
