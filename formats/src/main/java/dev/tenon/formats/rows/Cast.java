package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.storage.bytes.Slice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives values the type of a column. It rounds to a float or a double, and changes nothing else.
 * One thread uses one instance.
 */
public final class Cast {
  /** Parquet's type for a time of day can hold these, and {@code LocalTime} cannot. */
  private static final Pattern BEYOND_A_DAY =
      Pattern.compile("(-\\d+|2[4-9]|[3-9]\\d|\\d{3,}):\\d\\d:\\d\\d(\\.\\d+)?");

  private final Times times;
  private final ZoneId zone;
  private final DecimalMark mark;

  /**
   * A value that its column's type cannot hold. The message is a phrase to follow a row's place.
   */
  public static final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Misfit(Column column, Object value) {
      super(
          String.format(
              "has '%.60s' in '%s', which is no %s",
              Values.text(value), column.name(), Types.name(column)),
          null,
          false,
          false);
    }
  }

  /** Times and numbers in text are read as these options say. */
  public Cast(InputSpec spec) {
    String name = requireNonNullElse(spec.zone(), "UTC");
    zone = ZoneId.of(name);
    mark = new DecimalMark(spec.decimal(), false);
    times = new Times(spec);
  }

  public @Nullable Object to(Column column, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    try {
      Object cast = convert(column, value);
      if (cast != null) {
        return cast;
      }
    } catch (ArithmeticException | DateTimeException e) {
      throw new Misfit(column, value);
    }
    throw new Misfit(column, value);
  }

  /**
   * Returns a row that has these texts by name, and a null for each that is missing or does not
   * fit.
   */
  public List<@Nullable Object> row(List<Column> columns, Map<String, Slice> texts) {
    List<@Nullable Object> row = new ArrayList<>();
    for (Column column : columns) {
      Slice text = texts.getOrDefault(column.name(), new Slice());
      ByteString bytes = ByteString.copyFrom(text.array, text.offset, text.length);
      try {
        row.add(
            bytes.isEmpty()
                ? null
                : to(column, bytes.isValidUtf8() ? new Untyped(text.toString()) : bytes));
      } catch (Misfit e) {
        row.add(null);
      }
    }
    return row;
  }

  private @Nullable Object convert(Column column, Object value) {
    return switch (column.type()) {
      case NONE -> value instanceof Untyped cell ? cell.withSpaces() : value;
      case NULL -> null;
      case BOOLEAN -> truth(value);
      case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
          integer(column.type(), value);
      case DECIMAL -> decimal(column, value);
      case HALF, FLOAT ->
          value instanceof Float
              ? value
              : mark.number(value) instanceof Numeral numeral
                  ? Float.valueOf(numeral.floatValue())
                  : value instanceof Number other ? Float.valueOf(other.floatValue()) : null;
      case DOUBLE -> mark.number(value);
      case TEXT, ENUM, UUID ->
          value instanceof Untyped cell
              ? cell.withSpaces()
              : value instanceof ByteString ? value : Values.text(value);
      case JSON -> json(value);
      case BINARY, FIXED, INTERVAL ->
          value instanceof ByteString ? value : ByteString.copyFromUtf8(Values.text(value));
      case DATE, TIMESTAMP, TIMESTAMP_UTC, INT96 -> time(column.type(), value);
      case TIME, TIME_UTC ->
          value instanceof LocalTime
                  || (value instanceof String text && BEYOND_A_DAY.matcher(text).matches())
              ? value
              : LocalTime.parse(Values.text(value));

      case LIST -> all(column, 0, value instanceof List<?> list ? list : List.of(value));
      case MAP ->
          value instanceof Values.Entries map
              ? new Values.Entries(all(column, 0, map.keys()), all(column, 1, map.values()))
              : null;
      case STRUCT -> value instanceof Map<?, ?> struct ? struct(column, struct) : null;
    };
  }

  /** Null for what is neither true nor false. */
  public static @Nullable Boolean truth(Object value) {
    if (value instanceof Boolean truth) {
      return truth;
    }
    return switch (Values.text(value).strip().toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> Boolean.TRUE;
      case "false", "f", "0" -> Boolean.FALSE;
      default -> null;
    };
  }

  /** Null for what is no number. */
  public static @Nullable Number number(Object value) {
    if (value instanceof Number number) {
      return number;
    }
    if (value instanceof Boolean truth) {
      return truth ? 1L : 0L;
    }
    return value instanceof String || value instanceof Untyped
        ? Numeral.of(value.toString())
        : null;
  }

  private @Nullable BigDecimal exact(Object value) {
    Number number = mark.number(value);
    return number == null ? null : Numeral.exact(number);
  }

  private @Nullable Object integer(Column.Type type, Object value) {
    Object plain = value instanceof Untyped cell ? cell.plainInteger() : value;
    if (plain instanceof Long && type == Column.Type.INT64) {
      return plain;
    }
    BigDecimal exact = exact(value);
    if (exact == null) {
      return null;
    }
    BigInteger whole = exact.toBigIntegerExact();
    boolean fits =
        type.isSigned()
            ? whole.bitLength() < type.bits()
            : whole.signum() >= 0 && whole.bitLength() <= type.bits();
    return !fits
        ? null
        : whole.bitLength() < Long.SIZE ? (Object) whole.longValue() : new BigDecimal(whole);
  }

  private @Nullable BigDecimal decimal(Column column, Object value) {
    BigDecimal exact = exact(value);
    BigDecimal scaled =
        exact == null ? null : exact.setScale(column.scale(), RoundingMode.UNNECESSARY);
    return scaled == null || scaled.precision() > column.size() ? null : scaled;
  }

  private static @Nullable Object json(Object value) {
    try {
      return value instanceof ByteString
          ? value
          : new Values.JsonText(
              value instanceof Untyped cell
                  ? Json.parse(cell.text(), JsonNode.class).toString()
                  : Values.json(value));
    } catch (TenonException e) {
      return null;
    }
  }

  private @Nullable Object time(Column.Type type, Object value) {
    int infinite = Infinities.spelledSign(value);
    if (infinite != 0) {
      return Infinities.of(type, infinite);
    }
    return switch (type) {
      case DATE -> date(value);
      case TIMESTAMP -> value instanceof LocalDateTime ? value : local(value);
      default -> value instanceof Instant ? value : instant(value);
    };
  }

  private @Nullable Instant instant(Object value) {
    if (!times.read(value) || times.nanos != 0) {
      return null;
    }
    if (times.shift != 0) {
      throw badInput(
          "The time %.60s is %s or %s, because of a clock change, and a timestamp can hold only"
              + " one. Add --clock-change earlier or later.",
          Values.text(value), Times.text(times.micros), Times.text(times.micros + times.shift));
    }
    return Times.instant(times.micros);
  }

  private @Nullable LocalDateTime local(Object value) {
    Instant instant = instant(value);
    return instant == null ? null : LocalDateTime.ofInstant(instant, zone);
  }

  private @Nullable Object date(Object value) {
    if (value instanceof LocalDate) {
      return value;
    }
    LocalDateTime time = local(value);
    return time == null || !time.equals(time.toLocalDate().atStartOfDay(zone).toLocalDateTime())
        ? null
        : time.toLocalDate();
  }

  private List<@Nullable Object> all(Column column, int field, List<?> values) {
    Column element = column.fields().get(field).named(column.name());
    return values.stream().<@Nullable Object>map(value -> to(element, value)).toList();
  }

  private Map<String, @Nullable Object> struct(Column column, Map<?, ?> given) {
    Map<String, @Nullable Object> struct = new LinkedHashMap<>();
    column.fields().forEach(field -> struct.put(field.name(), to(field, given.get(field.name()))));
    return struct;
  }
}
