package dev.tenon.storage.bytes;

import java.util.Arrays;

/** Numbers distinct longs in the order that they first appear. */
public final class LongTable {
  public static final int ABSENT = -1;

  private static final long MIX = 0x9e3779b97f4a7c15L;
  private static final int TOGETHER = 1024;

  /**
   * Each slot is a key and then its id plus one, so one cache line has both. An id of 0 is free.
   */
  private long[] slots = new long[64];

  private long[] keys = new long[16];
  private int shift = Long.SIZE - 6;
  private int size;

  public int size() {
    return size;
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
    int slot = slotOf(key);
    if (slots[slot + 1] != 0) {
      return (int) slots[slot + 1] - 1;
    }
    if (size == keys.length) {
      grow();
      slot = slotOf(key);
    }
    keys[size] = key;
    slots[slot] = key;
    slots[slot + 1] = ++size;
    return size - 1;
  }

  /** Returns each key's id, and adds those that are new. */
  public int[] add(long[] wanted) {
    int[] ids = new int[wanted.length];
    for (int from = 0; from < ids.length; from += TOGETHER) {
      addSome(wanted, from, Math.min(ids.length, from + TOGETHER), ids);
    }
    return ids;
  }

  private void addSome(long[] wanted, int from, int to, int[] ids) {
    fetch(wanted, from, to, ids);
    for (int at = from; at < to; at++) {
      ids[at] = add(wanted[at]);
    }
  }

  /** With no branch in this loop, the processor waits for many cache misses at once. */
  private void fetch(long[] wanted, int from, int to, int[] ids) {
    for (int at = from; at < to; at++) {
      ids[at] = (int) slots[home(wanted[at]) + 1];
    }
  }

  /** Returns each key's id, or {@link #ABSENT}. */
  public int[] find(long[] wanted, int count) {
    int[] ids = new int[count];
    fetch(wanted, 0, count, ids);
    for (int at = 0; at < count; at++) {
      ids[at] = ids[at] == 0 ? ABSENT : (int) slots[slotOf(wanted[at]) + 1] - 1;
    }
    return ids;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, size * 2);
    slots = new long[slots.length * 2];
    shift--;
    for (int id = 0; id < size; id++) {
      int slot = slotOf(keys[id]);
      slots[slot] = keys[id];
      slots[slot + 1] = id + 1L;
    }
  }
}
