package dev.tenon.records.rows;

import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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
    BYTES;

    /** A text that fits this type as one of the {@link Values}. */
    public @Nullable Object parse(String text) {
      String cell = this == INT64 || this == FLOAT ? text.strip() : text;
      return cell.isEmpty()
          ? null
          : switch (this) {
            case INT64 -> Long.valueOf(cell);
            case FLOAT -> Float.valueOf(cell);
            case BYTES, NONE -> cell;
          };
    }
  }

  /** The narrowest type that loses nothing of a text's meaning: {@code 007} stays bytes. */
  public static Type typeOf(String cell) {
    String text = cell.strip();
    if (text.isEmpty()) {
      return Type.NONE;
    }
    if (INTEGER.matcher(text).matches()) {
      return text.length() < 21 && new BigInteger(text).bitLength() < 64 ? Type.INT64 : Type.BYTES;
    }
    return DECIMAL.matcher(text).matches() ? Type.FLOAT : Type.BYTES;
  }
}
