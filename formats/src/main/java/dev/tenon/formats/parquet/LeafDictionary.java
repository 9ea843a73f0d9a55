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
    boolean goesOn =
        values.store instanceof Texts store
            ? number(store, values, ids, from)
            : number(((Numbers) values.store).values, values.size, ids, from);
    uses += values.size;
    return goesOn;
  }

  private boolean number(long[] values, int count, int[] ids, int from) {
    for (int at = 0; at < count; at++) {
      int id = numbers.add(values[at]);
      ids[from + at] = id;
      if (id == size && !grows(width, at)) {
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
    return true;
  }

  private boolean grows(int length, int at) {
    if (ordered) {
      throw Categories.refusal(column);
    }
    size++;
    bytes += length;
    long before = uses + at;
    // Among n draws from d values, about n * n / 2d repeat an earlier one.
    return bytes <= MOST_BYTES / share
        && (size <= FEW_ENTRIES / share
            || size <= before * 2 / 3
            || (numbers.isDense() && before - size >= before * before / (2 * MOST_LIKELY)));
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
