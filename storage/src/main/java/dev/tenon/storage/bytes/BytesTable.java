package dev.tenon.storage.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Numbers distinct byte strings in the order that they first appear. */
public final class BytesTable {
  public static final int ABSENT = -1;
  private static final int VARIOUS = -1;

  private static final long MIX = 0x9e3779b97f4a7c15L;

  private final Bytes pool;
  private int[] starts = {};

  /**
   * A slot has an id plus one in its low bits, and above them as many of the hash's low bits as
   * fit. The hash's high bits choose the slot. A free one is 0.
   */
  private int[] slots;

  private int idBits;

  private int size;

  /** It grows once it has so many entries. */
  private int capacity;

  /**
   * The length that all entries have, or {@link #VARIOUS}. Starts are kept only once they differ.
   */
  private int width;

  /** Takes what is prefetched, so that the reads are not compiled away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  public BytesTable(int expectedEntries, int expectedBytes) {
    pool = new Bytes(expectedBytes);
    capacity = expectedEntries + 1;
    makeSlots();
  }

  private void makeSlots() {
    slots = new int[(capacity + 1) * 2];
    idBits = Integer.SIZE - Integer.numberOfLeadingZeros(capacity + 1);
  }

  /** Returns a slot's id, which for a free one is {@link #ABSENT}. */
  private int idIn(int entry) {
    return (entry & ((1 << idBits) - 1)) - 1;
  }

  public int size() {
    return size;
  }

  /**
   * Looks some hashes up together. Each search takes one step in each round, so none waits for its
   * cache miss, and none has a branch that the processor must guess. One thread uses one instance.
   */
  public final class Guesser {
    /** After a guess, the places of the hashes that have an id. */
    public final int[] found;

    // These are by search that is still open.
    private final int[] places;
    private final int[] slotNumbers;
    private final int[] entries;

    /** It takes up to so many hashes at a time. */
    public Guesser(int most) {
      found = new int[most + 1];
      places = new int[most + 1];
      slotNumbers = new int[most + 1];
      entries = new int[most];
    }

    /**
     * Gives each of some hashes the first id that has it, or {@link #ABSENT}, and brings that entry
     * into the cache. It returns how many have an id.
     */
    public int guess(int[] hashes, int from, int to, int[] ids) {
      begin(hashes, from, to);
      for (int open = to - from; open > 0; ) {
        fetch(open);
        open = step(hashes, open, ids);
      }
      int count = 0;
      for (int at = from; at < to; at++) {
        found[count] = at;
        count += ~ids[at] >>> 31;
      }
      if (pool.length > 0) {
        fetchStarts(ids, count);
        fetchBytes(places, count);
        // An entry may lie in two cache lines.
        fetchBytes(slotNumbers, count);
      }

      return count;
    }

    /**
     * Brings the first slot of each of some hashes into the cache, which is all that a new key
     * needs.
     */
    public void prefetch(int[] hashes, int from, int to) {
      begin(hashes, from, to);
      fetch(to - from);
    }

    private void begin(int[] hashes, int from, int to) {
      for (int at = from; at < to; at++) {
        places[at - from] = at;
        slotNumbers[at - from] = home(hashes[at]);
      }
    }

    /** Notes where the entries that were found have their first and last bytes. */
    private void fetchStarts(int[] ids, int count) {
      int last = pool.length - 1;

      for (int at = 0; at < count; at++) {
        places[at] = Math.min(start(ids[found[at]]), last);
        slotNumbers[at] = Math.max(start(ids[found[at]] + 1) - 1, 0);
      }
    }

    /**
     * The fewer instructions this loop has, the more cache misses the processor waits for at once.
     */
    private void fetchBytes(int[] offsets, int count) {
      int sum = 0;
      byte[] bytes = pool.array;
      for (int at = 0; at < count; at++) {
        sum += bytes[offsets[at]];
      }
      fetched += sum;
    }

    private void fetch(int open) {
      int[] all = slots;
      for (int at = 0; at < open; at++) {
        entries[at] = all[slotNumbers[at]];
      }
    }

