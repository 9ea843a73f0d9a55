package dev.tenon.engine.index;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.BatchBuilder;
import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Rows in the order of key, time and input. A row is known by its place in that order. An index
 * never changes, so threads share it.
 */
public final class Index {
  /** In place of a key's id, where no row has that key. */
  public static final int ABSENT = -1;

  /** What a row costs here, beside its values. */
  public static final int ROW_BYTES = 32;

  /** Arrays are indexed by int, so no index may cost more than this. */
  public static final long MAX_BYTES = 1L << 30;

  /** Few rows of one key are sorted fastest by insertion. */
  private static final int FEW = 32;

  public final int size;

  /** By place. */
  public final Moments times;

  private final KeyIds ids;

  /** Whether each row is its own key and its own place. The next two arrays are then empty. */
  private final boolean distinct;

  /** A key's rows lie from its start up to the next key's. */
  private final int[] starts;

  /** By place, the row in the order of the input. */
  private final int[] order;

  private final Numbers origins;
  private final Batch values;

  /** The array has each row's key, unless all differ. Rows may have no times and no origins. */
  private Index(KeyIds ids, int[] keys, int size, Moments byRow, Numbers origins, Batch values) {
    this.ids = ids;
    this.size = size;
    this.origins = origins;
    this.values = values;
    distinct = ids.size() == size;
    if (distinct) {
      starts = new int[0];
      order = starts;
      times = byRow;
      return;
    }
    starts = new int[ids.size() + 1];
    order = new int[size];
    group(keys);
    Moments grouped = byRow.micros.length == 0 ? byRow : byRow.pick(order);
    times = !byRow.isSorted() && sort(grouped, byRow) ? byRow.pick(order) : grouped;
  }

  /** Makes an index, and holds no key twice on the way. */
  public static final class Builder {
    private final int expected;

    private final boolean timed;
    private final BatchBuilder values;
    private final BatchBuilder origins;
    private int room;

    /** It is empty for as long as all keys differ. */
    private int[] keys = {};

    private long[] micros;
    private long @Nullable [] nanos;
    private @Nullable KeyIds ids;
    private int size;

    /** It makes room for so many rows, and grows if more come. */
    public Builder(int rows, boolean timed) {
      expected = rows;
      this.timed = timed;
      room = rows;
      micros = new long[timed ? rows : 0];
      values = BatchBuilder.ofTable(rows);
      origins = new BatchBuilder(rows);
    }

    /** Keeps the rows' origins too, which all rows or none must have. */
    public void add(Keyed rows) {
      add(rows.key, rows.times, rows.values);
      origins.add(Batch.of(Vector.of(rows.origins)));
    }

    /** No key is null. Unless the index is timed, the times are ignored. */
    public void add(Vector key, Moments times, Batch more) {
      values.add(more);
      if (key.size == 0) {
        return;
      }
      if (size + key.size > room) {
        resize(Math.max(size + key.size, size + size / 2));
      }
      ids = ids == null ? new KeyIds(key, likelyKeys(key), expected) : ids;
      int[] added = ids.add(key);
      if (ids.size() < size + key.size) {
        keys = keys.length > 0 ? keys : Vector.range(0, room);
        System.arraycopy(added, 0, keys, size, key.size);
      }
      if (timed) {
        System.arraycopy(times.micros, 0, micros, size, key.size);
      }
      for (int row = 0; timed && times.hasNanos() && row < key.size; row++) {
        nanos = nanos == null ? new long[micros.length] : nanos;
        nanos[size + row] = times.nanos(row);
      }
      size += key.size;
    }

    /** The keys of a log mostly repeat, unless its first rows all differ, as those of clicks do. */
    private int likelyKeys(Vector first) {
      if (!timed) {
        return expected;
      }
      KeyIds trial = new KeyIds(first, first.size, first.size);
      trial.add(first);
      return trial.size() == first.size ? expected : expected / 3;
    }

    private void resize(int rows) {
      room = rows;
      keys = Arrays.copyOf(keys, keys.length > 0 ? rows : 0);
      micros = Arrays.copyOf(micros, timed ? rows : 0);
      nanos = nanos == null ? null : Arrays.copyOf(nanos, rows);
    }

    public Index finish() {
      if (size < micros.length) {
        resize(size);
      }
      Batch kept = origins.finish();
      return new Index(
          ids == null ? new KeyIds(KeyVectors.nulls(0), 0, 0) : ids,
          keys,
          size,
          new Moments(micros, nanos),
          kept.columns.isEmpty() ? new Numbers(new long[0], 0) : (Numbers) kept.column(0).store,
          values.finish());
    }
  }

  private boolean sort(Moments grouped, Moments byRow) {
    boolean moved = false;
    for (int key = 0; key < ids.size(); key++) {
      moved |= sort(starts[key], starts[key + 1], grouped, byRow);
    }
    return moved;
  }

  private void group(int[] keys) {
    for (int row = 0; row < size; row++) {
      starts[keys[row]]++;
    }
    for (int key = 1; key < starts.length; key++) {
      starts[key] += starts[key - 1];
    }
    for (int row = size - 1; row >= 0; row--) {
      order[--starts[keys[row]]] = row;
    }
  }

