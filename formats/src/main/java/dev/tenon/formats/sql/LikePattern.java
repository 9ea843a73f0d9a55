package dev.tenon.formats.sql;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The pattern of a {@code like}. A regular expression could take exponential time over its percent
 * signs.
 */
final class LikePattern {
  private static final int ANY_RUN = -1;
  private static final int ANY_ONE = -2;

  private final int[] pattern;
  private final boolean ignoresCase;

  /** The escape is a character, or -1. */
  LikePattern(String text, int escape, boolean ignoresCase) {
    this.ignoresCase = ignoresCase;
    int[] typed = text.codePoints().toArray();
    IntStream.Builder parts = IntStream.builder();
    for (int at = 0; at < typed.length; at++) {
      boolean escaped = typed[at] == escape && at + 1 < typed.length;
      at += escaped ? 1 : 0;
      parts.add(
          !escaped && typed[at] == '%'
              ? ANY_RUN
              : !escaped && typed[at] == '_' ? ANY_ONE : folded(typed[at]));
    }
    pattern = parts.build().toArray();
  }

  private int folded(int character) {
    return ignoresCase ? Character.toLowerCase(character) : character;
  }

  boolean matches(String value) {
    int[] text = value.codePoints().map(this::folded).toArray();
    int next = 0;
    // After a mismatch, the last run takes one more character.
    int afterRun = -1;
    int runEnd = 0;
    for (int at = 0; at < text.length; ) {
      if (next < pattern.length && pattern[next] == ANY_RUN) {
        afterRun = ++next;
        runEnd = at;
      } else if (next < pattern.length && (pattern[next] == ANY_ONE || pattern[next] == text[at])) {
        next++;
        at++;
      } else if (afterRun >= 0) {
        next = afterRun;
        at = ++runEnd;
      } else {
        return false;
      }
    }
    return Arrays.stream(pattern, next, pattern.length).allMatch(part -> part == ANY_RUN);
  }
}
