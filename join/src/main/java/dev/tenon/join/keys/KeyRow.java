package dev.tenon.join.keys;

import dev.tenon.records.Slice;
import dev.tenon.records.Times;
import java.util.stream.Stream;

/** What a joiner knows of a row. It is a view, overwritten when its cursor moves. */
public final class KeyRow {
  /** How many rows are looked up or fetched together. */
  public static final int BATCH = 128;

  private static final int FILE_SHIFT = 40;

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
  public long stamp = Times.NONE;
  public long micros = Times.NONE;

  /** In a spilled pair, the index of the leader row that this follower row belongs to. */
  public long partner;

  public static KeyRow[] batch() {
    return Stream.generate(KeyRow::new).limit(BATCH).toArray(KeyRow[]::new);
  }

  public static long place(int file, long within) {
    return (long) file << FILE_SHIFT | within;
  }

  public static int file(long place) {
    return (int) (place >>> FILE_SHIFT);
  }

  public static long within(long place) {
    return place & ((1L << FILE_SHIFT) - 1);
  }

  /** Takes over everything but the key and the tags. */
  public void copyNumbers(KeyRow other) {
    index = other.index;
    origin = other.origin;
    location = other.location;
    length = other.length;
    stamp = other.stamp;
    micros = other.micros;
    partner = other.partner;
  }
}
