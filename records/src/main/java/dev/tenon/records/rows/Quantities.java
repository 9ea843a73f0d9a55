package dev.tenon.records.rows;

import static dev.tenon.api.TenonException.badInput;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and spans of time as people type them. */
public final class Quantities {
  private Quantities() {}

  public static long bytes(String text) {
    return parse(
        text.replaceFirst("(?i)i?b$", ""),
        Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40),
        "512m or 2g");
  }

  public static long millis(String text) {
    return text.equals("0")
        ? 0
        : parse(
            text,
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L),
            "90s, 15m, 1h or 7d");
  }

  private static long parse(String text, Map<String, Long> units, String example) {
    Matcher form =
        Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?) ?([a-z]*)")
            .matcher(text.toLowerCase(Locale.ROOT));
    Long unit = form.matches() ? units.get(form.group(2)) : null;
    double value = unit == null ? -1 : Double.parseDouble(form.group(1)) * unit;
    if (value < 0 || value > 1e15) {
      throw badInput("'%s' is not like %s", text, example);
    }
    return Math.round(value);
  }
}
