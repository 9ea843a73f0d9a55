package dev.tenon.formats.rows;

import dev.tenon.api.join.InputSpec;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives one spelling to values that are the same key, and knows those that stand for no key. */
public final class KeyValues {
  public static final String ZEROS = "00000000-0000-0000-0000-000000000000";

  private static final Slice ZERO_UUID = Bytes.of(ZEROS);
  private static final Pattern MIDNIGHT =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ]00:00(:00(\\.0+)?)?(Z|\\+00(:00)?)?");

  private static final int DATE_LENGTH = 10;
  public static final int UUID_LENGTH = 36;

  /** The least long has so many characters. */
  public static final int LONGEST_INTEGER = 20;

  /** Beyond these, neighbouring integers share a float, so the key that was meant is lost. */
  private static final long EXACT_DOUBLE = 1L << 53;

  private static final long EXACT_FLOAT = 1L << 24;

  private final List<String> notNulls;
  private final Slice view = new Slice();
  private final Bytes digits = new Bytes();

  public KeyValues(InputSpec spec) {
    notNulls = spec.notNulls();
  }

  /** A value as it is matched: empty for a UUID of zeros, and a date for its midnight. */
  public Slice of(Slice value) {
    if (value.length < 16) {
      return value;
    }
    byte last = value.array[value.offset + value.length - 1];
    if (last != '0' && last != 'Z') {
      return value;
    }
    if (value.length == UUID_LENGTH && value.order(ZERO_UUID) == 0) {
      return notNulls.contains(ZEROS) ? value : start(value, 0);
    }
    return value.array[value.offset + 13] == ':' && MIDNIGHT.matcher(value.toString()).matches()
        ? start(value, DATE_LENGTH)
        : value;
  }

  /**
   * The same for one of the {@link Values}, or null if it cannot be a key. The bytes are room for
   * it.
   */
  public @Nullable Slice of(@Nullable Object value, Bytes into) {
    Slice plain = Values.key(value, into);
    return plain == null ? ofFloat(value) : of(plain);
  }

  /** The key that a user may mean by values as {@code cat} shows them. */
  public static List<String> typed(List<String> parts) {
    KeyValues values = new KeyValues(InputSpec.USUAL.with("notNulls", List.of(ZEROS)));
    return parts.stream()
        .map(part -> values.of(Bytes.of(part.replaceFirst("^(-?[0-9]+)\\.0+$", "$1"))).toString())
        .toList();
  }

  private Slice start(Slice value, int length) {
    view.set(value.array, value.offset, length);
    return view;
  }

  /** The integer that a float is, empty for a NaN, and null for any other of the {@link Values}. */
  public @Nullable Slice ofFloat(@Nullable Object value) {
    if (!(value instanceof Number number)) {
      return null;
    }
    double real = number.doubleValue();
    if (Double.isNaN(real)) {
      return digits.clear();
    }
    BigDecimal exact = value instanceof Numeral ? Numeral.exact(number) : null;
    return real == Math.rint(real)
            && Math.abs(real) <= (value instanceof Float ? EXACT_FLOAT : EXACT_DOUBLE)
            && (exact == null || exact.compareTo(BigDecimal.valueOf((long) real)) == 0)
        ? digits.clear().putDecimal((long) real)
        : null;
  }

  /**
   * Whether so many bytes at the start of a value are an integer in decimal, no longer than a long.
   */
  public static boolean isInteger(Slice value, int length) {
    if (length > LONGEST_INTEGER) {
      return false;
    }
    int first = length > 1 && value.array[value.offset] == '-' ? 1 : 0;
    for (int at = first; at < length; at++) {
      if (value.array[value.offset + at] < '0' || value.array[value.offset + at] > '9') {
        return false;
      }
    }
    return length > 0 && (value.array[value.offset + first] != '0' || length == 1);
  }

  /** Returns the length of the integer in a value such as 7.0 or 7.00, and 0 for any other. */
  public static int beforePoint(Slice value) {
    int at = value.length - 1;
    while (at > 0 && value.array[value.offset + at] == '0') {
      at--;
    }
    return at > 0
            && at < value.length - 1
            && value.array[value.offset + at] == '.'
            && isInteger(value, at)
        ? at
        : 0;
  }
}
