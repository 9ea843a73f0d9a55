package dev.tenon.formats.parquet;

import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import java.util.UUID;

/**
 * The bytes of a row: its values one after another. A value is a 0 for a null, or else a 1 and then
 * eight bytes for anything numeric, a length and bytes for a text, a count and the items for a list
 * or a map, or the fields of a struct. Numbers are as Parquet stores them.
 */
final class Packed {
  static final byte NULL = 0;
  static final byte PRESENT = 1;

  /** A decimal of up to so many digits is a number, and a longer one is bytes. */
  static final int LONG_DIGITS = 18;

  private Packed() {}

  static boolean isBytes(Column column) {
    return switch (column.type()) {
      case NONE, TEXT, JSON, ENUM, BINARY, FIXED, UUID, INTERVAL, HALF, INT96 -> true;
      case DECIMAL -> column.size() > LONG_DIGITS;
      default -> false;
    };
  }

  static void putNumber(long number, Bytes out) {
    out.reserve(1 + Long.BYTES);
    out.array[out.length] = PRESENT;
    Bytes.LONG.set(out.array, out.length + 1, number);
    out.length += 1 + Long.BYTES;
  }

  /** Begins a text, a list or a map. Returns where the count lies. */
  static int putCount(int count, Bytes out) {
    out.reserve(1 + Integer.BYTES);
    out.array[out.length] = PRESENT;
    Bytes.INT.set(out.array, out.length + 1, count);
    out.length += 1 + Integer.BYTES;
    return out.length - Integer.BYTES;
  }

  static void putBytes(byte[] bytes, Bytes out) {
    putCount(bytes.length, out);
    out.put(bytes);
  }

  /** Of the value that starts here. */
  static long number(byte[] row, int at) {
    return (long) Bytes.LONG.get(row, at + 1);
  }

  static int count(byte[] row, int at) {
    return (int) Bytes.INT.get(row, at + 1);
  }

  /** Where the bytes or the items of a value start. */
  static int content(int at) {
    return at + 1 + Integer.BYTES;
  }

  /** Where the value after this one starts. */
  static int skip(Column column, byte[] row, int at) {
    if (row[at] == NULL) {
      return at + 1;
    }
    if (!column.type().isNested()) {
      return isBytes(column) ? content(at) + count(row, at) : at + 1 + Long.BYTES;
    }
    boolean struct = column.type() == Column.Type.STRUCT;
    int next = struct ? at + 1 : content(at);
    for (int items = struct ? 1 : count(row, at); items > 0; items--) {
      for (int field = 0; field < column.fields().size(); field++) {
        next = skip(column.fields().get(field), row, next);
      }
    }
    return next;
  }
}
