package dev.tenon.formats.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Structs, lists or maps. A map is a list with two fields. */
public final class Nested extends Store {
  /**
   * Where each list's items start among the rows of the fields, and then where the last ends. It is
   * null for structs, of which each is one row of the fields.
   */
  public final int @Nullable [] starts;

  public final Batch fields;

  /** It is 0 until it has been worked out. Threads that race here find the same value. */
  private volatile long largest;

  public Nested(int @Nullable [] starts, Batch fields, int size) {
    super(size);
    this.starts = starts;
    this.fields = fields;
  }

  @Override
  Nested gather(int[] entries, int count) {
    if (starts == null) {
      return new Nested(null, fields.pick(Arrays.copyOf(entries, count)).compact(), count);
    }
    int[] from = new int[count];
    int[] to = new int[count + 1];
    for (int at = 0; at < count; at++) {
      from[at] = starts[entries[at]];
      to[at + 1] = starts[entries[at] + 1];
    }
    for (int at = 0; at < count; at++) {
      to[at + 1] = Math.addExact(to[at], to[at + 1] - from[at]);
    }
    int[] items = new int[to[count]];
    for (int at = 0; at < count; at++) {
      for (int item = to[at], next = from[at]; item < to[at + 1]; item++) {
        items[item] = next++;
      }
    }
    return new Nested(to, fields.pick(items).compact(), count);
  }

  @Override
  long bytes(int from, int to) {
    return starts == null
        ? to - from + fields.bytes(from, to)
        : (1L + Integer.BYTES) * (to - from) + fields.bytes(starts[from], starts[to]);
  }

  @Override
  long largest() {
    if (largest == 0) {
      int items = 1;
      for (int at = 0; starts != null && at < size; at++) {
        items = Math.max(items, starts[at + 1] - starts[at]);
      }
      largest = 1 + Integer.BYTES + Math.min(items * fields.largestRow(), Integer.MAX_VALUE);
    }
    return largest;
  }
}
