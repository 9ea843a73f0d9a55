package dev.tenon.formats.sql;

import static dev.tenon.api.TenonException.badInput;

import java.util.Locale;

/**
 * What a cast gives, under DuckDB's names.
 *
 * @param size an integer's bits, or a decimal's digits
 * @param scale a decimal's digits after the point
 */
record SqlType(Family family, int size, int scale) {
  private static final int MAX_DIGITS = 38;

  enum Family {
    BOOLEAN,
    SIGNED,
    UNSIGNED,
    DECIMAL,
    FLOAT,
    DOUBLE,
    TEXT,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMPTZ
  }

  private SqlType(Family family, int size) {
    this(family, size, 0);
  }

  /** Takes a type's name from the tokens. The flag is for messages. */
  static SqlType read(SqlTokens tokens, String flag) {
    String name = tokens.need(SqlTokens.Kind.WORD).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "boolean", "bool" -> new SqlType(Family.BOOLEAN, 0);
      case "tinyint", "int1" -> new SqlType(Family.SIGNED, 8);
      case "smallint", "int2", "int16" -> new SqlType(Family.SIGNED, 16);
      case "integer", "int", "int4", "int32" -> new SqlType(Family.SIGNED, 32);
      case "bigint", "long", "int8", "int64" -> new SqlType(Family.SIGNED, 64);
      case "hugeint" -> new SqlType(Family.SIGNED, 128);
      case "utinyint", "uint8" -> new SqlType(Family.UNSIGNED, 8);
      case "usmallint", "uint16" -> new SqlType(Family.UNSIGNED, 16);
      case "uinteger", "uint32" -> new SqlType(Family.UNSIGNED, 32);
      case "ubigint", "uint64" -> new SqlType(Family.UNSIGNED, 64);
      case "decimal", "numeric" -> decimal(tokens, flag);
      case "float", "real", "float4" -> new SqlType(Family.FLOAT, 0);
      case "double", "float8" -> {
        tokens.take("precision");
        yield new SqlType(Family.DOUBLE, 0);
      }
      case "varchar", "text", "string", "char" -> {
        // DuckDB ignores a length too.
        if (tokens.take("(")) {
          tokens.need(SqlTokens.Kind.NUMBER);
          tokens.need(")");
        }
        yield new SqlType(Family.TEXT, 0);
      }
      case "date" -> new SqlType(Family.DATE, 0);
      case "time" -> new SqlType(Family.TIME, 0);
      case "timestamptz" -> new SqlType(Family.TIMESTAMPTZ, 0);
      case "timestamp", "datetime" -> {
        boolean zoned =
            !tokens.take("without", "time", "zone") && tokens.take("with", "time", "zone");
        yield new SqlType(zoned ? Family.TIMESTAMPTZ : Family.TIMESTAMP, 0);
      }
      default ->
          throw badInput(
              "%s knows no type '%.40s'; it has boolean, tinyint to hugeint, decimal(P,S), float,"
                  + " double, text, date, time, timestamp and timestamptz.",
              flag, name);
    };
  }

  private static SqlType decimal(SqlTokens tokens, String flag) {
    if (!tokens.take("(")) {
      return new SqlType(Family.DECIMAL, 18, 3);
    }
    double digits = Double.parseDouble(tokens.need(SqlTokens.Kind.NUMBER));
    double scale = tokens.take(",") ? Double.parseDouble(tokens.need(SqlTokens.Kind.NUMBER)) : 0;
    tokens.need(")");
    if (digits < Math.max(1, scale) || digits > MAX_DIGITS || digits % 1 + scale % 1 != 0) {
      throw badInput(
          "%s takes decimal(P,S) with up to 38 digits, of which S are fractional.", flag);
    }
    return new SqlType(Family.DECIMAL, (int) digits, (int) scale);
  }

  /** What a value must be for this cast, as a phrase. */
  String needed() {
    return switch (family) {
      case BOOLEAN -> "true or false";
      case SIGNED -> "an integer of " + size + " bits";
      case UNSIGNED -> "an unsigned integer of " + size + " bits";
      case DECIMAL -> "a decimal(" + size + "," + scale + ")";
      case FLOAT -> "a float";
      case DOUBLE -> "a number";
      case TEXT -> "a single value";
      case TIME -> "a time of day";
      case DATE, TIMESTAMP, TIMESTAMPTZ -> "a time";
    };
  }
}
