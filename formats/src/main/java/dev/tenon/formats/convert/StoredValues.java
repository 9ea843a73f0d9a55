package dev.tenon.formats.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Infinities;
import dev.tenon.formats.rows.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.UUID;

/**
 * Between single {@link Values} and the numbers or bytes that Parquet and vectors store for them.
 */
public final class StoredValues {
  /** A decimal of up to so many digits is a number, and a longer one is bytes. */
  private static final int LONG_DIGITS = 18;

  private static final long NANOS = 1_000_000_000;
  private static final long JULIAN_EPOCH_DAY = 2_440_588;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private StoredValues() {}

  public static boolean isBytes(Column column) {
    return switch (column.type()) {
      case NONE, TEXT, JSON, ENUM, BINARY, FIXED, UUID, INTERVAL, HALF, INT96 -> true;
      case DECIMAL -> column.size() > LONG_DIGITS;
      default -> false;
    };
  }

  /** How many of a time's units make a second. */
  public static long perSecond(Column column) {
    return column.scale() == 3 ? 1000 : column.scale() == 6 ? 1_000_000 : NANOS;
  }

  public static int nanosOf(long time, long perSecond) {
    return (int) (Math.floorMod(time, perSecond) * (NANOS / perSecond));
  }

  /** DuckDB stores infinity as the greatest number, and -infinity as its negative. */
  public static boolean isInfinite(Column column, long number) {
    return switch (column.type()) {
      case DATE, TIMESTAMP, TIMESTAMP_UTC -> Math.abs(number) == infinity(column);
      default -> false;
    };
  }

  private static long infinity(Column column) {
    return column.type() == Column.Type.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE;
  }

  /** DuckDB has a time of 24:00:00, and some programs store any duration as a time of day. */
  private static Object ofTime(long number, long unit) {
    Duration time = Duration.ofSeconds(Math.floorDiv(number, unit), nanosOf(number, unit));
    Duration size = time.abs();
    LocalTime rest = LocalTime.MIDNIGHT.plus(size);
    return !time.isNegative() && time.toDays() == 0
        ? rest
        : String.format(
            Locale.ROOT,
            "%s%02d%s",
            time.isNegative() ? "-" : "",
            size.toHours(),
            Values.text(rest).substring(2));
  }

  private static long nanosOfTime(Object value) {
    if (value instanceof LocalTime time) {
      return time.toNanoOfDay();
    }
    return Duration.parse(value.toString().replaceFirst("(-?)(.+):(.+):(.+)", "$1PT$2H$3M$4S"))
        .toNanos();
  }

  public static Object ofNumber(Column column, long number) {
    long unit = perSecond(column);
    if (isInfinite(column, number)) {
      return Infinities.of(column.type(), Long.signum(number));
    }
    return switch (column.type()) {
      case BOOLEAN -> number != 0;
      case UINT64 -> number >= 0 ? (Object) number : new BigDecimal(Long.toUnsignedString(number));
      case DECIMAL -> BigDecimal.valueOf(number, column.scale());
      case FLOAT -> Float.intBitsToFloat((int) number);
      case DOUBLE -> Double.longBitsToDouble(number);
      case DATE -> LocalDate.ofEpochDay(number);
      case TIME, TIME_UTC -> ofTime(number, unit);
      case TIMESTAMP ->
          LocalDateTime.ofEpochSecond(
              Math.floorDiv(number, unit), nanosOf(number, unit), ZoneOffset.UTC);
      case TIMESTAMP_UTC ->
          Instant.ofEpochSecond(Math.floorDiv(number, unit), nanosOf(number, unit));
      default -> number;
    };
  }

  public static Object ofBytes(Column column, ByteString bytes) {
    ByteBuffer buffer = bytes.asReadOnlyByteBuffer();
    return switch (column.type()) {
      case DECIMAL ->
          new BigDecimal(
              bytes.isEmpty() ? BigInteger.ZERO : new BigInteger(bytes.toByteArray()),
              column.scale());
      case UUID -> new UUID(buffer.getLong(), buffer.getLong()).toString();
      case HALF -> halfToFloat(buffer.order(ByteOrder.LITTLE_ENDIAN).getShort());
      case INT96 -> ofInt96(buffer.order(ByteOrder.LITTLE_ENDIAN).getLong(), buffer.getInt());
      case NONE, TEXT, ENUM -> bytes.isValidUtf8() ? bytes.toStringUtf8() : bytes;
      case JSON -> ofJson(bytes);
      default -> bytes;
    };
  }

