package dev.tenon.engine.write;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Keys without the differences in spelling that people overlook. */
final class LooseKeys {
  private final List<Integer> columns;
  private final Bytes form = new Bytes();

  /** The list has the number of columns of each key that a row tries in turn. */
  LooseKeys(List<Integer> columns) {
    this.columns = columns;
  }

  /** The cells that a key was made of. A key that the row lacks has none. */
  List<Slice> values(Slice key) {
    if (columns.size() == 1) {
      return KeyParts.split(key, columns.get(0));
    }
    List<Slice> keys = KeyParts.split(key, columns.size());
    return IntStream.range(0, keys.size())
        .filter(at -> keys.get(at).length > 0)
        .boxed()
        .flatMap(at -> KeyParts.split(keys.get(at), columns.get(at)).stream())
        .toList();
  }

  /** It holds until the next call. */
  Slice of(Slice key) {
    form.clear();
    for (Slice value : key.length == 0 ? List.<Slice>of() : values(key)) {
      append(isAscii(value) ? value : Bytes.of(folded(value.toString())));
      form.put(0);
    }
    return form;
  }

  private static boolean isAscii(Slice value) {
    for (int at = 0; at < value.length; at++) {
      if (value.array[value.offset + at] < 0) {
        return false;
      }
    }
    return true;
  }

  /** By way of upper case, in which ß and SS agree. */
  static String folded(String text) {
    return composed(text).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }

  static String composed(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFC);
  }

  /**
   * In lower case, with no spaces around it, no zeros in front of a number, no {@code .0} at the
   * end, and epoch milliseconds as seconds.
   */
  private void append(Slice value) {
    byte[] bytes = value.array;
    int from = value.offset;
    int end = from + value.length;
    while (from < end && bytes[from] == ' ') {
      from++;
    }
    while (end > from && bytes[end - 1] == ' ') {
      end--;
    }
    int zeros = end;
    while (zeros > from && bytes[zeros - 1] == '0') {
      zeros--;
    }
    if (zeros < end && zeros > from && bytes[zeros - 1] == '.') {
      end = zeros - 1;
    } else if (end - from == 13 && end - zeros >= 3 && isDigit(bytes[from]) && bytes[from] != '0') {
      end -= 3;
    }
    boolean inNumber = false;
    for (int at = from; at < end; at++) {
      byte next = bytes[at];
      if (inNumber || next != '0' || at + 1 == end || !isDigit(bytes[at + 1])) {
        form.put(next >= 'A' && next <= 'Z' ? next + ('a' - 'A') : next);
        inNumber = isDigit(next) || (inNumber && next == '.');
      }
    }
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
