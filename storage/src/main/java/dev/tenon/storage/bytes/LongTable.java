package dev.tenon.storage.bytes;

import java.util.Arrays;
import java.util.LongSummaryStatistics;

/**
 * Numbers distinct longs in the order that they first appear. As long as all lie close together, as
 * ids and counts mostly do, a key is its own place in an array and needs no hashing.
 */
public final class LongTable {
  public static final int ABSENT = -1;

  private static final long MIX = 0x9e3779b97f4a7c15L;
  private static final int TOGETHER = 1024;

  private final int mostSpan;
  private long[] keys = new long[16];
  private int size;

  /**
   * Each key's id plus one, at the key's distance from the base. It is empty once there are slots.
   */
  private int[] near = {};

  private long base;

  /**
   * Each slot is a key and then its id plus one, so one cache line has both. An id of 0 is free.
   */
  private long[] slots = {};

  private int shift;

  /** The keys are hashed once they span more than so many numbers, at four bytes each. */
  public LongTable(int mostSpan) {
    this.mostSpan = mostSpan;
  }

  public int size() {
    return size;
  }

  /** Whether it has keys, and has not had to hash them. */
  public boolean isDense() {
    return near.length > 0;
  }

  public long key(int id) {
    return keys[id];
  }

  private int home(long key) {
    return (int) ((key * MIX) >>> shift) & ~1;
  }

  private int slotOf(long key) {
    int slot = home(key);
    while (slots[slot] != key && slots[slot + 1] != 0) {
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  /** Returns the id of a key, which is added if it is new. */
  public int add(long key) {
    long place = key - base;
    int id =
        place >= 0 && place < near.length
            ? near[(int) place]
            : slots.length > 0 ? (int) slots[slotOf(key) + 1] : 0;
    return id > 0 ? id - 1 : append(key);
  }

  private int append(long key) {
    keys = size < keys.length ? keys : Arrays.copyOf(keys, size * 2);
    keys[size++] = key;
    long place = key - base;
    if (place >= 0 && place < near.length) {
      near[(int) place] = size;
    } else if (slots.length == keys.length * 4) {
      enter(size - 1);
    } else if (slots.length > 0 || !widen()) {
      hashAll();
    }
    return size - 1;
  }

  private void enter(int id) {
    int slot = slotOf(keys[id]);
    slots[slot] = keys[id];
    slots[slot + 1] = id + 1L;
  }

  /** Makes room on both sides of the keys, unless they lie too far apart. */
  private boolean widen() {
    LongSummaryStatistics all = Arrays.stream(keys, 0, size).summaryStatistics();
    long span = all.getMax() - all.getMin();
    if (span < 0 || span >= mostSpan) {
      return false;
    }
    near = new int[(int) Math.min(mostSpan, 2 * span + 64)];
    base = all.getMin() - (near.length - span) / 2;
    for (int id = 0; id < size; id++) {
      near[(int) (keys[id] - base)] = id + 1;
    }
    return true;
  }

  private void hashAll() {
    near = new int[0];
    slots = new long[keys.length * 4];
    shift = Long.numberOfLeadingZeros(slots.length) + 1;
    for (int id = 0; id < size; id++) {
      enter(id);
    }
  }

  /** Returns each key's id, and adds those that are new. */
  public int[] add(long[] wanted) {
    int[] ids = new int[wanted.length];
    add(wanted, 0, wanted.length, ids, 0);
    return ids;
  }

  /**
   * Adds the new ones among some keys. The id of the key at a place goes to that place plus an
   * offset.
   */
  public void add(long[] wanted, int from, int to, int[] ids, int offset) {

    for (int start = from, end; start < to; start = end) {
      end = Math.min(to, start + TOGETHER);
      if (slots.length > 0) {
        addHashed(wanted, start, end, ids, offset);
      } else {
        // Looking all up first spares a branch that new keys would often send the wrong way.
        if (!findNear(wanted, start, end, ids, offset)) {
          addEach(wanted, absent(ids, start, end, offset), ids, offset);
        }
      }
    }
  }

  /** A key's id lies at an offset from its own place. This says whether it has found all. */
  private boolean findNear(long[] wanted, int from, int to, int[] ids, int offset) {
    int signs = 0;
    for (int at = from; at < to; at++) {
      long place = wanted[at] - base;
      int id = place >= 0 && place < near.length ? near[(int) place] - 1 : ABSENT;
      ids[offset + at] = id;
      signs |= id;
    }
    return signs >= 0;
  }

  /** Returns the places of the keys that have not been found. */
  private static int[] absent(int[] ids, int from, int to, int offset) {
    int[] places = new int[to - from + 1];
    int count = 0;
    for (int at = from; at < to; at++) {
      places[count] = at;
      count += ids[offset + at] >>> 31;
    }
    return Arrays.copyOf(places, count);
  }

  private void addEach(long[] wanted, int[] places, int[] ids, int offset) {
    for (int at : places) {
      ids[offset + at] = add(wanted[at]);
    }
  }

  private void addHashed(long[] wanted, int from, int to, int[] ids, int offset) {
    fetch(wanted, from, to, ids, offset);
    for (int at = from; at < to; at++) {
      ids[offset + at] = add(wanted[at]);
    }
  }

  /** With no branch in this loop, the processor waits for many cache misses at once. */
  private void fetch(long[] wanted, int from, int to, int[] ids, int offset) {
    for (int at = from; at < to; at++) {
      ids[offset + at] = (int) slots[home(wanted[at]) + 1];
    }
  }

  /** Returns each key's id, or {@link #ABSENT}. */
  public int[] find(long[] wanted, int count) {
    int[] ids = new int[count];
    if (slots.length == 0) {
      findNear(wanted, 0, count, ids, 0);
      return ids;
    }
    fetch(wanted, 0, count, ids, 0);
    for (int at = 0; at < count; at++) {
      ids[at] = ids[at] == 0 ? ABSENT : (int) slots[slotOf(wanted[at]) + 1] - 1;
    }
    return ids;
  }
}
