package dev.tenon.engine.scan;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Words;

/** Tells by one word of a key that it is no number, date or stand-in, as most keys are not. */
final class OrdinaryKeys {
  private static final long LETTERS = 0x4040404040404040L;

  private OrdinaryKeys() {}

  /** False says nothing: the key then needs a closer look. */
  static boolean has(byte[] bytes, int from, int length) {
    if (bytes.length - from < Long.BYTES || length < 2) {
      return false;
    }
    long word = Words.first((long) Bytes.LONG.get(bytes, from), length);
    int first = (int) word & 0xff;
    int second = (int) (word >>> Byte.SIZE) & 0xff;
    return (word & LETTERS) != 0
        && second != '.'
        && second != ','
        && (((first | 0x20) != 'n' && (second | 0x20) != 'n') || length > StandInKeys.LONGEST_WORD);
  }
}
