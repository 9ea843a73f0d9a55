package dev.tenon.api.aggregate;

import java.util.Locale;

/** One number that each group gets from a column. */
public record Measure(Kind kind, String column) {
  public enum Kind {
    SUM,
    MIN,
    MAX,
    MEAN
  }

  /** Its name in the result, such as {@code sum_price}. */
  public String name() {
    return kind.name().toLowerCase(Locale.ROOT) + "_" + column;
  }
}
