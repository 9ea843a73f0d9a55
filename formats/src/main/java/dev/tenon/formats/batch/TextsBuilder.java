package dev.tenon.formats.batch;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes a vector of texts, row by row. */
public final class TextsBuilder {
  private final Bytes bytes;
  private int[] starts;

  /** They are null as long as no row is. */
  private int @Nullable [] picks;

  private int entries;
  private int rows;

  public TextsBuilder() {
    this(16, 0);
  }

  /** It makes room for so many texts of about this length. */
  public TextsBuilder(int texts, int length) {
    bytes = new Bytes(texts * (Texts.HEAD + length) + 2 * Long.BYTES);
    starts = new int[texts + 1];
  }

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
    if (entries + 1 == starts.length) {
      starts = Arrays.copyOf(starts, starts.length * 2);
    }
    if (picks != null || entry < 0) {
      int[] all = picks == null ? Vector.range(0, rows) : picks;
      all = rows < all.length ? all : Arrays.copyOf(all, rows * 2 + 16);
      all[rows] = entry;
      picks = all;
    }
    rows++;
  }

  /** Returns how many texts it has, not counting nulls. */
  public int size() {
    return entries;
  }

  /** Returns the size of the texts so far. */
  public int bytes() {
    return bytes.length;
  }

  /** The builder must not be used after this. */
  public Vector finish() {
    return new Vector(
        new Texts(bytes.array, starts, entries), picks == null ? null : Arrays.copyOf(picks, rows));
  }
}
