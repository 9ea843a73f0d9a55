package dev.tenon.formats.rows;

import org.jspecify.annotations.Nullable;

/**
 * What is known of a column's values in some rows, without reading them.
 *
 * @param least with {@code greatest}, one of the {@link Values}; null where there is no bound
 */
public record Bounds(
    @Nullable Object least, @Nullable Object greatest, boolean mayBeNull, boolean mayHaveValue) {
  public static final Bounds UNKNOWN = new Bounds(null, null, true, true);

  /** Of rows that all have this value. */
  public static Bounds of(@Nullable Object value) {
    return new Bounds(value, value, value == null, value != null);
  }

  public boolean isConstant() {
    return !mayHaveValue || (!mayBeNull && least != null && least.equals(greatest));
  }
}
