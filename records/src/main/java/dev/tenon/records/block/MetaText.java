package dev.tenon.records.block;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.TextFormat;
import dev.tenon.records.Bytes;
import dev.tenon.records.Slice;
import dev.tenon.records.TfRecord;
import dev.tenon.records.Times;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * Builds a {@code .meta} file row by row. It prints what protobuf's text format would, without an
 * object per row.
 */
public final class MetaText {
  private static final byte[] ID = "example_ids: \"".getBytes(US_ASCII);
  private static final byte[] INDEX = "indices: ".getBytes(US_ASCII);
  private static final byte[][] MARKS = {
    "joined: 0\n".getBytes(US_ASCII), "joined: 1\n".getBytes(US_ASCII)
  };

  /** How each byte is written inside quotes; empty for as it is. */
  private static final byte[][] ESCAPES =
      IntStream.range(0, 256).mapToObj(MetaText::escape).toArray(byte[][]::new);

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

  MetaText(boolean marked) {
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

  void add(Slice id, long leaderIndex, long stamp, boolean pair) {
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
    if (marked) {
      marks.put(MARKS[pair ? 1 : 0]);
    }
    if (stamp != Times.NONE) {
      startTime = Math.min(startTime, stamp);
      endTime = Math.max(endTime, stamp);
    }
    firstIndex = rows++ == 0 ? leaderIndex : firstIndex;
    lastIndex = leaderIndex;
    idBytes += id.length;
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
    int begin = TfRecord.begin(file.clear());
    file.put(Bytes.of("block_id: \"" + name.id(startTime(), endTime()) + "\"\n"));
    number("partition_id", name.partition());
    number("start_time", startTime());
    number("end_time", endTime());
    file.put(ids);
    number("leader_start_index", firstIndex);
    number("leader_end_index", lastIndex);
    number("data_block_index", name.number());
    file.put(Bytes.of("joiner_stats_info {\n  actual_cum_join_num: " + rowsSoFar + "\n}\n"));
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

  /** Reads a meta file, Fedlearner's too. */
  public static DataBlockMeta read(Storage storage, Path file) throws IOException {
    byte[] text = TfRecord.unframe(storage.readAll(file));
    if (text == null) {
      throw badInput("%s is cut off or has a bad checksum.", file);
    }
    DataBlockMeta.Builder meta = DataBlockMeta.newBuilder();
    try {
      TextFormat.Parser.newBuilder()
          .setAllowUnknownFields(true)
          .build()
          .merge(new String(text, UTF_8), meta);
    } catch (TextFormat.ParseException e) {
      throw badInput("%s is no block meta: %s", file, e.getMessage());
    }
    return meta.build();
  }
}
