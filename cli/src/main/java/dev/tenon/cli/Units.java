package dev.tenon.cli;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Sizes and durations as people type them. */
final class Units {
  private Units() {}

  private static long parse(String text, Map<String, Long> units, String example) {
    Matcher form =
        Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?) ?([a-z]*)")
            .matcher(text.toLowerCase(Locale.ROOT));
    Long unit = form.matches() ? units.get(form.group(2)) : null;
    double value = unit == null ? -1 : Double.parseDouble(form.group(1)) * unit;
    if (value < 0 || value > 1e15) {
      throw new CommandLine.TypeConversionException("'" + text + "' is not like " + example);
    }
    return Math.round(value);
  }

  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return parse(
          text.replaceFirst("(?i)i?b$", ""),
          Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40),
          "512m or 2g");
    }
  }

  /** In milliseconds. */
  static final class Span implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return text.equals("0")
          ? 0
          : parse(
              text,
              Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L),
              "90s, 15m, 1h or 7d");
    }
  }
}
