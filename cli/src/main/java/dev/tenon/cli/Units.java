package dev.tenon.cli;

import dev.tenon.api.TenonException;
import dev.tenon.api.spec.Quantities;
import java.util.function.ToLongFunction;
import picocli.CommandLine;

/** Sizes and durations as people type them. */
final class Units {
  private Units() {}

  private static long convert(String text, ToLongFunction<String> parse) {
    try {
      return parse.applyAsLong(text);
    } catch (TenonException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Units.convert(text, Quantities::bytes);
    }
  }

  /** In milliseconds. */
  static final class Span implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Units.convert(text, Quantities::millis);
    }
  }
}
