package dev.tenon.formats.batch;

import dev.tenon.storage.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A batch as bytes for a scratch file: its arrays as they are, which is as fast as a copy. */
public final class BatchBytes {
  private static final int NUMBERS = 0;
  private static final int TEXTS = 1;
  private static final int STRUCTS = 2;
  private static final int LISTS = 3;

  /** In place of the number of picks, where the rows are the store's entries. */
  private static final int NO_PICKS = -1;

  private BatchBytes() {}

  /** The batch is {@link Batch#compact compact}. */
  public static void write(Batch batch, Bytes out) {
    room(out, 2 * Integer.BYTES).putInt(batch.size).putInt(batch.columns.size());
    for (Vector column : batch.columns) {
      write(column.store, out);
      int[] picks = column.picks;
      room(out, Integer.BYTES).putInt(picks == null ? NO_PICKS : picks.length);
      if (picks != null && column.store.size > 0) {
        write(picks, picks.length, out);
      }
    }
  }

  private static void write(Store store, Bytes out) {
    ByteBuffer head = room(out, 1 + Integer.BYTES).putInt(store.size);
    if (store instanceof Numbers numbers) {
      head.put((byte) NUMBERS);
      room(out, store.size * Long.BYTES).asLongBuffer().put(numbers.values, 0, store.size);
    } else if (store instanceof Texts texts) {
      head.put((byte) TEXTS);
      write(texts.starts, store.size + 1, out);
      out.put(texts.bytes, 0, texts.starts[store.size]);
    } else if (store instanceof Nested nested) {
      head.put((byte) (nested.starts == null ? STRUCTS : LISTS));
      if (nested.starts != null) {
        write(nested.starts, store.size + 1, out);
      }
      write(nested.fields.compact(), out);
    }
  }

  private static void write(int[] numbers, int count, Bytes out) {
    room(out, count * Integer.BYTES).asIntBuffer().put(numbers, 0, count);
  }

  private static ByteBuffer room(Bytes out, int bytes) {
    out.reserve(bytes);
    out.length += bytes;
    return ByteBuffer.wrap(out.array, out.length - bytes, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The buffer is little-endian, and moves past the batch. */
  public static Batch read(ByteBuffer in) {
    int size = in.getInt();
    List<Vector> columns = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      Store store = readStore(in);
      int count = in.getInt();
      int[] picks =
          count == NO_PICKS ? null : store.size > 0 ? readInts(in, count) : new int[count];
      if (picks != null && store.size == 0) {
        Arrays.fill(picks, Vector.NULL);
      }
      columns.add(new Vector(store, picks));
    }
    return new Batch(columns, size);
  }

  private static Store readStore(ByteBuffer in) {
    int size = in.getInt();
    int kind = in.get();
    if (kind == NUMBERS) {
      long[] values = new long[size];
      in.asLongBuffer().get(values);
      in.position(in.position() + size * Long.BYTES);
      return new Numbers(values, size);
    }
    if (kind == STRUCTS) {
      return new Nested(null, read(in), size);
    }
    int[] starts = readInts(in, size + 1);
    if (kind == LISTS) {
      return new Nested(starts, read(in), size);
    }
    byte[] bytes = new byte[starts[size]];
    in.get(bytes);
    return new Texts(bytes, starts, size);
  }

  private static int[] readInts(ByteBuffer in, int count) {
    int[] numbers = new int[count];
    in.asIntBuffer().get(numbers);
    in.position(in.position() + count * Integer.BYTES);
    return numbers;
  }
}
