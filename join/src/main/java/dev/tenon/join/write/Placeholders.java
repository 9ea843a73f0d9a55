package dev.tenon.join.write;

import dev.tenon.join.keys.KeyParts;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Counts the pairs of keys that programs write where they have none, and that so match rows of
 * different people.
 */
final class Placeholders {
  private static final int LISTED = 20;
  private static final int LONGEST_WORD = "undefined".length();
  private static final int UUID_LENGTH = 36;

  /** The last is what a spreadsheet makes of a long number. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)nan|none|null|nil|n/a|undefined|unknown|<na>|0{8}(-0{4}){3}-0{12}|\\d[.,]\\d+e\\+\\d+");

  private final int parts;
  private final TreeMap<String, Long> pairs = new TreeMap<>();
  private final Slice part = new Slice();

  /** Of keys with this many values. */
  Placeholders(int parts) {
    this.parts = parts;
  }

  void add(Slice key, long count) {
    if (parts == 1) {
      addValue(key, count);
      return;
    }
    for (int at = 0; at < key.length; addValue(part, count)) {
      at = KeyParts.read(key, at, part);
    }
  }

  private void addValue(Slice value, long count) {
    if (value.length >= 3 && resembles(value) && FORM.matcher(value.toString()).matches()) {
      add(pairs, value.toString(), count);
    }
  }

  /** Rules nearly all real keys out by a few bytes. */
  private static boolean resembles(Slice value) {
    byte second = value.array[value.offset + 1];
    int first = value.array[value.offset] | 0x20;
    return second == '.'
        || second == ','
        || (value.length <= LONGEST_WORD
            && (first == 'n' || first == 'u' || first == '<')
            && (second >= 'A' || second == '/'))
        || (value.length == UUID_LENGTH
            && (long) Bytes.LONG.get(value.array, value.offset) == 0x3030303030303030L);
  }

  /** It keeps the first in text order, whatever order they come in. */
  private static void add(NavigableMap<String, Long> all, String key, long count) {
    all.merge(key, count, Long::sum);
    if (all.size() > LISTED) {
      all.pollLastEntry();
    }
  }

  Map<String, Long> byKey() {
    return pairs;
  }

  static Map<String, Long> sum(Map<String, Long> some, Map<String, Long> more) {
    TreeMap<String, Long> all = new TreeMap<>(some);
    more.forEach((key, count) -> add(all, key, count));
    return all;
  }
}
