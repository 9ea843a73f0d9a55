package dev.tenon.formats.rows;

import dev.tenon.api.join.InputSpec;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How one file writes numbers as text: with a point or a comma, and perhaps with its thousands
 * parted.
 *
 * @param stated what {@code --decimal} says, or null
 * @param semicolons whether the file looks saved in a country where 1.234 is a whole number
 */
public record DecimalMark(InputSpec.@Nullable Decimal stated, boolean semicolons) {
  /** A longer text could overflow the stack of the patterns. */
  public static final int MAX_CHARS = 100;

  private static final Pattern WITH_POINT = form('.', ',');
  private static final Pattern WITH_COMMA = form(',', '.');
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9][0-9]{0,2}\\.[0-9]{3}");

  public static DecimalMark of(InputSpec spec, Rows rows) {
    return new DecimalMark(spec.decimal(), rows.suggestsDecimalComma());
  }

  private static Pattern form(char mark, char separator) {
    return Pattern.compile(
        "[-+]?(([0-9]+|[1-9][0-9]{0,2}([S '\u2019\u00a0\u202f][0-9]{3})+)([M][0-9]*)?|[M][0-9]+)([eE][-+]?[0-9]{1,3})?"
            .replace('M', mark)
            .replace('S', separator));
  }

  public boolean isComma() {
    return stated == InputSpec.Decimal.COMMA;
  }

  /** Whether a point before three digits may also part thousands. */
  public boolean doubtsPoints() {
    return semicolons && stated == null;
  }

  private static String trimmed(String cell) {
    return cell.strip().replace('\u2212', '-');
  }

  private static boolean fits(Pattern form, String text) {
    return text.length() <= MAX_CHARS && form.matcher(text).matches();
  }

  /** The cell with a point and no other mark, or null unless it is a finite number in this form. */
  public @Nullable String plain(String cell) {
    String text = trimmed(cell);
    if (!fits(isComma() ? WITH_COMMA : WITH_POINT, text)
        || (stated == null && text.contains(","))) {
      return null;
    }
    StringBuilder plain = new StringBuilder();
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      if (found == (isComma() ? ',' : '.')) {
        plain.append('.');
      } else if (Character.isLetterOrDigit(found) || found == '-' || found == '+') {
        plain.append(found);
      }
    }
    return plain.toString();
  }

  /** As {@link Cast#number}, with this mark for a text. */
  public @Nullable Number number(Object value) {
    if (!(value instanceof String || value instanceof Untyped)) {
      return Cast.number(value);
    }
    String cell = value.toString();
    Numeral usual = isComma() && cell.contains(".") ? null : Numeral.of(cell);
    String plain = usual == null ? plain(cell) : null;
    return plain == null ? usual : Numeral.of(plain);
  }

  /**
   * Null unless the cell is a number with the other mark, or one whose value depends on a mark that
   * nobody has stated. The phrase says so, and names the option.
   */
  public @Nullable String doubt(String cell) {
    if (!cell.contains(",") && !(cell.contains(".") && (isComma() || doubtsPoints()))) {
      return null;
    }
    String text = trimmed(cell);
    if (doubtsPoints() && THOUSANDS.matcher(text).matches()) {
      return "may have a decimal point or part thousands; " + give("point", "comma");
    }
    boolean point = fits(WITH_POINT, text);
    boolean comma = fits(WITH_COMMA, text);
    if (isComma()) {
      return point && !comma ? "has a decimal point; " + give("point") : null;
    }
    if (comma && !point) {
      return "is written for a decimal comma; " + give("comma");
    }
    if (stated != null || !point || !text.contains(",")) {
      return null;
    }
    return comma
        ? "may have a decimal comma or part thousands; " + give("comma", "point")
        : "parts thousands with commas; " + give("point");
  }

  private static String give(String... marks) {
    return "give --decimal " + String.join(" or --decimal ", marks);
  }
}
