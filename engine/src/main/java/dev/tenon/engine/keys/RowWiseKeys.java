package dev.tenon.engine.keys;

import com.google.protobuf.CodedInputStream;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;

/**
 * Reads a chunk of a key file as 198aecd and a694828 stored it. Each row there is its key and its
 * tags, each behind its length, then its extent, and then six differences from the row before.
 */
final class RowWiseKeys {
  /** These are the index, the origin, the place, the stamp, the time, and one that is not used. */
  private static final long[] FIRST = {0, 0, 0, Times.NONE, Times.NONE, 0};

  private RowWiseKeys() {}

  static RowKeys read(byte[] chunk, int length) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(chunk, 0, length);
    RowKeysBuilder all = new RowKeysBuilder();
    long[] numbers = FIRST.clone();
    while (!in.isAtEnd()) {
      // The time's nanoseconds lie above the key's length.
      long head = in.readRawVarint64();
      Vector key = text(in, (int) head);
      Vector tags = text(in, in.readRawVarint32());
      long extent = in.readRawVarint64();
      for (int at = 0; at < numbers.length; at++) {
        numbers[at] += in.readSInt64();
      }
      all.add(
          new RowKeys(
              key,
              tags,
              new Moments(new long[] {numbers[4]}, new long[] {head >>> Integer.SIZE}),
              new long[] {numbers[1]},
              RowKeys.numbers(
                  new long[1],
                  new long[] {numbers[2]},
                  new long[] {extent},
                  new long[] {numbers[3]})),
          0,
          numbers[0]);
    }
    return all.take();
  }

  private static Vector text(CodedInputStream in, int length) throws IOException {
    return RowKeys.text(Slice.of(in.readRawBytes(length), 0, length));
  }
}
