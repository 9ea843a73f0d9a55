package dev.tenon.storage.bytes;

import java.util.List;
import java.util.stream.Stream;

/** Several values as one key: each is its length in decimal, a colon, and its bytes. */
public final class KeyParts {
  private KeyParts() {}

  public static void append(Slice part, Bytes key) {
    key.putDecimal(part.length).put(':').put(part);
  }

  /**
   * Points {@code part} at the value that starts this far into the key, and returns where the next
   * does.
   */
  public static int read(Slice key, int from, Slice part) {
    int at = key.offset + from;
    int length = 0;
    for (; key.array[at] != ':'; at++) {
      length = length * 10 + key.array[at] - '0';
    }
    part.set(key.array, at + 1, length);
    return at + 1 + length - key.offset;
  }

  /** Whether bytes from elsewhere are a key of this many values. */
  public static boolean holds(Slice key, int count) {
    int at = key.offset;
    int end = at + key.length;
    for (int part = 0; count > 1 && part < count; part++) {
      long length = 0;
      for (;
          at < end && length <= key.length && key.array[at] >= '0' && key.array[at] <= '9';
          at++) {
        length = length * 10 + key.array[at] - '0';
      }
      if (at == end || key.array[at] != ':' || length > end - at - 1) {
        return false;
      }
      at += (int) length + 1;
    }
    return count == 1 || at == end;
  }

  /** The values of a key that has this many. One value is the key itself. */
  public static List<Slice> split(Slice key, int count) {
    if (count == 1) {
      return List.of(key);
    }
    List<Slice> parts = Stream.generate(Slice::new).limit(count).toList();
    for (int number = 0, at = 0; number < count; number++) {
      at = read(key, at, parts.get(number));
    }
    return parts;
  }

  /**
   * Of the keys that a row has to try in turn, the first that is not empty. It is the row's id in a
   * meta.
   */
  public static Slice first(Slice keys, int count, Slice view) {
    if (count == 1 || keys.length == 0) {
      return keys;
    }
    for (int at = read(keys, 0, view); view.length == 0; ) {
      at = read(keys, at, view);
    }
    return view;
  }

  /** The key that has these values. */
  public static Bytes of(List<String> parts) {
    if (parts.size() == 1) {
      return Bytes.of(parts.get(0));
    }
    Bytes key = new Bytes();
    parts.forEach(part -> append(Bytes.of(part), key));
    return key;
  }
}
