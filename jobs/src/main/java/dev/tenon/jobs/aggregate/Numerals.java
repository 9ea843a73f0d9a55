package dev.tenon.jobs.aggregate;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Reads numbers from cells. One that could mean two things is refused. */
final class Numerals {
  /**
   * With this limit, and that on a cell's length, no sum has more digits than a JSON reader takes.
   */
  private static final int MAX_SCALE = 400;

  private final DecimalMark mark;

  Numerals(DecimalMark mark) {
    this.mark = mark;
  }

  /** Whether a cell is refused for its decimal mark alone. */
  boolean doubts(Slice cell) {
    return mark.doubt(cell.toString()) != null;
  }

  /** Returns null, or why the cell is not read, as a phrase. */
  @Nullable String read(Slice cell, Exact into) {
    return readPlain(cell, into) ? null : readAnyForm(cell.toString(), into);
  }

  /** Returns false unless the cell has just digits, a sign and a mark that is beyond doubt. */
  boolean readPlain(Slice cell, Exact into) {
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
      } else if (bytes[at] == (mark.isComma() ? ',' : '.') && scale == 0 && at + 1 < end) {
        scale = end - at - 1;
      } else {
        return false;
      }
    }
    into.set(negative ? -digits : digits, scale);
    return !(mark.doubtsPoints() && scale == 3);
  }

  private @Nullable String readAnyForm(String text, Exact into) {
    if (text.strip().length() > DecimalMark.MAX_CHARS) {
      return "is too long for a number; mend it";
    }
    String doubt = mark.doubt(text);
    String plain = mark.plain(text);
    if (doubt != null || plain == null) {
      return requireNonNullElse(doubt, "is no number; mend it");
    }
    BigDecimal value = new BigDecimal(plain);
    if (Math.abs(value.scale()) > MAX_SCALE) {
      return "has an exponent beyond 400; mend it";
    }
    into.set(value);
    return null;
  }
}