  private static Object ofJson(ByteString bytes) {
    try {
      return new Values.JsonText(Json.parse(bytes.toStringUtf8(), JsonNode.class).toString());
    } catch (TenonException e) {
      return bytes;
    }
  }

  private static float halfToFloat(short bits) {
    int exponent = bits >> 10 & 0x1f;
    int fraction = bits & 0x3ff;
    float size =
        exponent == 0x1f
            ? (fraction == 0 ? Float.POSITIVE_INFINITY : Float.NaN)
            : Math.scalb(
                (float) (exponent == 0 ? fraction : fraction | 0x400), Math.max(exponent, 1) - 25);
    return bits < 0 ? -size : size;
  }

  /**
   * Spark lets its microseconds overflow on the way to a Julian day, so they must overflow on the
   * way back.
   */
  private static Instant ofInt96(long nanosOfDay, int julianDay) {
    long micros = (julianDay - JULIAN_EPOCH_DAY) * MICROS_PER_DAY + nanosOfDay / 1000;
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, 1_000_000), nanosOf(micros, 1_000_000) + nanosOfDay % 1000);
  }

  /**
   * Returns a {@code Long} or an array of bytes, for a value that has been {@link Cast} to the
   * column.
   */
  static Object stored(Column column, Object value) {
    try {
      return isBytes(column) ? toBytes(column, value) : (Object) toNumber(column, value);
    } catch (ArithmeticException | IllegalArgumentException e) {
      throw new Cast.Misfit(column, value);
    }
  }

  private static long toNumber(Column column, Object value) {
    if (value instanceof Temporal && Infinities.sign(value) != 0) {
      return Infinities.sign(value) * infinity(column);
    }
    return switch (column.type()) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case DECIMAL -> ((BigDecimal) value).unscaledValue().longValueExact();
      case FLOAT -> Float.floatToRawIntBits(((Number) value).floatValue());
      case DOUBLE -> Double.doubleToRawLongBits(((Number) value).doubleValue());
      case DATE -> Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIME, TIME_UTC -> nanosOfTime(value) / (NANOS / perSecond(column));
      case TIMESTAMP, TIMESTAMP_UTC -> {
        Instant instant =
            value instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : (Instant) value;
        yield BigDecimal.valueOf(instant.getEpochSecond())
            .add(BigDecimal.valueOf(instant.getNano(), 9))
            .movePointRight(column.scale())
            .longValueExact();
      }
      default -> ((Number) value).longValue();
    };
  }

  private static byte[] toBytes(Column column, Object value) {
    return switch (column.type()) {
      case DECIMAL -> ((BigDecimal) value).unscaledValue().toByteArray();
      case UUID -> {
        UUID id = UUID.fromString(value.toString());
        yield ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits())
            .array();
      }
      case HALF ->
          ByteBuffer.allocate(2)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putShort(floatToHalf(((Number) value).floatValue()))
              .array();
      case INT96 -> {
        LocalDateTime time = LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC);
        yield ByteBuffer.allocate(12)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(time.toLocalTime().toNanoOfDay())
            .putInt(Math.toIntExact(time.toLocalDate().toEpochDay() + JULIAN_EPOCH_DAY))
            .array();
      }
      default -> {
        byte[] bytes =
            value instanceof ByteString given
                ? given.toByteArray()
                : Values.text(value).getBytes(UTF_8);
        if (column.type() == Column.Type.FIXED && bytes.length != column.size()) {
          throw new Cast.Misfit(column, value);
        }
        yield bytes;
      }
    };
  }

  /** Only for a float that was read from such a half. */
  private static short floatToHalf(float value) {
    float size = Math.abs(value);
    int exponent = Math.max(Math.getExponent(size), -14);
    int bits =
        Float.isNaN(size)
            ? 0x7e00
            : Float.isInfinite(size)
                ? 0x7c00
                : ((exponent + 14) << 10) + (int) Math.scalb(size, 10 - exponent);
    return (short) (Float.floatToRawIntBits(value) < 0 ? bits | 0x8000 : bits);
  }
}
