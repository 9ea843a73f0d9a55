package dev.tenon.engine.index;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Numbers;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.List;

/**
 * The keys of a batch are a vector of integers or of texts, in which no text is empty. An integer
 * is the same key as its decimal text.
 */
public final class KeyVectors {
  private static final long MIX = 0x9e3779b97f4a7c15L;
  private static final Numbers NO_NUMBERS = new Numbers(new long[0], 0);

  private KeyVectors() {}

  /** Gives the key of a row that is not null, and an empty one for a null. */
  public interface KeyOfRow {
    Slice of(int row);
  }

  public static Vector nulls(int rows) {
    int[] picks = new int[rows];
    Arrays.fill(picks, Vector.NULL);
    return new Vector(NO_NUMBERS, picks);
  }

  /** Returns the places of the numbers that are not negative. */
  public static int[] present(int[] numbers) {
    int[] places = new int[numbers.length + 1];
    int count = 0;
    for (int at = 0; at < numbers.length; at++) {
      places[count] = at;
      count += ~numbers[at] >>> 31;
    }
    return Arrays.copyOf(places, count);
  }

  /** Makes a key of each value of any vector, and does so once for each entry of a dictionary. */
  public static Vector map(Vector values, KeyOfRow keys) {
    int[] known = new int[values.hasDictionary() ? values.store.size : 0];
    int[] picks = new int[values.size];
    TextsBuilder made = new TextsBuilder();
    for (int row = 0, count = 0; row < values.size; row++) {
      int entry = values.entry(row);
      int number = entry < 0 || known.length == 0 ? 0 : known[entry];
      if (entry >= 0 && number == 0) {
        made.addKey(keys.of(row));
        number = ++count;
        if (known.length > 0) {
          known[entry] = number;
        }
      }
      picks[row] = number - 1;
    }
    return made.finish().pick(picks);
  }

  /**
   * Returns a row's key as text, which is empty for a null and holds until the room is used again.
   */
  public static Slice text(Vector keys, int row, Bytes room) {
    int entry = keys.entry(row);
    room.clear();
    if (entry >= 0 && keys.store instanceof Texts texts) {
      room.put(
          texts.bytes,
          texts.starts[entry] + Texts.HEAD,
          texts.starts[entry + 1] - texts.starts[entry] - Texts.HEAD);
    } else if (entry >= 0) {
      room.putDecimal(((Numbers) keys.store).get(entry));
    }
    return room;
  }

  public static Vector texts(Vector keys) {
    Bytes room = new Bytes();
    return keys.store instanceof Texts ? keys : map(keys, row -> text(keys, row, room));
  }

  /** Returns the same keys as integers, with a null for each that is none. */
  static Vector integers(Vector keys) {
    if (!(keys.store instanceof Texts texts)) {
      return keys;
    }
    long[] values = new long[keys.size];
    int[] picks = new int[keys.size];
    Slice view = new Slice();
    for (int row = 0; row < keys.size; row++) {
      picks[row] =
          keys.entry(row) >= 0 && parse(texts.view(keys.entry(row), view), values, row)
              ? row
              : Vector.NULL;
    }
    return Vector.of(values).pick(picks);
  }

  private static boolean parse(Slice text, long[] into, int at) {
    if (!KeyValues.isInteger(text, text.length)) {
      return false;
    }
    boolean minus = text.array[text.offset] == '-';
    // It is gathered as a negative number, since the least long has no positive twin.
    long value = 0;
    for (int digit = minus ? 1 : 0; digit < text.length; digit++) {
      long next = value * 10 - (text.array[text.offset + digit] - '0');
      if (value < Long.MIN_VALUE / 10 || next > 0) {
        return false;
      }
      value = next;
    }
    into[at] = minus ? value : -value;
    return minus || value != Long.MIN_VALUE;
  }

  /** Returns the key that has these parts, which is null if any of them is. */
  public static Vector combine(List<Vector> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    TextsBuilder keys = new TextsBuilder();
    Bytes key = new Bytes();
    Bytes room = new Bytes();
    for (int row = 0; row < parts.get(0).size; row++) {
      boolean whole = true;
      for (Vector part : parts) {
        whole &= part.entry(row) >= 0;
        KeyParts.append(text(part, row, room), key);
      }
      keys.addKey(whole ? key : key.clear());
      key.clear();
    }
    return keys.finish();
  }

  /** Equal keys get equal numbers, in every process. A null gets 0. */
  public static long[] hashes(Vector keys) {
    if (!(keys.store instanceof Texts texts)) {
      return keys.longs();
    }
    if (keys.hasDictionary()) {
      return Vector.of(hashes(new Vector(texts, null))).pick(requireNonNull(keys.picks)).longs();
    }
    long[] hashes = new long[keys.size];
    Slice view = new Slice();
    for (int row = 0; row < keys.size; row++) {
      int entry = keys.entry(row);
      if (entry >= 0) {
        int from = texts.starts[entry] + Texts.HEAD;
        int to = texts.starts[entry + 1];
        if (to - from > KeyValues.LONGEST_INTEGER
            || texts.bytes[from] > '9'
            || !parse(texts.view(entry, view), hashes, row)) {
          hashes[row] = BytesTable.longHash(texts.bytes, from, to);
        }
      }
    }
    return hashes;
  }

  /** Spreads keys over partitions. Another round spreads the keys of one of those anew. */
  public static int[] partitions(Vector keys, int count, int round) {
    return count > 1 ? partitions(hashes(keys), count, round) : new int[keys.size];
  }

  private static int[] partitions(long[] hashes, int count, int round) {
    int[] partitions = new int[hashes.length];
    for (int row = 0; row < partitions.length; row++) {
      partitions[row] = (int) (((mix(hashes[row] + (round + 1) * MIX) >>> 32) * count) >>> 32);
    }
    return partitions;
  }

  /**
   * Returns a sum that changes with any row's value, and does not depend on how rows are batched.
   */
  public static long checksum(long[] origins, long[] values) {
    long sum = 0;
    for (int row = 0; row < origins.length; row++) {
      sum += mix(values[row] + 1) * (2 * origins[row] + 1);
    }
    return sum;
  }

  static long mix(long value) {
    long mixed = (value ^ (value >>> 31)) * 0xbf58476d1ce4e5b9L;
    return (mixed ^ (mixed >>> 29)) * 0x94d049bb133111ebL;
  }
}
