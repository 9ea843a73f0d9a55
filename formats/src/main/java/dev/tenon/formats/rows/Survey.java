package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;

import com.google.protobuf.ByteString;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Collects the columns of many rows, in the order that they first appear, and what a conversion
 * might lose of them.
 */
public final class Survey {
  public static final int MAX_COLUMNS = 20_000;

  public final Notes notes = new Notes();
  private final RowFormat format;
  private final boolean typed;
  private final Reading reading;
  private final List<String> declared;
  private List<String> numeric = List.of();
  private final BytesTable names = new BytesTable(64, 1024);
  private final List<Column> columns = new ArrayList<>();
  private final PlainNumber plainNumber = new PlainNumber();

  /**
   * Of rows in this format.
   *
   * @param typed whether every value counts, and not just the columns' names
   */
  public Survey(RowFormat format, Reading reading, boolean typed) {
    this.format = format;
    this.reading = reading;
    this.typed = typed;
    declared = List.copyOf(reading.spec().types().keySet());
  }

  /** Makes it refuse a text in these columns at its row, which their types could not name later. */
  public Survey needingNumbers(List<String> columns) {
    numeric = columns;
    return this;
  }

  public boolean typed() {
    return typed;
  }

  public int column(Slice name) {
    int column = names.add(name);
    if (column == columns.size()) {
      if (column == MAX_COLUMNS) {
        throw badInput(
            "The input has more than %,d different features, too many to merge or convert.",
            MAX_COLUMNS);
      }
      columns.add(new Column(name.toString(), Column.Type.NONE));
    }
    return column;
  }

  public Column.Type type(int column) {
    return columns.get(column).type();
  }

  /**
   * Returns whether a CSV cell can change neither its column's type nor any note, so that it need
   * not be added. That holds for nearly all cells, and is far cheaper to know.
   */
  public boolean learnsNothingFrom(int column, Slice cell, Rows rows) {
    Column known = columns.get(column);
    if (!typed || cell.length == 0 || known.type() == Column.Type.TEXT) {
      return true;
    }
    if (known.type() == Column.Type.NONE) {
      return isAmong(declared, known.name());
    }
    if (reading.spec().decimal() != null
        || !plainNumber.read(cell)
        || (plainNumber.hasPoint()
            && (known.type() != Column.Type.DOUBLE || rows.suggestsDecimalComma()))) {
      return false;
    }
    double nearest = plainNumber.real();
    boolean whole = plainNumber.isWhole();
    return (plainNumber.isKeptBy((float) nearest)
            || notes.has(whole ? Note.Kind.RUINED_AS_FLOAT : Note.Kind.BEYOND_FLOAT, known.name()))
        && (plainNumber.isKeptBy(nearest)
            || notes.has(
                whole ? Note.Kind.RUINED_AS_DOUBLE : Note.Kind.BEYOND_DOUBLE, known.name()));
  }

  public void add(Column column) {
    int at = column(Bytes.of(column.name()));
    columns.set(at, Types.union(columns.get(at), column, format::settle));
  }

  /** Takes in all values of the current row. */
  public void addValues(Rows rows) {
    rows.fields().forEach((name, value) -> add(name, value, rows));
  }

  /** Takes in one of the {@link Values} of the current row. */
  public void add(String name, @Nullable Object value, Rows rows) {
    Column seen = typeOf(name, name, typed && !reading.isNull(value) ? value : null, rows);
    // A file that states its types has nothing to learn here but what may be lost.
    if (format.hasHeader() || !format.hasSchema()) {
      add(seen);
    }
  }

  private Column typeOf(String column, String name, @Nullable Object value, Rows rows) {
    // A declared type holds whatever the values are.
    if (value == null || isAmong(declared, column)) {
      return new Column(name, Column.Type.NONE);
    }
    Column seen = typeOfPresent(column, name, value, rows);
    if (seen.type() == Column.Type.TEXT && isAmong(numeric, column)) {
      throw noNumber(column, Values.text(value), rows);
    }
    return seen;
  }

  private boolean isAmong(List<String> names, String column) {
    return !names.isEmpty() && format.find(names, column) >= 0;
  }

  private TenonException noNumber(String column, String text, Rows rows) {
    String doubt = DecimalMark.of(reading.spec(), rows).doubt(text);
    return badInput(
        "%s has '%.60s' in '%s', which %s.",
        rows.where(),
        text,
        column,
        doubt != null
            ? doubt
            : String.format(
                "is text where numbers are needed; if it stands for a missing value, add \"null\":"
                    + " '%.60s' to its step, and else a type, as in type: {%s: double}",
                text, column));
  }

