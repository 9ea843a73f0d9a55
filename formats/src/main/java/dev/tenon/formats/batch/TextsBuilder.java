package dev.tenon.formats.batch;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;

/** Makes a vector of texts, row by row. */
public final class TextsBuilder {
  private final Bytes bytes = new Bytes();
  private int[] starts = new int[65];
  private int[] picks = new int[64];
  private int entries;
  private int rows;

  public void add(Slice text) {
    add(text.array, text.offset, text.length);
  }

  public void add(byte[] array, int from, int length) {
    note(entries);
    bytes.reserve(Texts.HEAD + length);
    Bytes.INT.set(bytes.array, bytes.length, length);
    bytes.length += Texts.HEAD;
    bytes.putShort(array, from, length);
    starts[++entries] = bytes.length;
  }

  /** Takes an empty text as a null, as keys do. */
  public void addKey(Slice key) {
    if (key.length == 0) {
      addNull();
    } else {
      add(key);
    }
  }

  public void addNull() {
    note(Vector.NULL);
  }

  private void note(int entry) {
    if (rows == picks.length) {
      picks = Arrays.copyOf(picks, rows * 2);
      starts = Arrays.copyOf(starts, rows * 2 + 1);
    }
    picks[rows++] = entry;
  }

  /** Returns the size of the texts so far. */
  public int bytes() {
    return bytes.length;
  }

  /** The builder must not be used after this. */
  public Vector finish() {
    return new Vector(
        new Texts(bytes.array, starts, entries),
        entries == rows ? null : Arrays.copyOf(picks, rows));
  }
}
