package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.StoredValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Takes values in Parquet's plain encoding from a page, many at a time. */
final class PlainValues {
  private static final Numbers TRUTHS = new Numbers(new long[] {0, 1}, 2);

  private final Column column;
  private final PrimitiveTypeName stored;
  private final int width;
  private final byte[] bytes;
  private final int limit;

  /** It leaves an integer of four bytes its sign, or takes that away. */
  private final long mask;

  private int position;

  /** Booleans take a bit each. */
  private int bit;

  PlainValues(Column column, PrimitiveType type, byte[] bytes, int from, int limit) {
    this.column = column;
    this.bytes = bytes;
    this.limit = limit;
    stored = type.getPrimitiveTypeName();
    width = widthOf(type);
    position = from;
    mask = column.type() == Column.Type.UINT32 ? 0xffffffffL : -1;
  }

  /** Returns the bytes that each value takes, or 0 where that is not one number. */
  static int widthOf(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case INT32, FLOAT -> Integer.BYTES;
      case INT64, DOUBLE -> Long.BYTES;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> type.getTypeLength();
      case BOOLEAN, BINARY -> 0;
    };
  }

  private void need(long count) throws IOException {
    if (count < 0 || count > limit - position) {
      throw new EOFException("a page has fewer values than it states");
    }
  }

  /** The function gives the values that some ids stand for. */
  record Dictionary(int size, Function<int[], Vector> values) {}

  /** Takes so many values from the start of a page whose buffer is not used again. */
  Dictionary asDictionary(int size) throws IOException {
    if (stored == PrimitiveTypeName.BINARY && StoredValues.isBytes(column)) {
      need((long) size * Texts.HEAD);
      return new Dictionary(size, new Vector(new Texts(bytes, starts(size), size), null)::pick);
    }
    if (size < Batch.ROWS / 2
        || !(stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.FLOAT)) {
      return new Dictionary(size, read(size)::pick);
    }
    // As longs these would take twice the room, and too few rows share an entry to spare any work.
    need((long) size * width);
    return new Dictionary(size, this::ints);
  }

  private Vector ints(int[] ids) {
    long[] values = new long[ids.length];
    for (int at = 0; at < ids.length; at++) {
      values[at] = (int) Bytes.INT.get(bytes, ids[at] * Integer.BYTES) & mask;
    }
    return Vector.of(values);
  }

  Vector read(int count) throws IOException {
    if (stored == PrimitiveTypeName.BOOLEAN) {
      return truths(count);
    }
    need((long) count * (width > 0 ? width : Texts.HEAD));
    return switch (stored) {
      case INT32, FLOAT -> Vector.of(ints(count));
      case INT64, DOUBLE -> Vector.of(longs(count));
      default -> {
        Vector texts = width > 0 ? fixed(count) : texts(count);
        yield StoredValues.isBytes(column) ? texts : Vector.of(shortDecimals((Texts) texts.store));
      }
    };
  }

  /** As a dictionary of two entries, a condition is worked out just twice for them. */
  private Vector truths(int count) throws IOException {
    need((bit + (long) count + 7) / Byte.SIZE);
    int[] picks = new int[count];
    for (int at = 0; at < count; at++, bit++) {
      picks[at] = (bytes[position + (bit >>> 3)] >> (bit & 7)) & 1;
    }
    return new Vector(TRUTHS, picks);
  }

  private long[] ints(int count) {
    long[] values = new long[count];

    int from = position;
    for (int at = 0; at < count; at++) {
      values[at] = (int) Bytes.INT.get(bytes, from + at * Integer.BYTES) & mask;
    }
    position += count * Integer.BYTES;
    return values;
  }

  private long[] longs(int count) {
    long[] values = new long[count];
    ByteBuffer.wrap(bytes, position, count * Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(values);
    position += count * Long.BYTES;
    return values;
  }

  private Vector texts(int count) throws IOException {
    int from = position;
    int[] starts = starts(count);
    return new Vector(new Texts(Arrays.copyOfRange(bytes, from, position), starts, count), null);
  }

  /** Moves past some texts, and returns where they start from here. */
  private int[] starts(int count) throws IOException {
    int[] starts = new int[count + 1];
    int from = position;
    int next = from;
    for (int at = 1; at <= count; at++) {
      int length = (int) Bytes.INT.get(bytes, next);
      if (length < 0 || length > limit - next - Texts.HEAD) {
        throw new EOFException("a text ends beyond its page");
      }
      next += Texts.HEAD + length;
      starts[at] = next - from;
    }
    position = next;
    return starts;
  }

  private Vector fixed(int count) {
    TextsBuilder texts = new TextsBuilder();
    for (int at = 0; at < count; at++, position += width) {
      texts.add(bytes, position, width);
    }
    return texts.finish();
  }

  private static long[] shortDecimals(Texts texts) {
    long[] values = new long[texts.size];
    Slice view = new Slice();
    for (int at = 0; at < values.length; at++) {
      texts.view(at, view);
      values[at] =
          view.length == 0
              ? 0
              : new BigInteger(view.array, view.offset, view.length).longValueExact();
    }
    return values;
  }
}
