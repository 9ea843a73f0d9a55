package dev.tenon.records.rows;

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
}
