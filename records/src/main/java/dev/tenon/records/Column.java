package dev.tenon.records;

import dev.tenon.api.join.Format;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A CSV column or a feature, with the one type that holds all its values. */
public record Column(String name, Type type) {
  private static final Pattern INTEGER = Pattern.compile("-?(0|[1-9][0-9]*)");
  private static final Pattern DECIMAL =
      Pattern.compile(
          "NaN|[-+]?(Infinity|((0|[1-9][0-9]*)(\\.[0-9]*)?|\\.[0-9]+)([eE][-+]?[0-9]+)?)");

  /** From narrow to wide. */
  public enum Type {
    NONE,
    INT64,
    FLOAT,
    BYTES
  }

  /** The narrowest type that loses nothing of a text's meaning: {@code 007} stays bytes. */
  static Type typeOf(String cell) {
    String text = cell.strip();
    if (text.isEmpty()) {
      return Type.NONE;
    }
    if (INTEGER.matcher(text).matches()) {
      return text.length() < 21 && new BigInteger(text).bitLength() < 64 ? Type.INT64 : Type.BYTES;
    }
    return DECIMAL.matcher(text).matches() ? Type.FLOAT : Type.BYTES;
  }

  /** Whether two names are one column: CSV headers are written by people, features by programs. */
  public static boolean same(Format format, String one, String other) {
    return format == Format.CSV ? one.strip().equalsIgnoreCase(other.strip()) : one.equals(other);
  }

  /** The place of a name among others, or -1. An exact spelling goes first. */
  public static int find(Format format, List<String> names, String name) {
    int exact = names.indexOf(name);
    return exact >= 0
        ? exact
        : IntStream.range(0, names.size())
            .filter(at -> same(format, names.get(at), name))
            .findFirst()
            .orElse(-1);
  }
}
