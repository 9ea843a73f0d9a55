package dev.tenon.engine.keys;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Slice;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** What a joiner knows of a row. It is a view, overwritten when its cursor moves. */
public final class KeyRow {
  /** How many rows are looked up or fetched together. */
  public static final int BATCH = 128;

  public static final int MAX_NANOS = 999;

  private static final int FILE_SHIFT = 40;

  /** How far into a file a place can point: 1 TiB. */
  public static final long MAX_WITHIN = (1L << FILE_SHIFT) - 1;

  private static final int MAX_FILE = (1 << (Long.SIZE - FILE_SHIFT)) - 1;

  /** Empty for a null. */
  public final Slice key = new Slice();

  /** The few other values that some options need, as {@link KeyParts}; mostly empty. */
  public final Slice tags = new Slice();

  /** The row's place in its partition. */
  public long index;

  /** The input file's number and the row's number in it, by {@link #place}. */
  public long origin;

  /** The number of the file that holds the row's bytes and their offset, by {@link #place}. */
  public long location;

  public int length;

  /**
   * Of the row's bytes when they were checked, by {@link #checksum}; 0 in key files from before
   * there was one.
   */
  public int checksum;

  public long stamp = Times.NONE;
  public long micros = Times.NONE;

  /** What its time has beyond {@link #micros}. */
  public int nanos;

  /** In a spilled pair, the index of the leader row that this follower row belongs to. */
  public long partner;

  public static KeyRow[] batch() {
    return Stream.generate(KeyRow::new).limit(BATCH).toArray(KeyRow[]::new);
  }

  public static long place(int file, long within) {
    if (within > MAX_WITHIN || file > MAX_FILE) {
      throw badInput(
          "A side may have up to 8,388,607 files, each of less than 1 TiB unpacked; split or"
              + " combine the files.");
    }
    return (long) file << FILE_SHIFT | within;
  }

  /** Never 0. */
  public static int checksum(byte[] bytes, int from, int count, CRC32C crc) {
    crc.reset();
    crc.update(bytes, from, count);
    int value = (int) crc.getValue();
    return value == 0 ? 1 : value;
  }

  /** The length and the checksum as one number, as key files and tables hold them. */
  public long extent() {
    return extent(checksum, length);
  }

  public static long extent(int checksum, int length) {
    return (long) checksum << Integer.SIZE | length;
  }

  public void setExtent(long extent) {
    length = (int) extent;
    checksum = (int) (extent >>> Integer.SIZE);
  }

  public static int file(long place) {
    return (int) (place >>> FILE_SHIFT);
  }

  public static long within(long place) {
    return place & MAX_WITHIN;
  }

  /** Takes over everything but the key and the tags. */
  public void copyNumbers(KeyRow other) {
    index = other.index;
    origin = other.origin;
    location = other.location;
    length = other.length;
    checksum = other.checksum;
    stamp = other.stamp;
    micros = other.micros;
    nanos = other.nanos;
    partner = other.partner;
  }

  /** Takes over everything. The key and the tags remain views of the other row's. */
  public void copyFrom(KeyRow other) {
    copyNumbers(other);
    key.set(other.key.array, other.key.offset, other.key.length);
    tags.set(other.tags.array, other.tags.offset, other.tags.length);
  }
}
