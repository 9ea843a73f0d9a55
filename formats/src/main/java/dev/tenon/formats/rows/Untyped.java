package dev.tenon.formats.rows;

import org.jspecify.annotations.Nullable;

/**
 * A CSV cell or a folder's value, which is a number or a text as its use demands.
 *
 * @param text without the spaces around an unquoted cell
 */
public record Untyped(String text, String withSpaces) {
  public Untyped(String text) {
    this(text, text);
  }

  @Override
  public String toString() {
    return text;
  }

  /**
   * Returns its value if it is just the digits of an integer that a double holds, and else null.
   */
  public @Nullable Long plainInteger() {
    int first = text.startsWith("-") ? 1 : 0;
    int digits = text.length() - first;
    if (digits < 1 || digits > 15 || (text.charAt(first) == '0' && text.length() > 1)) {
      return null;
    }
    for (int at = first; at < text.length(); at++) {
      if (text.charAt(at) < '0' || text.charAt(at) > '9') {
        return null;
      }
    }
    return Long.parseLong(text);
  }
}
