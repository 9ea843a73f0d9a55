package dev.tenon.formats.sql;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.formats.sql.Expression.Relation;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares, calculates with and casts {@link Values} that are not null. One thread uses one
 * instance.
 */
final class Operands {
  private static final Pattern YEAR_OR_MONTH = Pattern.compile("\\d{4}(-\\d\\d?)?");

  final SqlTimes times;
  private final String flag;
  private final Function<Object, @Nullable Number> numbers;

  /** A text in quotes, which takes the type of what it is compared with. */
  record Quoted(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  Operands(InputSpec spec, String flag, Function<Object, @Nullable Number> numbers) {
    this.flag = flag;
    this.numbers = numbers;
    times = new SqlTimes(spec, flag);
  }

  private static <T> T needed(@Nullable T found, Object value, String kind) {
    if (found == null) {
      throw new SqlCondition.Unfit(value, kind);
    }
    return found;
  }

  static boolean truth(Object value) {
    if (value instanceof Boolean truth) {
      return truth;
    }
    if (value instanceof Number number) {
      return number.doubleValue() != 0;
    }
    return switch (Values.text(value).strip().toLowerCase(Locale.ROOT)) {
      case "yes", "y" -> true;
      case "no", "n" -> false;
      default -> needed(Cast.truth(value), value, "true or false");
    };
  }

  private @Nullable Number findNumber(Object value) {
    return value instanceof Quoted || value instanceof CastText
        ? Cast.number(value.toString())
        : numbers.apply(value);
  }

  private Number number(Object value) {
    return needed(findNumber(value), value, "a number");
  }

  private Temporal time(Object value, boolean constant) {
    return constant ? times.constant(value) : needed(times.find(value), value, "a time");
  }

  /**
   * The sign of the order of two values.
   *
   * @param constant whether the second is the condition's own; the first is so only if both are
   * @param relation what is asked of them, since some values are unequal but have no order
   */
  int order(Object one, Object other, boolean constant, Relation relation) {
    if (one instanceof Long left && other instanceof Long right) {
      return Long.compare(left, right);
    }
    if (Values.isNested(one) || Values.isNested(other)) {
      throw new SqlCondition.Unfit(Values.isNested(one) ? one : other, "a single value");
    }
    if (SqlTimes.isTime(one) || SqlTimes.isTime(other)) {
      return orderTimes(time(one, one instanceof Quoted), other, constant);
    }
    if (one instanceof LocalTime || other instanceof LocalTime) {
      return timeOfDay(one).compareTo(timeOfDay(other));
    }
    if (one instanceof Number || other instanceof Number) {
      return SqlNumbers.order(number(one), number(other));
    }
    if (one instanceof Boolean || other instanceof Boolean) {
      return Boolean.compare(truth(one), truth(other));
    }
    if (one instanceof Untyped
        && other instanceof Untyped
        && numbers.apply(one) != null
        && numbers.apply(other) != null) {
      return SqlNumbers.order(number(one), number(other));
    }
    return isLoose(one) && (other instanceof Quoted || isLoose(other))
        ? orderLoose(one, other, relation)
        : orderTexts(one, other);
  }

  /** Whether a value is a text that may stand for something else. */
  private static boolean isLoose(Object value) {
    return value instanceof Untyped || value instanceof String;
  }

  /** Beside a date, a text in quotes is a date too. */
  private int orderTimes(Temporal one, Object other, boolean constant) {
    Temporal second = time(other, constant);
    boolean dates = one instanceof LocalDate && other instanceof Quoted;
    return times.order(one, dates ? times.as(SqlType.Family.DATE, second) : second);
  }

  /** The order of texts is not that of the times or numbers that they spell. */
  private int orderLoose(Object cell, Object other, Relation relation) {
    String text = other.toString();
    boolean ordering = relation != Relation.EQUAL && relation != Relation.UNEQUAL;
    if (!(other instanceof Quoted)) {
      boolean dated = SqlTimes.startsWithDate(cell.toString()) && SqlTimes.startsWithDate(text);
      Temporal first = dated ? times.find(cell) : null;
      Temporal second = first == null ? null : times.find(other);
      return first == null || second == null ? orderTexts(cell, other) : times.order(first, second);
    }
    if (SqlTimes.startsWithDate(text) && times.findConstant(other) != null) {
      Temporal time = times.find(cell);
      if (time != null) {
        return orderTimes(time, other, true);
      }
      if (ordering && !SqlTimes.startsWithDate(cell.toString()) && hasDigit(cell.toString())) {
        throw new SqlCondition.Unfit(cell, "a time");
      }
    }
    int order = orderTexts(cell, other);
    if (ordering && !SqlTimes.startsWithDate(cell.toString())) {
      refuseOtherOrder(cell, text, relation, order);
    }
    return order;
  }

  private static boolean hasDigit(String text) {
    return text.chars().anyMatch(Character::isDigit);
  }

  private void refuseOtherOrder(Object cell, String text, Relation relation, int asTexts) {
    Number number = cell instanceof Untyped ? Cast.number(text) : null;
    Number own = number == null ? null : Cast.number(cell);
    if (number != null
        && own != null
        && relation.holds(SqlNumbers.order(own, number)) != relation.holds(asTexts)) {
      throw badInput(
          "%s compares '%.60s' with '%.60s', which have one order as texts and another as numbers."
              + " Leave out the quotes for a number, write a whole date for a time, or put ::text"
              + " after the column.",
          flag, cell, text);
    }
    if (YEAR_OR_MONTH.matcher(text).matches()
        && !YEAR_OR_MONTH.matcher(cell.toString()).lookingAt()
        && Cast.number(cell) == null
        && times.find(cell) != null) {
      throw times.noTime(text);
    }
  }

  private static int orderTexts(Object one, Object other) {
    return ByteString.unsignedLexicographicalComparator().compare(bytes(one), bytes(other));
  }

  private static ByteString bytes(Object value) {
    return value instanceof ByteString bytes ? bytes : ByteString.copyFromUtf8(value.toString());
  }

  private static LocalTime timeOfDay(Object value) {
    return needed(SqlTimes.timeOfDay(value), value, "a time of day");
  }

  @Nullable Object calculate(Object one, char operator, Object other) {
    return SqlNumbers.calculate(number(one), operator, number(other));
  }

  /** A value as a cast to text gives it. */
  String text(Object value) {
    if (value instanceof Float || value instanceof Double) {
      return SqlNumbers.textOfFloat((Number) value);
    }
    return SqlTimes.isTime(value) ? times.text((Temporal) value) : Values.text(value);
  }

  /** A constant of the condition that is no time is unfit too, since the cast may be lenient. */
  Object cast(Object value, boolean constant, SqlType type) {
    if (Values.isNested(value)) {
      throw new SqlCondition.Unfit(value, "a single value");
    }
    Object cast =
        switch (type.family()) {
          case BOOLEAN -> truth(requireNonNullElse(findNumber(value), value));
          case SIGNED, UNSIGNED, DECIMAL -> SqlNumbers.round(number(value), isFloat(value), type);
          case FLOAT -> single(number(value));
          case DOUBLE -> number(value).doubleValue();
          case TEXT -> new CastText(text(value));
          case TIME ->
              SqlTimes.timeOfDay(value) != null ? timeOfDay(value) : as(type, value, constant);
          case DATE, TIMESTAMP, TIMESTAMPTZ -> as(type, value, constant);
        };
    return needed(cast, value, type.needed());
  }

  /** What a cast has made a text stays one, whatever it spells. */
  record CastText(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  /** DuckDB reads a fraction in CSV or JSON as a double. */
  private static boolean isFloat(Object value) {
    return value instanceof Float
        || value instanceof Double
        || ((value instanceof Untyped || value instanceof Numeral)
            && value.toString().chars().anyMatch(letter -> ".,eE".indexOf(letter) >= 0));
  }

  private static @Nullable Float single(Number number) {
    boolean overflows =
        Float.isInfinite(number.floatValue()) && Double.isFinite(number.doubleValue());
    return overflows ? null : number.floatValue();
  }

  private @Nullable Temporal as(SqlType type, Object value, boolean constant) {
    Temporal time =
        constant
            ? times.findConstant(value)
            : times.find(value instanceof CastText text ? text.text() : value);
    return time == null ? null : times.as(type.family(), time);
  }
}
