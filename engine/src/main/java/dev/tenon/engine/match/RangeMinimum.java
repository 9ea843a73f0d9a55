package dev.tenon.engine.match;

import java.util.function.IntUnaryOperator;

/** The least of any run of some numbers, in logarithmic time: a segment tree in one array. */
final class RangeMinimum {
  private final int size;
  private final int[] tree;

  RangeMinimum(int size, IntUnaryOperator numbers) {
    this.size = size;
    tree = new int[size * 2];
    for (int at = tree.length - 1; at > 0; at--) {
      tree[at] =
          at >= size ? numbers.applyAsInt(at - size) : Math.min(tree[at * 2], tree[at * 2 + 1]);
    }
  }

  int of(int from, int until) {
    int least = Integer.MAX_VALUE;
    for (int low = from + size, high = until + size; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) {
        least = Math.min(least, tree[low++]);
      }
      if (high % 2 == 1) {
        least = Math.min(least, tree[--high]);
      }
    }
    return least;
  }
}
