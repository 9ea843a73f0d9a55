package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.InputSpec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The names of types, and the narrowest type that holds two others. */
public final class Types {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]*");

  /**
   * These are numbers by their form, but no program prints a number so: phone numbers such as
   * +4711, and codes such as 32E0134 or 3E10.
   */
  private static final Pattern CODE =
      Pattern.compile("\\+[0-9]+|[0-9]+E[0-9]+|[0-9]{2,}e[0-9]+|[0-9]e(0[0-9]+|[0-9]{4,})");

  private static final Pattern FRACTION =
      Pattern.compile(
          "NaN|nan|[-+]?(Infinity|[Ii]nf|((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]+)?)");
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d\\d?), ?(\\d\\d?)\\)");
  static final int MAX_DIGITS = 38;

  /** An object with more fields is taken to be a map in disguise. */
  private static final int MAX_FIELDS = 1000;

  private Types() {}

  /** The narrowest type that loses nothing of a cell's meaning: {@code 007} stays text. */
  public static Column.Type ofText(String cell) {
    String text = cell.strip();
    if (text.isEmpty()) {
      return Column.Type.NONE;
    }
    if (INTEGER.matcher(text).matches()) {
      return text.length() < 21 && new BigInteger(text).bitLength() < 64
          ? Column.Type.INT64
          : Column.Type.TEXT;
    }
    return FRACTION.matcher(text).matches() && !CODE.matcher(text).matches()
        ? Column.Type.DOUBLE
        : Column.Type.TEXT;
  }

  /** A type as {@code --type} takes it. */
  public static Column parse(String column, String name) {
    String word = name.strip().toLowerCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(word);
    if (decimal.matches()) {
      int digits = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(decimal.group(2));
      if (digits >= Math.max(1, scale) && digits <= MAX_DIGITS) {
        return new Column(column, Column.Type.DECIMAL, digits, scale);
      }
    }
    return switch (word) {
      case "text", "string" -> new Column(column, Column.Type.TEXT);
      case "int", "integer" -> new Column(column, Column.Type.INT64);
      case "bool" -> new Column(column, Column.Type.BOOLEAN);
      case "timestamp" -> new Column(column, Column.Type.TIMESTAMP_UTC, 0, 6);
      case "boolean",
          "int8",
          "int16",
          "int32",
          "int64",
          "uint8",
          "uint16",
          "uint32",
          "uint64",
          "float",
          "double",
          "date",
          "json" ->
          new Column(column, Column.Type.valueOf(word.toUpperCase(Locale.ROOT)));
      default ->
          throw badInput(
              "For --type of '%s', '%.40s' names no type; take text, int, int8 to uint64, float,"
                  + " double, decimal(P,S) up to 38 digits, boolean, date, timestamp or json.",
              column, name);
    };
  }

  /** The columns of {@code --type}, by name. */
  public static List<Column> declared(InputSpec spec) {
    return new TreeMap<>(spec.types())
        .entrySet().stream().map(type -> parse(type.getKey(), type.getValue())).toList();
  }

  /** An input's columns, with the types that {@code --type} gives them and their fields. */
  public static List<Column> declare(List<Column> columns, RowFormat format, InputSpec spec) {
    List<String> names = columns.stream().map(Column::name).toList();
    List<Column> typed = columns;
    for (Column column : declared(spec)) {
      typed = Column.retype(typed, column.named(format.spelling(names, column.name())));
    }
    return typed;
  }

  /** For people. */
  public static String name(Column column) {
    String word = column.type().name().toLowerCase(Locale.ROOT);
    String unit = column.scale() == 3 ? "ms" : column.scale() == 6 ? "us" : "ns";
    return switch (column.type()) {
      case NONE -> "null";
      case DECIMAL -> word + "(" + column.size() + "," + column.scale() + ")";
      case FIXED -> "binary(" + column.size() + ")";
      case TIME, TIMESTAMP -> word + "(" + unit + ")";
      case TIME_UTC, TIMESTAMP_UTC -> word.replace("_utc", "(" + unit + ", UTC)");
      case INT96 -> "timestamp(INT96)";
      case LIST, MAP ->
          column.fields().stream()
              .map(Types::name)
              .collect(Collectors.joining(", ", word + "<", ">"));
      case STRUCT ->
          column.fields().stream()
              .map(field -> field.name() + ": " + name(field))
              .collect(Collectors.joining(", ", word + "<", ">"));
      default -> word;
    };
  }

  /** The function settles two types, at any depth, that have no wider one. */
  public static Column union(Column one, Column other, BinaryOperator<Column> conflict) {
    if (one.equals(other)) {
      return one;
    }
    if (other.type() == Column.Type.NONE || other.type() == Column.Type.NULL) {
      return one.withRequired(false);
    }
    if (one.type() == Column.Type.NONE || one.type() == Column.Type.NULL) {
      return other.withRequired(false);
    }
    Column wider =
        one.type().isNested() && one.type() == other.type()
            ? nested(one, other, conflict)
            : plain(one, other);
    if (wider == null) {
      return conflict.apply(one, other);
    }
    return wider
        .withRequired(one.required() && other.required())
        .withArrow(
            wider.sameType(one) && one.arrow() != null
                ? one.arrow()
                : wider.sameType(other) ? other.arrow() : null);
  }

  /** By name, in the order of their first appearance. One that a list lacks can be null. */
  public static List<Column> union(
      List<Column> some, List<Column> others, BinaryOperator<Column> conflict) {
    Map<String, Column> rest = new LinkedHashMap<>();
    others.forEach(column -> rest.put(column.name(), column));
    List<Column> all = new ArrayList<>();
    for (Column column : some) {
      Column other = rest.remove(column.name());
      all.add(other == null ? column.withRequired(false) : union(column, other, conflict));
    }
    rest.values().forEach(column -> all.add(column.withRequired(false)));
    return all;
  }

  private static @Nullable Column nested(
      Column one, Column other, BinaryOperator<Column> conflict) {
    List<Column> fields = union(one.fields(), other.fields(), conflict);
    return fields.size() > MAX_FIELDS ? null : Column.nested(one.name(), one.type(), fields);
  }

  private static @Nullable Column plain(Column one, Column other) {
    Column.Type low = Collections.min(List.of(one.type(), other.type()));
    Column.Type high = Collections.max(List.of(one.type(), other.type()));
    String name = one.name();
    if (high == Column.Type.DECIMAL && (low.isInteger() || low == high)) {
      int scale = Math.max(one.scale(), other.scale());
      return new Column(name, high, Math.max(wholeDigits(one), wholeDigits(other)) + scale, scale);
    }
    if (low == high) {
      return one.size() == other.size()
          ? new Column(name, low, one.size(), Math.max(one.scale(), other.scale()))
          : new Column(name, Column.Type.BINARY);
    }
    if (low.isInteger() && high.isInteger()) {
      // Beside a signed integer, an unsigned one needs twice its bits.
      int bits =
          low.isSigned() == high.isSigned() ? high.bits() : Math.max(low.bits(), high.bits() * 2);
      return bits > Long.SIZE
          ? new Column(name, Column.Type.DECIMAL, 20, 0)
          : new Column(name, Column.Type.valueOf((low.isSigned() ? "INT" : "UINT") + bits));
    }
    if (high.isFloating() && (low.isFloating() || low.isInteger())) {
      return new Column(name, low.isFloating() ? high : Column.Type.DOUBLE);
    }
    if (low == Column.Type.TEXT && high == Column.Type.ENUM) {
      return new Column(name, low);
    }
    return (low == Column.Type.TEXT && high == Column.Type.BINARY)
            || (low == Column.Type.BINARY && high == Column.Type.FIXED)
        ? new Column(name, Column.Type.BINARY)
        : null;
  }

  private static int wholeDigits(Column column) {
    return column.type() == Column.Type.DECIMAL
        ? column.size() - column.scale()
        : BigInteger.ONE.shiftLeft(column.type().bits()).toString().length();
  }
}
