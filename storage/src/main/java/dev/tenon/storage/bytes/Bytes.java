package dev.tenon.storage.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A buffer that grows and is reused, so that hot loops allocate nothing. Its offset is 0. */
public final class Bytes extends Slice {
  public static final int MAX_VARINT = 10;
  public static final int MAX_DECIMAL = 20;

  public static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  public static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public Bytes() {
    this(64);
  }

  public Bytes(int capacity) {
    array = new byte[capacity];
  }

  public static Bytes of(String text) {
    return new Bytes().put(text.getBytes(UTF_8));
  }

  public Bytes clear() {
    length = 0;
    return this;
  }

  /** Makes room for this many more bytes. */
  public void reserve(int more) {
    if (array.length - length < more) {
      grow(more);
    }
  }

  private void grow(int more) {
    array = Arrays.copyOf(array, Math.max(Math.addExact(length, more), length + length / 2));
  }

  public Bytes put(int oneByte) {
    reserve(1);
    array[length++] = (byte) oneByte;
    return this;
  }

  public Bytes put(byte[] bytes) {
    return put(bytes, 0, bytes.length);
  }

  public Bytes put(Slice slice) {
    return put(slice.array, slice.offset, slice.length);
  }

  public Bytes put(byte[] bytes, int from, int count) {
    reserve(count);
    System.arraycopy(bytes, from, array, length, count);
    length += count;
    return this;
  }

  public Bytes put(ByteString bytes) {
    reserve(bytes.size());
    bytes.copyTo(array, length);
    length += bytes.size();
    return this;
  }

  public Bytes putLong(long value) {
    reserve(Long.BYTES);
    LONG.set(array, length, value);
    length += Long.BYTES;
    return this;
  }

  public Bytes putVarint(long value) {
    reserve(MAX_VARINT);
    length = putVarint(array, length, value);
    return this;
  }

  /** Writes where room has been reserved, and returns the place that follows. */
  public static int putVarint(byte[] to, int from, long value) {
    int at = from;
    for (; (value & ~0x7fL) != 0; value >>>= 7) {
      to[at++] = (byte) (value | 0x80);
    }
    to[at] = (byte) value;
    return at + 1;
  }

  public Bytes putDecimal(long value) {
    reserve(MAX_DECIMAL);
    length = putDecimal(array, length, value);
    return this;
  }

  /** Writes where room has been reserved, and returns the place that follows. */
  public static int putDecimal(byte[] to, int from, long value) {
    if (value <= 0 || value >= 100_000_000) {
      return putAnyDecimal(to, from, value);
    }
    long digits = eightDigits(value);
    int zeros = Long.numberOfTrailingZeros(digits) / Byte.SIZE;
    LONG.set(to, from, (digits | 0x3030303030303030L) >>> (zeros * Byte.SIZE));
    return from + Long.BYTES - zeros;
  }

  /**
   * Returns a digit in each byte, the first in the lowest. Each step halves all groups of digits at
   * once.
   */
  private static long eightDigits(long value) {
    long high = value / 10_000;
    long fours = high | (value - high * 10_000) << 32;
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007f0000007fL;
    long twos = hundreds | (fours - hundreds * 100) << 16;
    long tens = ((twos * 103) >>> 10) & 0x000f000f000f000fL;
    return tens | (twos - tens * 10) << 8;
  }

  private static int putAnyDecimal(byte[] to, int from, long value) {
    int first = from;
    if (value < 0) {
      to[first++] = '-';
    }
    // Negative, since the least long has no positive twin.
    long rest = value < 0 ? value : -value;
    int digits = 1;
    for (long bound = -10; digits < 19 && rest <= bound; bound *= 10) {
      digits++;
    }
    for (int at = first + digits - 1; at >= first; at--) {
      long tens = rest / 10;
      to[at] = (byte) ('0' + tens * 10 - rest);
      rest = tens;
    }
    return first + digits;
  }

  /** Writes the content out and forgets it. */
  public void drainTo(OutputStream out) throws IOException {
    out.write(array, 0, length);
    length = 0;
  }

  /** A stream that appends here. */
  public OutputStream asStream() {
    return new OutputStream() {
      @Override
      public void write(int oneByte) {
        put(oneByte);
      }

      @Override
      public void write(byte[] bytes, int from, int count) {
        put(bytes, from, count);
      }
    };
  }

  /** As {@link #put}, for what is mostly a few bytes: two words beat the library's general copy. */
  public void putShort(byte[] bytes, int from, int count) {
    if (count > 2 * Long.BYTES
        || bytes.length - from < 2 * Long.BYTES
        || array.length - length < 2 * Long.BYTES) {
      put(bytes, from, count);
      return;
    }
    LONG.set(array, length, (long) LONG.get(bytes, from));
    LONG.set(array, length + Long.BYTES, (long) LONG.get(bytes, from + Long.BYTES));
    length += count;
  }
}
