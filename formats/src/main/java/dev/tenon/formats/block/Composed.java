package dev.tenon.formats.block;

import dev.tenon.formats.batch.Batch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some records that are ready for a data file: as columns, or as bytes that lie side by side. */
public final class Composed {
  public final int size;

  /** It is null for a row format. */
  final @Nullable Batch columns;

  final byte[] bytes;

  /** Where each record starts in the bytes, and then where the last one ends. */
  final int[] starts;

  public Composed(Batch columns) {
    this.columns = columns;
    size = columns.size;
    bytes = new byte[0];
    starts = new int[0];
  }

  /** The starts have one more entry than there are records, which is where the last one ends. */
  public Composed(byte[] bytes, int[] starts) {
    this.bytes = bytes;
    this.starts = starts;
    size = starts.length - 1;
    columns = null;
  }

  /**
   * Returns the end of the records from one on whose size first reaches a limit, or of all. It is
   * past that one.
   */
  int endAt(int from, long limit) {
    if (columns != null) {
      return columns.endAt(from, Math.max(1, limit));
    }
    if (starts[size] - starts[from] <= limit) {
      return size;
    }
    int found =
        Arrays.binarySearch(starts, from + 1, size + 1, starts[from] + (int) Math.max(1, limit));
    return found >= 0 ? found : -found - 1;
  }
}