    /** Returns how many searches have met another hash, and so go on to the next slot. */
    private int step(int[] hashes, int open, int[] ids) {
      int still = 0;
      for (int at = 0; at < open; at++) {
        int place = places[at];
        int id = idIn(entries[at]);
        int isOther = -((entries[at] ^ (hashes[place] << idBits)) >>> idBits) >> 31;
        int next = slotNumbers[at] + 1;
        ids[place] = id | isOther;
        places[still] = place;
        slotNumbers[still] = next & ((next - slots.length) >> 31);
        still += (isOther & ~id) >>> 31;
      }
      return still;
    }
  }

  /** Whether an entry has these bytes. */
  public boolean has(int id, Slice key) {
    return key.sameAs(pool.array, start(id), start(id + 1) - start(id));
  }

  private int start(int id) {
    return width == VARIOUS ? starts[id] : id * width;
  }

  /** The id of these bytes, or {@link #ABSENT}. */
  public int find(Slice key) {
    return idIn(slots[slotOf(key, hash(key))]);
  }

  /** The id of these bytes, which are added if they are new. */
  public int add(Slice key) {
    return add(key, hash(key));
  }

  /** The same for a key whose {@link #hash} is known. */
  public int add(Slice key, int hash) {
    int slot = slotOf(key, hash);
    if (slots[slot] != 0) {
      return idIn(slots[slot]);
    }
    pool.putShort(key.array, key.offset, key.length);
    if (key.length != width) {
      noteEnd(key.length);
    }
    size++;
    slots[slot] = (hash << idBits) | size;
    if (size == capacity) {
      grow();
    }
    return size - 1;
  }

  /** Records where a new entry ends, once lengths differ. Its bytes are in the pool already. */
  private void noteEnd(int length) {
    if (size == 0) {
      width = length;
      return;
    }
    if (width != VARIOUS) {
      listStarts();
    }
    starts[size + 1] = pool.length;
  }

  private void listStarts() {
    starts = new int[capacity + 1];
    for (int id = 1; id <= size; id++) {
      starts[id] = id * width;
    }
    width = VARIOUS;
  }

  /** Points a slice at an entry's bytes, until the next one is added. */
  public Slice view(int id, Slice view) {
    view.set(pool.array, start(id), start(id + 1) - start(id));
    return view;
  }

  public String text(int id) {
    return new String(pool.array, start(id), start(id + 1) - start(id), UTF_8);
  }

  private int slotOf(Slice key, int hash) {
    for (int slot = home(hash); ; slot = slot + 1 == slots.length ? 0 : slot + 1) {
      int entry = slots[slot];
      int id = idIn(entry);
      if (entry == 0 || ((entry ^ (hash << idBits)) >>> idBits == 0 && has(id, key))) {
        return slot;
      }
    }
  }

  private int home(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * slots.length) >>> 32);
  }

  private void grow() {
    capacity = capacity * 2 + 1;
    starts = width == VARIOUS ? Arrays.copyOf(starts, capacity + 1) : starts;
    makeSlots();
    for (int id = 0; id < size; id++) {
      int hash = (int) (longHash(pool.array, start(id), start(id + 1)) >>> 32);
      int slot = home(hash);
      while (slots[slot] != 0) {
        slot = slot + 1 == slots.length ? 0 : slot + 1;
      }
      slots[slot] = (hash << idBits) | (id + 1);
    }
  }

  /** A fast hash for use within one process. Nothing stored depends on it. */
  public static int hash(Slice key) {
    return (int) (longHash(key) >>> 32);
  }

  /** The {@link #hash} is the upper half of this. */
  public static long longHash(Slice key) {
    return longHash(key.array, key.offset, key.offset + key.length);
  }

  public static long longHash(byte[] bytes, int from, int end) {
    long hash = ((long) end - from) * MIX;
    int at = from;
    for (; end - at >= 8; at += 8) {
      hash = (hash ^ (long) Bytes.LONG.get(bytes, at)) * MIX;
      hash ^= hash >>> 29;
    }
    if (at < end && end >= 8) {
      // The last word, without the bytes that lie before the rest.
      hash ^= (long) Bytes.LONG.get(bytes, end - 8) >>> (64 - 8 * (end - at));
    } else {
      for (int shift = 0; at < end; at++, shift += 8) {
        hash ^= (bytes[at] & 0xffL) << shift;
      }
    }
    hash *= MIX;
    return (hash ^ (hash >>> 32)) * MIX;
  }
}
