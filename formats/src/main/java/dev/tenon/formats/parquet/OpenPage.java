package dev.tenon.formats.parquet;

import dev.tenon.storage.bytes.Bytes;
import java.util.Arrays;

/**
 * The page that a leaf's writer has in hand. Its values are ids until the dictionary is given up,
 * and then plain. Its buffers serve one page after another, of any leaf.
 */
final class OpenPage {
  int[] repetitions = {};

  /** They are filled in only once an entry lacks a value. */
  int[] definitions = {};

  int[] ids = {};
  final Bytes plain = new Bytes();

  /** Returns the memory that its buffers take. */
  long bytes() {
    return plain.array.length
        + Integer.BYTES * ((long) repetitions.length + definitions.length + ids.length);
  }

  /** Returns these numbers in an array of at least some length. */
  static int[] withRoom(int[] numbers, int length) {
    return numbers.length < length ? Arrays.copyOf(numbers, length + length / 2) : numbers;
  }
}
