package dev.tenon.engine.keys;

import java.util.zip.CRC32C;

/**
 * The length of a row's bytes and their checksum, as one number. The checksum is 0 only in the key
 * files of a release that had none.
 */
public final class RowExtent {
  private RowExtent() {}

  public static long of(byte[] bytes, int from, int length, CRC32C crc) {
    crc.reset();
    crc.update(bytes, from, length);
    return Math.max(1, crc.getValue()) << Integer.SIZE | length;
  }

  public static int length(long extent) {
    return (int) extent;
  }

  public static long checksum(long extent) {
    return extent >>> Integer.SIZE;
  }
}
