package dev.tenon.engine.keys;

import static dev.tenon.api.TenonException.badInput;

/** The number of a file and a place in it, be that a row's number or an offset, as one number. */
public final class FilePlace {
  private static final int FILE_SHIFT = 40;

  /** A place can point 1 TiB into its file. */
  public static final long MAX_WITHIN = (1L << FILE_SHIFT) - 1;

  private static final int MAX_FILE = (1 << (Long.SIZE - FILE_SHIFT)) - 1;

  private FilePlace() {}

  public static long of(int file, long within) {
    if (within > MAX_WITHIN || file > MAX_FILE) {
      throw badInput(
          "A side may have up to 8,388,607 files, each of less than 1 TiB unpacked; split or"
              + " combine the files.");
    }
    return (long) file << FILE_SHIFT | within;
  }

  public static int file(long place) {
    return (int) (place >>> FILE_SHIFT);
  }

  public static long within(long place) {
    return place & MAX_WITHIN;
  }
}
