package dev.tenon.formats.batch;

import static java.util.Objects.requireNonNull;

import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a batch: for each row, an entry of a {@link Store} or a null. A dictionary, a
 * filter and the rows that a join has found are all just picks, so none of them copies a value.
 */
public final class Vector {
  /** The pick of a row that is null. */
  public static final int NULL = -1;

  public final Store store;

  /** Each row's entry, or null where the rows are the store's entries in their order. */
  public final int @Nullable [] picks;

  public final int size;

  /** Whether the rows that are not null are known to be the store's entries in their order. */
  private final boolean flat;

  public Vector(Store store, int @Nullable [] picks) {
    this(store, picks, picks == null);
  }

  private Vector(Store store, int @Nullable [] picks, boolean flat) {
    this.store = store;
    this.picks = picks;
    this.flat = flat;
    size = picks == null ? store.size : picks.length;
  }

  public static Vector of(long[] numbers) {
    return new Vector(new Numbers(numbers, numbers.length), null);
  }

  /** Returns the numbers from one up to another. */
  public static int[] range(int from, int to) {
    int[] all = new int[to - from];
    for (int at = 0; at < all.length; at++) {
      all[at] = from + at;
    }
    return all;
  }

  public int entry(int row) {
    return picks == null ? row : picks[row];
  }

  /** Points a slice at a row's text, or makes it empty for a null. The store must have texts. */
  public Slice view(int row, Slice view) {
    int entry = entry(row);
    if (entry >= 0) {
      return ((Texts) store).view(entry, view);
    }
    view.length = 0;
    return view;
  }

  /** Returns a vector of these rows, where {@link #NULL} gives a null. It may keep the array. */
  public Vector pick(int[] rows) {
    if (picks == null) {
      return new Vector(store, rows);
    }
    int[] entries = new int[rows.length];
    for (int at = 0; picks.length > 0 && at < rows.length; at++) {
      // A mask stands in for a branch, which nulls at random would often send the wrong way.
      int isNull = rows[at] >> 31;
      entries[at] = picks[rows[at] & ~isNull] | isNull;
    }
    return new Vector(store, picks.length > 0 ? entries : rows);
  }

  public boolean hasNulls() {
    if (flat) {
      return store.size < size;
    }
    return hasNulls(requireNonNull(picks));
  }

  /** Whether its store has so few entries that work is better done for each of those. */
  public boolean hasDictionary() {
    return picks != null && store.size <= size / 2;
  }

  /** Returns the same rows over a store that has just their values, in their order. */
  public Vector flat() {
    return flat ? this : new Gathering(requireNonNull(picks)).from(store);
  }

  /** What it takes to make vectors with these picks flat. The columns of a table share it. */
  static final class Gathering {
    final int[] picks;
    private final int[] entries;
    private final int @Nullable [] places;
    private final int count;

    Gathering(int[] picks) {
      this.picks = picks;
      places = hasNulls(picks) ? new int[picks.length] : null;
      entries = places == null ? picks : new int[picks.length];
      count = places == null ? picks.length : sortOut(picks, entries, places);
    }

    private static int sortOut(int[] picks, int[] entries, int[] places) {
      int count = 0;
      for (int at = 0; at < picks.length; at++) {
        int isNull = picks[at] >> 31;
        entries[count] = picks[at];
        places[at] = count | isNull;
        count += 1 + isNull;
      }
      return count;
    }

    Vector from(Store store) {
      return new Vector(store.gather(entries, count), places, true);
    }
  }

  /** Whether any of these picks is negative. */
  public static boolean hasNulls(int[] picks) {
    int signs = 0;
    for (int pick : picks) {
      signs |= pick;
    }
    return signs < 0;
  }

  /** Returns the rows that are not null. */
  public Vector present() {
    if (flat || !hasNulls()) {
      return flat ? new Vector(store, null) : this;
    }
    int[] entries = new int[size + 1];
    int count = 0;
    for (int pick : requireNonNull(picks)) {
      entries[count] = pick;
      count += ~pick >>> 31;
    }
    return new Vector(store, Arrays.copyOf(entries, count));
  }

  /** Returns the rows from one up to another. */
  public Vector slice(int from, int to) {
    return new Vector(store, picks == null ? range(from, to) : Arrays.copyOfRange(picks, from, to));
  }

  /** Returns the {@link Batch#bytes size} of the rows from one up to another. */
  long bytes(int from, int to) {
    if (picks == null) {
      return store.bytes(from, to);
    }
    if (flat && to - from == size) {
      return store.bytes(0, store.size) + size - store.size;
    }
    long sum = 0;
    for (int row = from; row < to; row++) {
      sum += picks[row] < 0 ? 1 : store.bytes(picks[row], picks[row] + 1);
    }
    return sum;
  }

  boolean isCompact() {
    return flat || (store instanceof Texts && hasDictionary());
  }

  /** As {@link #flat}, but texts keep a dictionary. */
  public Vector compact() {
    return isCompact() ? this : flat();
  }

  /** Returns each row's number, with 0 for a null. The array must not be changed. */
  public long[] longs() {
    Numbers numbers = (Numbers) store;
    if (picks != null) {
      return numbers.longs(picks);
    }
    long[] values = numbers.longs();
    return values.length == size ? values : Arrays.copyOf(values, size);
  }

  /** Returns the rows of at least one vector, all of one type, one after another. */
  public static Vector concat(List<Vector> parts) {
    Vector first = parts.get(0);
    int rows = 0;
    boolean shared = true;
    for (Vector part : parts) {
      rows += part.size;
      shared &= part.picks != null && part.store.equals(first.store);
    }
    if (rows == first.size) {
      return first;
    }
    if (!shared) {
      BatchBuilder all = new BatchBuilder(rows);
      parts.forEach(part -> all.add(Batch.of(part)));
      return all.finish().column(0);
    }
    int[] entries = new int[rows];
    int at = 0;
    for (Vector part : parts) {
      System.arraycopy(requireNonNull(part.picks), 0, entries, at, part.size);
      at += part.size;
    }
    return new Vector(first.store, entries);
  }
}
