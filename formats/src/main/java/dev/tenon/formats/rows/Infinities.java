package dev.tenon.formats.rows;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;

/**
 * The dates and timestamps that DuckDB and PostgreSQL call infinity. Among the {@link Values} they
 * are the greatest and the least of their class, so they sort where they belong.
 */
public final class Infinities {
  private Infinities() {}

  /** The sign is 1 or -1, and the type is a date's or a timestamp's. */
  public static Temporal of(Column.Type type, int sign) {
    return switch (type) {
      case DATE -> sign > 0 ? LocalDate.MAX : LocalDate.MIN;
      case TIMESTAMP -> sign > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
      default -> sign > 0 ? Instant.MAX : Instant.MIN;
    };
  }

  /** 1 for infinity, -1 for -infinity, and 0 for any other value. */
  public static int sign(Object value) {
    if (value.equals(LocalDate.MAX)
        || value.equals(LocalDateTime.MAX)
        || value.equals(Instant.MAX)) {
      return 1;
    }
    return value.equals(LocalDate.MIN)
            || value.equals(LocalDateTime.MIN)
            || value.equals(Instant.MIN)
        ? -1
        : 0;
  }

  /** As {@link #sign}, for their texts too. */
  static int spelledSign(Object value) {
    String text =
        value instanceof String || value instanceof Untyped ? value.toString().strip() : "";
    return text.equalsIgnoreCase("infinity")
        ? 1
        : text.equalsIgnoreCase("-infinity") ? -1 : sign(value);
  }
}
