package dev.tenon.engine.keys;

import dev.tenon.storage.bytes.Slice;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Google's CityHash32, version 1.1, by which Fedlearner assigns a key to a partition. */
public final class CityHash32 {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int C1 = 0xcc9e2d51;
  private static final int C2 = 0x1b873593;
  private static final int STEP = 0xe6546b64;

  private CityHash32() {}

  public static int partition(Slice key, int partitions) {
    return partitions == 1 ? 0 : (int) (Integer.toUnsignedLong(of(key)) % partitions);
  }

  static int of(Slice key) {
    int size = key.length;
    if (size > 24) {
      return ofLong(key);
    }
    int hash;
    if (size > 12) {
      hash = fold(size, word(key, size / 2 - 4));
      hash = fold(fold(hash, word(key, 4)), word(key, size - 8));
      hash = fold(fold(fold(hash, word(key, size / 2)), word(key, 0)), word(key, size - 4));
    } else if (size > 4) {
      hash = fold(fold(size * 5, size + word(key, 0)), size * 5 + word(key, size - 4));
      hash = fold(hash, 9 + word(key, size >> 1 & 4));
    } else {
      int sum = 0;
      int mixed = 9;
      for (int at = 0; at < size; at++) {
        sum = sum * C1 + key.array[key.offset + at];
        mixed ^= sum;
      }
      hash = fold(fold(mixed, size), sum);
    }
    hash = (hash ^ hash >>> 16) * 0x85ebca6b;
    hash = (hash ^ hash >>> 13) * 0xc2b2ae35;
    return hash ^ hash >>> 16;
  }

  private static int ofLong(Slice key) {
    int size = key.length;
    int h = fold(fold(size, word(key, size - 4)), word(key, size - 16));
    int g = fold(fold(C1 * size, word(key, size - 8)), word(key, size - 12));
    int f = stir(C1 * size + scramble(word(key, size - 20)), 19);
    for (int at = 0; at + 20 < size; at += 20) {
      int second = word(key, at + 4);
      int first = scramble(word(key, at));
      int last = word(key, at + 16);
      h = stir(stir(h ^ first, 18) ^ (scramble(word(key, at + 12)) + second), 19);
      g = Integer.reverseBytes(stir(g + scramble(word(key, at + 8)), 18) ^ last) * 5;
      int nextH = Integer.rotateRight(f + second, 19) * C1 + first;
      f = g;
      g = Integer.reverseBytes(h + last * 5);
      h = nextH;
    }
    h = Integer.rotateRight(stir(h + settle(g), 19), 17) * C1;
    return Integer.rotateRight(stir(h + settle(f), 19), 17) * C1;
  }

  private static int word(Slice key, int at) {
    return (int) WORD.get(key.array, key.offset + at);
  }

  private static int scramble(int word) {
    return Integer.rotateRight(word * C1, 17) * C2;
  }

  private static int stir(int hash, int bits) {
    return Integer.rotateRight(hash, bits) * 5 + STEP;
  }

  private static int fold(int hash, int word) {
    return stir(hash ^ scramble(word), 19);
  }

  private static int settle(int lane) {
    return Integer.rotateRight(Integer.rotateRight(lane, 11) * C1, 17) * C1;
  }
}
