package dev.tenon.engine.scan;

import dev.tenon.storage.bytes.Slice;
import java.util.regex.Pattern;

/**
 * The values that programs write where they have no key, and that so pair rows of different people.
 */
final class StandInKeys {
  static final int LONGEST_WORD = "undefined".length();

  /** The last is what a spreadsheet makes of a long number. */
  private static final Pattern FORM =
      Pattern.compile("(?i)nan|none|null|nil|n/a|undefined|unknown|<na>|\\d[.,]\\d+e\\+\\d+");

  private StandInKeys() {}

  static boolean has(Slice value) {
    return value.length >= 3 && resembles(value) && FORM.matcher(value.toString()).matches();
  }

  /** Rules nearly all real keys out by a few bytes. */
  private static boolean resembles(Slice value) {
    byte second = value.array[value.offset + 1];
    int first = value.array[value.offset] | 0x20;
    return second == '.'
        || second == ','
        || (value.length <= LONGEST_WORD
            && (first == 'n'
                ? second >= 'A' || second == '/'
                : (first == 'u' || first == '<') && (second | 0x20) == 'n'));
  }
}
