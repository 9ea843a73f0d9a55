package dev.tenon.jobs.aggregate;

import dev.tenon.api.join.InputSpec;
import dev.tenon.records.bytes.Slice;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers from cells. One that could mean two things is refused. */
final class Numerals {
  /** With these limits no sum has more digits than a JSON reader takes. */
  private static final int MAX_CHARS = 100;

  private static final int MAX_SCALE = 400;
  private static final Pattern WITH_POINT = form('.', ',');
  private static final Pattern WITH_COMMA = form(',', '.');
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2}\\.[0-9]{3}");

  private final boolean stated;
  private final boolean comma;
  private final boolean doubtful;

  /**
   * @param semicolons whether the file looks saved in a country where 1.234 is a whole number
   */
  Numerals(InputSpec.@Nullable Decimal decimal, boolean semicolons) {
    stated = decimal != null;
    comma = decimal == InputSpec.Decimal.COMMA;
    doubtful = semicolons && !stated;
  }

  private static Pattern form(char mark, char separator) {
    return Pattern.compile(
        "[-+]?(([0-9]+|[1-9][0-9]{0,2}([S '\u2019\u00a0\u202f][0-9]{3})+)([M][0-9]*)?|[M][0-9]+)([eE][-+]?[0-9]{1,3})?"
            .replace('M', mark)
            .replace('S', separator));
  }

  /** Whether a cell is a number with one decimal mark or the other. */
  static boolean resembles(Slice cell) {
    String text = text(cell);
    return text.length() <= MAX_CHARS
        && (WITH_POINT.matcher(text).matches() || WITH_COMMA.matcher(text).matches());
  }

  private static String text(Slice cell) {
    return cell.toString().strip().replace('\u2212', '-');
  }

  /** Returns null, or why the cell is not read, as a phrase. */
  @Nullable String read(Slice cell, Exact into) {
    return readPlain(cell, into) ? null : readAnyForm(text(cell), into);
  }

  private boolean readPlain(Slice cell, Exact into) {
    byte[] bytes = cell.array;
    int end = cell.offset + cell.length;
    boolean negative = cell.length > 0 && bytes[cell.offset] == '-';
    int first = cell.offset + (negative ? 1 : 0);
    if (end == first || end - first > Exact.LONG_DIGITS) {
      return false;
    }
    long digits = 0;
    int scale = 0;
    for (int at = first; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
      } else if (bytes[at] == (comma ? ',' : '.') && scale == 0 && at + 1 < end) {
        scale = end - at - 1;
      } else {
        return false;
      }
    }
    into.set(negative ? -digits : digits, scale);
    return !(doubtful && scale == 3);
  }

  private @Nullable String readAnyForm(String text, Exact into) {
    if (text.length() > MAX_CHARS) {
      return "is too long for a number; mend it";
    }
    if (doubtful && THOUSANDS.matcher(text).matches()) {
      return "may have a decimal point or part thousands; give --decimal point or --decimal comma";
    }
    boolean fits = (comma ? WITH_COMMA : WITH_POINT).matcher(text).matches();
    boolean fitsOther = (comma ? WITH_POINT : WITH_COMMA).matcher(text).matches();
    if (!stated && text.contains(",") && (fits || fitsOther)) {
      return fits && fitsOther
          ? "may have a decimal comma or part thousands; give --decimal comma or --decimal point"
          : fits
              ? "parts thousands with commas; give --decimal point"
              : "has a decimal comma; give --decimal comma";
    }
    if (!fits) {
      return !fitsOther
          ? "is no number; mend it"
          : comma
              ? "has a decimal point; give --decimal point"
              : "is written for a decimal comma; give --decimal comma";
    }
    StringBuilder plain = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      if (found == (comma ? ',' : '.')) {
        plain.append('.');
      } else if (Character.isLetterOrDigit(found) || found == '-' || found == '+') {
        plain.append(found);
      }
    }
    BigDecimal value = new BigDecimal(plain.toString());
    if (Math.abs(value.scale()) > MAX_SCALE) {
      return "has an exponent beyond 400; mend it";
    }
    into.set(value);
    return null;
  }
}