  /** Puts one key's rows in the order of time, and says whether that has moved any. */
  private boolean sort(int from, int to, Moments grouped, Moments byRow) {
    int place = from + 1;
    while (place < to && grouped.compare(place - 1, grouped, place) <= 0) {
      place++;
    }
    if (place >= to) {
      return false;
    }
    if (to - from > FEW) {
      int[] sorted =
          Arrays.stream(order, from, to)
              .boxed()
              .sorted((one, other) -> byRow.compare(one, byRow, other))
              .mapToInt(row -> row)
              .toArray();
      System.arraycopy(sorted, 0, order, from, sorted.length);
      return true;
    }
    for (; place < to; place++) {
      int row = order[place];
      int at = place;
      for (; at > from && byRow.compare(order[at - 1], byRow, row) > 0; at--) {
        order[at] = order[at - 1];
      }
      order[at] = row;
    }
    return true;
  }

  public int keys() {
    return ids.size();
  }

  public Slice key(int id) {
    return key(id, new Slice());
  }

  /** The view may be used to hold it. */
  public Slice key(int id, Slice view) {
    return ids.text(id, view);
  }

  /** Returns each key's id, or {@link #ABSENT}. */
  public int[] find(Vector keys) {
    return ids.find(keys);
  }

  /** A key's rows lie from its start up to the next key's. */
  public int start(int key) {
    return distinct ? key : starts[key];
  }

  /** Returns how many rows the keys with these ids have. */
  public long rowsOf(BitSet keys) {
    if (distinct) {
      return keys.cardinality();
    }
    long rows = 0;
    for (int key = keys.nextSetBit(0); key >= 0; key = keys.nextSetBit(key)) {
      rows -= starts[key];
      key = keys.nextClearBit(key);
      rows += starts[key];
    }
    return rows;
  }

  /** Returns each key's start, or with 1 for {@code next} its end. An absent key gets 0. */
  public int[] starts(int[] keys, int next) {
    int[] places = new int[keys.length];
    for (int at = 0; size > 0 && at < keys.length; at++) {
      int isAbsent = keys[at] >> 31;
      places[at] = start((keys[at] & ~isAbsent) + next) & ~isAbsent;
    }
    return places;
  }

  /** Returns the place of a key's first row that is no earlier than a time, or the key's end. */
  public int firstFrom(int key, long micros, int nanos) {
    return search(start(key), start(key + 1), micros, nanos);
  }

  private int search(int from, int to, long micros, int nanos) {
    int low = from;
    for (int high = to; low < high; ) {
      int middle = (low + high) >>> 1;
      if (times.compare(middle, micros, nanos) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /**
   * Returns, for each row, the first of some places whose time is no earlier than the row's, or
   * with {@code later} is later. Where there is none, it is their end.
   */
  public int[] firstFrom(int[] from, int[] to, Moments wanted, boolean later) {
    int[] places = new int[from.length];
    if (times.hasNanos() || wanted.hasNanos() || size == 0) {
      for (int at = 0; at < places.length; at++) {
        places[at] =
            search(from[at], to[at], wanted.micros[at], wanted.nanos(at) + (later ? 1 : 0));
      }
      return places;
    }
    // All searches take each step together. None waits for its cache miss, and none has a branch.
    int[] left = new int[places.length];
    int[] open = new int[places.length + 1];
    int count = begin(from, to, places, left, open);
    long[] middles = new long[count];
    while (count > 0) {
      fetch(places, left, open, count, middles);
      count = halve(wanted.micros, later ? 1 : 0, places, left, open, count, middles);
    }
    return places;
  }

  /** Each search has so many places left from its own. This returns how many are open. */
  private static int begin(int[] from, int[] to, int[] places, int[] left, int[] open) {
    int count = 0;
    for (int at = 0; at < places.length; at++) {
      places[at] = from[at];
      left[at] = to[at] - from[at];
      open[count] = at;
      count += -left[at] >>> 31;
    }
    return count;
  }

  private void fetch(int[] places, int[] left, int[] open, int count, long[] middles) {
    for (int next = 0; next < count; next++) {
      middles[next] = (long) places[open[next]] + (left[open[next]] >> 1);
    }
    // The shorter this loop, the more of its cache misses the processor waits for at once.
    long[] micros = times.micros;
    for (int next = 0; next < count; next++) {
      middles[next] = micros[(int) middles[next]];
    }
  }

  private static int halve(
      long[] wanted, int later, int[] places, int[] left, int[] open, int count, long[] middles) {
    int still = 0;
    for (int next = 0; next < count; next++) {
      int at = open[next];
      int half = left[at] >> 1;
      // Halving both times keeps their difference from overflowing, and the second term mends the
      // last bit.
      long time = middles[next] - later;
      int isEarlier = (int) (((time >> 1) - (wanted[at] >> 1) - (~time & wanted[at] & 1)) >> 63);
      places[at] += (left[at] - half) & isEarlier;
      left[at] = half;
      open[still] = at;
      still += -half >>> 31;
    }
    return still;
  }

  /** Returns the number of the row at a place, in the order of the input. */
  public int row(int place) {
    return distinct ? place : order[place];
  }

  public long origin(int place) {
    return origins.get(row(place));
  }

  /** Returns the values of all rows, by place. */
  public Batch values() {
    return distinct ? values : values.pick(order);
  }

  /** Returns the values of the rows at these places, where a negative one gives nulls. */
  public Batch values(int[] places) {
    return values.pick(rows(places));
  }

  /** As {@link #row}, where a negative place gives a negative number. */
  public int[] rows(int[] places) {
    return distinct ? places : requireNonNull(new Vector(origins, order).pick(places).picks);
  }
}
