package dev.tenon.jobs.train;

import static java.util.Objects.requireNonNull;

import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One column of a batch, as a model sees it. A value that rows share is worked out once. */
final class Cells {
  private static final Set<String> BLANKS =
      Set.of("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "\\N", "None");

  private final int size;
  private final TextRules rules;
  private final IntFunction<@Nullable Object> written;

  /** It is null for a row format. */
  private final BatchRows.@Nullable Plain stored;

  // These are by entry of a small dictionary, and are otherwise empty.
  private final @Nullable Object[] values;
  private final @Nullable String[] names;

  private double @Nullable [] numbers;

  /**
   * How a file's texts are read.
   *
   * @param notNulls are values, although they look like blanks
   */
  record TextRules(DecimalMark mark, List<String> notNulls) {
    @Nullable String value(String cell) {
      String plain = mark.stated() == null ? null : mark.plain(cell);
      String text = plain != null ? plain : cell.strip();
      return cell.length() < 16 && BLANKS.contains(text) && !notNulls.contains(text) ? null : text;
    }
  }

  /** The function gives each row's value as the file has it. */
  Cells(int size, TextRules rules, IntFunction<@Nullable Object> written) {
    this(size, rules, written, null);
  }

  Cells(BatchRows.Plain stored, TextRules rules) {
    this(
        stored.values().size,
        rules,
        row -> VectorValues.of(stored.column(), stored.values(), row),
        stored);
  }

  private Cells(
      int size,
      TextRules rules,
      IntFunction<@Nullable Object> written,
      BatchRows.@Nullable Plain stored) {
    this.size = size;
    this.rules = rules;
    this.written = written;
    this.stored = stored;
    int entries =
        stored != null && stored.values().hasDictionary() ? stored.values().store.size : 0;
    values = new Object[entries];
    names = new String[entries];
  }

  /** Returns -1 unless a row's value is in a small dictionary. */
  private int entry(int row) {
    return values.length == 0 ? -1 : requireNonNull(stored).values().entry(row);
  }

  /**
   * Returns a key as it stands, even where it reads like a blank, or like a number as 1.234 does.
   */
  String text(int row) {
    return Values.text(written.apply(row)).strip();
  }

  /** Returns null for a blank. */
  @Nullable Object value(int row) {
    int entry = entry(row);
    if (entry >= 0 && values[entry] == null) {
      values[entry] = unlessBlank(written.apply(row));
    }
    return entry >= 0 ? values[entry] : unlessBlank(written.apply(row));
  }

  private @Nullable Object unlessBlank(@Nullable Object value) {
    if (value instanceof String text) {
      return rules.value(text);
    }
    return (value instanceof List<?> list && list.isEmpty())
            || (value instanceof Number number && Double.isNaN(number.doubleValue()))
        ? null
        : value;
  }

  /** Returns a row's value as the name of a category. */
  String name(int row) {
    int entry = entry(row);
    String name = entry >= 0 ? names[entry] : null;
    if (name == null) {
      name = Values.text(value(row));
      if (entry >= 0) {
        names[entry] = name;
      }
    }
    return name;
  }

  /** Returns each row's {@link #numberOf number}, which is NaN for a blank too. */
  double[] numbers() {
    if (numbers == null) {
      numbers = new double[size];
      Arrays.setAll(numbers, decoder());
    }
    return numbers;
  }

  /** The usual types of a file of columns need no object for a value. */
  private IntToDoubleFunction decoder() {
    Column.Type type = stored == null ? Column.Type.NONE : stored.column().type();
    LongToDoubleFunction meaning =
        switch (type) {
          case DOUBLE -> bits -> finite(Double.longBitsToDouble(bits));
          case FLOAT -> bits -> finite(Float.intBitsToFloat((int) bits));
          default -> type.isInteger() && type.isSigned() ? number -> (double) number : null;
        };
    if (meaning == null) {
      return row -> numberOf(value(row));
    }
    Vector column = requireNonNull(stored).values();
    long[] all = column.longs();
    return row -> column.entry(row) < 0 ? Double.NaN : meaning.applyAsDouble(all[row]);
  }

  private static double finite(double number) {
    return Double.isFinite(number) ? number : Double.NaN;
  }

  /** Returns NaN for anything but a finite number in plain or scientific notation. */
  static double numberOf(@Nullable Object value) {
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    }
    if (value instanceof Number number) {
      return finite(number.doubleValue());
    }
    if (!(value instanceof String text) || text.length() > 40) {
      return Double.NaN;
    }
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      if ((found < '0' || found > '9')
          && found != '.'
          && found != '-'
          && found != '+'
          && (at == 0 || (found != 'e' && found != 'E'))) {
        return Double.NaN;
      }
    }
    try {
      double number = Double.parseDouble(text);
      return Math.abs(number) < Float.MAX_VALUE ? number : Double.NaN;
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }
}
