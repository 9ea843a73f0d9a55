package dev.tenon.join.scan;

import dev.tenon.join.keys.CityHash32;
import dev.tenon.join.keys.KeyRow;

/**
 * The rows of a file that one partition of a source takes.
 *
 * @param lateBefore rows older than this are counted as late
 */
public record Share(int partition, int partitions, long lateBefore) {
  public static final Share ALL = new Share(0, 1, Long.MIN_VALUE);

  /** An invalid row has no key to go by, so the first partition counts it. */
  public boolean takes(KeyRow row, boolean valid) {
    return partitions == 1 || partition == (valid ? CityHash32.partition(row.key, partitions) : 0);
  }
}