  private Column.Type typeOfCell(String column, String cell, Rows rows) {
    DecimalMark mark = DecimalMark.of(reading.spec(), rows);
    String plain = mark.stated() == null ? null : mark.plain(cell);
    if (plain == null && mark.isComma() && cell.contains(".")) {
      return Column.Type.TEXT;
    }
    String text = plain == null ? cell : plain;
    Column.Type type = Types.ofText(text);
    Numeral numeral = type == Column.Type.TEXT ? null : Numeral.of(text);
    if (numeral == null) {
      return type == Column.Type.NONE ? type : Column.Type.TEXT;
    }
    noteDigits(column, numeral, rows);
    if (mark.doubtsPoints() && cell.contains(".")) {
      note(
          true,
          mark.doubt(cell) == null ? Note.Kind.DECIMAL_POINT : Note.Kind.DOUBTFUL_POINT,
          column,
          rows,
          cell);
    }
    // An integer is spelled as it is matched, which 1.234 for 1234 is not.
    return text.equals(cell) ? type : Column.Type.DOUBLE;
  }

  private Column typeOfPresent(String column, String name, Object value, Rows rows) {
    if (value instanceof List<?> list) {
      Column element = new Column("element", Column.Type.NONE);
      for (Object item : list) {
        note(item == null, Note.Kind.NULL_IN_LIST, column, rows, list);
        element = Types.union(element, typeOf(column, "element", item, rows), format::settle);
      }
      return list.isEmpty() && format.name() == Format.TFRECORD
          ? new Column(name, Column.Type.NONE)
          : Column.listOf(name, element);
    }
    if (value instanceof Map<?, ?> struct) {
      List<Column> fields = new ArrayList<>();
      struct.forEach(
          (field, inner) ->
              fields.add(typeOf(column + "." + field, field.toString(), inner, rows)));
      return Column.nested(name, Column.Type.STRUCT, fields);
    }
    if (value instanceof Untyped cell) {
      // An integer has nothing more to note once a float is known to be too short for its column.
      Long whole = cell.plainInteger();
      boolean plain =
          whole != null
              && (Math.abs(whole) < 1 << 24 || notes.has(Note.Kind.RUINED_AS_FLOAT, column));
      return new Column(name, plain ? Column.Type.INT64 : typeOfCell(column, cell.text(), rows));
    }
    if (value instanceof Number number) {
      noteDigits(column, number, rows);
    }
    if (value instanceof BigDecimal whole && whole.precision() <= Types.MAX_DIGITS) {
      return new Column(name, Column.Type.DECIMAL, Types.MAX_DIGITS, 0);
    }
    note("".equals(value), Note.Kind.EMPTY_TEXT, column, rows, "");
    return new Column(name, plainType(value));
  }

  private static Column.Type plainType(Object value) {
    if (value instanceof Number && !(value instanceof BigDecimal)) {
      return value instanceof Long
          ? Column.Type.INT64
          : value instanceof Float ? Column.Type.FLOAT : Column.Type.DOUBLE;
    }
    return value instanceof Boolean
        ? Column.Type.BOOLEAN
        : value instanceof ByteString ? Column.Type.BINARY : Column.Type.TEXT;
  }

  private void noteDigits(String column, Number number, Rows rows) {
    if (number instanceof Long whole && whole > -(1 << 24) && whole < 1 << 24) {
      return;
    }
    BigDecimal exact = Numeral.exact(number);
    boolean word =
        exact == null
            && Character.isLetter(number.toString().charAt(number.toString().length() - 1));
    note(word, Note.Kind.NOT_FINITE, column, rows, number);
    note(
        number instanceof BigDecimal big && big.toBigInteger().bitLength() >= Long.SIZE,
        Note.Kind.BEYOND_INT64,
        column,
        rows,
        number);
    if (word || number instanceof Float) {
      return;
    }
    boolean whole =
        exact != null
            && Math.abs(number.doubleValue()) <= 0x1p64
            && exact.stripTrailingZeros().scale() <= 0;
    float single = number.floatValue();
    Note.Kind kind =
        whole || Float.isInfinite(single) ? Note.Kind.RUINED_AS_FLOAT : Note.Kind.BEYOND_FLOAT;
    note(
        !notes.has(kind, column) && !survives(exact, single, Float.toString(single)),
        kind,
        column,
        rows,
        number);
    double nearest = number.doubleValue();
    kind =
        whole || Double.isInfinite(nearest) ? Note.Kind.RUINED_AS_DOUBLE : Note.Kind.BEYOND_DOUBLE;
    note(
        !notes.has(kind, column) && !survives(exact, nearest, Double.toString(nearest)),
        kind,
        column,
        rows,
        number);
  }

  /**
   * Whether the nearest binary number, rounded to as many digits as were written, is what was
   * written.
   */
  private static boolean survives(@Nullable BigDecimal written, double nearest, String printed) {
    return written != null
        && Double.isFinite(nearest)
        && (written.compareTo(new BigDecimal(printed)) == 0
            || written.compareTo(
                    new BigDecimal(nearest)
                        .round(new MathContext(written.precision(), RoundingMode.HALF_EVEN)))
                == 0);
  }

  private void note(boolean holds, Note.Kind kind, String column, Rows rows, Object value) {
    if (holds && !notes.has(kind, column)) {
      notes.add(kind, column, rows, Values.text(value));
    }
  }

  public List<Column> columns() {
    return List.copyOf(columns);
  }

  /** With the types that {@code --type} gives them. */
  public List<Column> declaredColumns() {
    return Types.declare(columns(), format, reading.spec());
  }
}
