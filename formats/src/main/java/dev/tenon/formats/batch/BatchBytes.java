package dev.tenon.formats.batch;

import dev.tenon.storage.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A batch as bytes for a scratch file. Numbers are their distances from the least, in as many bytes
 * as the greatest needs. A source's key files outlive their run's version, so this form must stay
 * readable.
 */
public final class BatchBytes {
  private static final int NUMBERS = 0;
  private static final int TEXTS = 1;
  private static final int STRUCTS = 2;
  private static final int LISTS = 3;

  /** In place of the number of picks, where the rows are the store's entries. */
  private static final int NO_PICKS = -1;

  private BatchBytes() {}

  /** The batch is {@link Batch#compact compact}. This returns the size of its arrays. */
  public static long write(Batch batch, Bytes out) {
    room(out, 2 * Integer.BYTES).putInt(batch.size).putInt(batch.columns.size());
    long bytes = 0;
    for (Vector column : batch.columns) {
      bytes += write(column.store, out);
      int[] picks = column.picks;
      room(out, Integer.BYTES).putInt(picks == null ? NO_PICKS : picks.length);
      if (picks != null && column.store.size > 0) {
        write(picks, picks.length, out);
        bytes += (long) picks.length * Integer.BYTES;
      }
    }
    return bytes;
  }

  private static long write(Store store, Bytes out) {
    ByteBuffer head = room(out, 1 + Integer.BYTES).putInt(store.size);
    if (store instanceof Numbers numbers) {
      head.put((byte) NUMBERS);
      write(numbers.longs(), store.size, out);
      return (long) store.size * Long.BYTES;
    }
    long starts = (long) store.size * Integer.BYTES;
    if (store instanceof Texts texts) {
      head.put((byte) TEXTS);
      out.put(texts.bytes, 0, texts.starts[store.size]);
      return starts + texts.starts[store.size];
    }
    Nested nested = (Nested) store;
    head.put((byte) (nested.starts == null ? STRUCTS : LISTS));
    if (nested.starts != null) {
      write(nested.starts, store.size + 1, out);
    }
    return starts + write(nested.fields.compact(), out);
  }

  private static void write(long[] numbers, int count, Bytes out) {
    long least = count == 0 ? 0 : numbers[0];
    long greatest = least;
    for (int at = 0; at < count; at++) {
      least = Math.min(least, numbers[at]);
      greatest = Math.max(greatest, numbers[at]);
    }
    int width = Long.BYTES - Long.numberOfLeadingZeros(greatest - least) / Byte.SIZE;
    room(out, Long.BYTES + 1).putLong(least).put((byte) width);
    // Each number is stored as a whole word, whose upper part the next one overwrites.
    out.reserve(count * width + Long.BYTES);
    byte[] array = out.array;
    for (int at = 0, place = out.length; width > 0 && at < count; at++, place += width) {
      Bytes.LONG.set(array, place, numbers[at] - least);
    }
    out.length += count * width;
  }

  private static void write(int[] numbers, int count, Bytes out) {
    room(out, count * Integer.BYTES).asIntBuffer().put(numbers, 0, count);
  }

  private static ByteBuffer room(Bytes out, int bytes) {
    out.reserve(bytes);
    out.length += bytes;
    return ByteBuffer.wrap(out.array, out.length - bytes, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The buffer is little-endian, has an array, and moves past the batch. */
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
    return switch (kind) {
      case NUMBERS -> new Numbers(readLongs(in, size), size);
      case TEXTS -> readTexts(in, size);
      default -> new Nested(kind == LISTS ? readInts(in, size + 1) : null, read(in), size);
    };
  }

  private static long[] readLongs(ByteBuffer in, int count) {
    long least = in.getLong();
    int width = in.get();
    long[] numbers = new long[count];
    if (width == 0) {
      Arrays.fill(numbers, least);
      return numbers;
    }
    // The word that ends with a number lies in the array, since the least stands before them all.
    byte[] array = in.array();
    int shift = Long.SIZE - width * Byte.SIZE;
    int first = in.arrayOffset() + in.position() + width - Long.BYTES;
    for (int at = 0, place = first; at < count; at++, place += width) {
      numbers[at] = least + ((long) Bytes.LONG.get(array, place) >>> shift);
    }
    in.position(in.position() + count * width);
    return numbers;
  }

  private static Texts readTexts(ByteBuffer in, int count) {
    byte[] array = in.array();
    int from = in.arrayOffset() + in.position();
    int[] starts = new int[count + 1];
    for (int at = 1, end = 0; at <= count; at++) {
      end += Texts.HEAD + (int) Bytes.INT.get(array, from + end);
      starts[at] = end;
    }
    in.position(in.position() + starts[count]);
    return new Texts(Arrays.copyOfRange(array, from, from + starts[count]), starts, count);
  }

  private static int[] readInts(ByteBuffer in, int count) {
    int[] numbers = new int[count];
    in.asIntBuffer().get(numbers);
    in.position(in.position() + count * Integer.BYTES);
    return numbers;
  }
}
