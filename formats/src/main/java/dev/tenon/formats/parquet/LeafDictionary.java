package dev.tenon.formats.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Store;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.LongTable;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary of one leaf in one row group. Its entries are the values in the order of their
 * first use, so it does not depend on the dictionaries that they came with.
 */
final class LeafDictionary {
  private static final int MOST_BYTES = 1 << 20;

  /** A dictionary of more entries is given up if its values repeat too little. */
  private static final int FEW_ENTRIES = 4096;

  /**
   * Close integers, which are cheap to number, will come to repeat if they seem to be drawn from no
   * more than so many.
   */
  private static final int MOST_LIKELY = 1 << 16;

  /** The limits are for so many leaves, and are shared out where a file has more. */
  private static final int LEAVES = 64;

  /** A dictionary of numbers is judged after each so many values. */
  private static final int JUDGED_EVERY = 1024;

  private final int share;
  private final String column;
  private final int width;
  private final boolean ordered;
  private final LongTable numbers;
  private final BytesTable texts = new BytesTable(16, 64);
  private final Slice view = new Slice();
  private int size;
  private long bytes;
  private long uses;

  // For the entries of the store that values last came from, their ids plus one, as far as known.
  private @Nullable Store source;
  private int[] sourceIds = {};

  /** An ordered category has all its values here from the start, in their order. */
  LeafDictionary(ColumnDescriptor leaf, int leaves, @Nullable Categories order) {
    share = Math.max(1, leaves / LEAVES);
    numbers = new LongTable(2 * MOST_LIKELY / share);
    column = leaf.getPath()[0];
    width = PlainValues.widthOf(leaf.getPrimitiveType());
    ordered = order != null;
    for (String text : order == null ? List.<String>of() : order.values()) {
      size = texts.add(new Bytes().put(text.getBytes(ISO_8859_1))) + 1;
    }
  }

  int size() {
    return size;
  }

  /** Puts the ids of values that are not null into an array. False means that it gives up. */
  boolean number(Vector values, int[] ids, int from) {
    return values.store instanceof Texts store
        ? number(store, values, ids, from)
        : number(((Numbers) values.store).longs(), values.size, ids, from);
  }

  /** It decides whether to go on after fixed numbers of values, however those come in batches. */
  private boolean number(long[] values, int count, int[] ids, int first) {
    int stretch = Math.max(1, JUDGED_EVERY / share);
    for (int from = 0, to; from < count; from = to) {
      to = (int) Math.min(count, from + stretch - uses % stretch);
      numbers.add(values, from, to, ids, first);
      uses += to - from;
      size = numbers.size();
      bytes = (long) size * width;
      if (uses % stretch == 0 && !pays(uses)) {
        return false;
      }
    }
    return true;
  }

  private boolean number(Texts store, Vector values, int[] ids, int from) {
    if (!store.equals(source) && values.hasDictionary()) {
      source = store;
      sourceIds = new int[store.size];
    }
    boolean known = store.equals(source);
    for (int at = 0; at < values.size; at++) {
      int entry = values.entry(at);
      int id = known ? sourceIds[entry] - 1 : -1;
      if (id < 0) {
        id = texts.add(store.view(entry, view));
        if (id == size && !grows(view.length + (width == 0 ? Texts.HEAD : 0), at)) {
          return false;
        }
        if (known) {
          sourceIds[entry] = id + 1;
        }
      }
      ids[from + at] = id;
    }
    uses += values.size;
    return true;
  }

  private boolean grows(int length, int at) {
    if (ordered) {
      throw Categories.refusal(column);
    }
    size++;
    bytes += length;
    return pays(uses + at);
  }

  /** Whether it is worth its room, once it has numbered so many values. */
  private boolean pays(long seen) {
    // Among n draws from d values, about n * n / 2d repeat an earlier one.
    return bytes <= MOST_BYTES / share
        && (size <= FEW_ENTRIES / share
            || size <= seen * 2 / 3
            || (numbers.isDense() && seen - size >= seen * seen / (2 * MOST_LIKELY)));
  }

  /** Returns the values that these ids stand for. */
  Vector values(int[] ids, int count) {
    if (texts.size() == 0) {
      long[] all = new long[count];
      Arrays.setAll(all, at -> numbers.key(ids[at]));
      return Vector.of(all);
    }
    TextsBuilder all = new TextsBuilder();
    for (int at = 0; at < count; at++) {
      all.add(texts.view(ids[at], view));
    }
    return all.finish();
  }
}
