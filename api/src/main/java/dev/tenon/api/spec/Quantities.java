package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Span;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and spans of time as people type them. */
public final class Quantities {
  private static final Pattern SIZE = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?) ?([a-z]*)");
  private static final Map<String, Long> UNITS =
      Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40);

  private Quantities() {}

  public static long bytes(String text) {
    Matcher form = SIZE.matcher(text.toLowerCase(Locale.ROOT).replaceFirst("i?b$", ""));
    Long unit = form.matches() ? UNITS.get(form.group(2)) : null;
    double value = unit == null ? -1 : Double.parseDouble(form.group(1)) * unit;
    if (value < 0 || value > 1e15) {
      throw badInput("'%s' is not like 512m or 2g", text);
    }
    return Math.round(value);
  }

  public static long millis(String text) {
    return Span.of(text).usualMicros() / 1000;
  }
}
