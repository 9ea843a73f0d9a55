package dev.tenon.peer.psi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Tells the squares modulo 2^255 - 19 by the binary algorithm for the Jacobi symbol, which is
 * several times as fast as taking a root. A number is four unsigned words, the lowest first.
 */
final class Squares {
  private static final int WORDS = 4;

  private Squares() {}

  /** The number has 32 bytes, little-endian, and is less than the prime. */
  static boolean isSquare(byte[] number) {
    long[] top = new long[WORDS];
    ByteBuffer.wrap(number).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(top);
    long[] bottom = {-19, -1, -1, Long.MAX_VALUE};
    boolean square = true;
    while ((top[0] | top[1] | top[2] | top[3]) != 0) {
      if ((top[0] & 1) == 0) {
        int twos = Math.min(Long.SIZE - 1, Long.numberOfTrailingZeros(top[0]));
        shiftRight(top, twos);
        // Each factor 2 changes the sign where the bottom is 3 or 5 modulo 8.
        square ^= (twos & (bottom[0] >> 1 ^ bottom[0] >> 2) & 1) != 0;
        continue;
      }
      if (isLess(top, bottom)) {
        long[] lesser = top;
        top = bottom;
        bottom = lesser;
        // By quadratic reciprocity, the swap changes the sign where both are 3 modulo 4.
        square ^= (top[0] & bottom[0] & 2) != 0;
      }
      subtract(top, bottom);
    }
    return square;
  }

  private static void shiftRight(long[] number, int bits) {
    for (int at = 0; at < WORDS - 1; at++) {
      number[at] = number[at] >>> bits | number[at + 1] << (Long.SIZE - bits);
    }
    number[WORDS - 1] >>>= bits;
  }

  private static boolean isLess(long[] one, long[] other) {
    int at = WORDS - 1;
    while (at > 0 && one[at] == other[at]) {
      at--;
    }
    return Long.compareUnsigned(one[at], other[at]) < 0;
  }

  private static void subtract(long[] from, long[] less) {
    long borrow = 0;
    for (int at = 0; at < WORDS; at++) {
      long difference = from[at] - less[at] - borrow;
      borrow = ((~from[at] & less[at]) | (~(from[at] ^ less[at]) & difference)) >>> (Long.SIZE - 1);
      from[at] = difference;
    }
  }
}
