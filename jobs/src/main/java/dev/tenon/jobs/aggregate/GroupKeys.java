package dev.tenon.jobs.aggregate;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * A group's cells as bytes that sort as the result does: a blank, then whole numbers by size, then
 * text by code point.
 */
final class GroupKeys {
  /** Before a number stands its length, which lies between these two. */
  private static final int BLANK = 0;

  private static final int TEXT = 127;

  private GroupKeys() {}

  /** The cell must be UTF-8. That has no byte 0xff, so adding one to each frees 0 to end a cell. */
  static void put(Slice cell, Bytes key) {
    key.reserve(cell.length + 2);
    byte[] to = key.array;
    int start = key.length;
    boolean whole = cell.length < TEXT;
    for (int at = 0; at < cell.length; at++) {
      byte found = cell.array[cell.offset + at];
      whole &= found >= '0' && found <= '9';
      to[start + 1 + at] = (byte) (found + 1);
    }
    to[start] = (byte) (whole ? BLANK + cell.length : TEXT);
    to[start + 1 + cell.length] = 0;
    key.length += cell.length + 2;
  }

  static List<String> cells(byte[] key) {
    List<String> cells = new ArrayList<>();
    Bytes cell = new Bytes();
    for (int at = 1; at < key.length; at += 2) {
      for (cell.clear(); key[at] != 0; at++) {
        cell.put(key[at] - 1);
      }
      cells.add(cell.toString());
    }
    return cells;
  }
}
