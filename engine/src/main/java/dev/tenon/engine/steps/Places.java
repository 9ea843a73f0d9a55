package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where each field of a build stands, so that a refusal can point there.
 *
 * @param file null where the build came as JSON
 * @param lines by a field's path, such as {@code add/0/label/key}
 */
public record Places(@Nullable String file, Map<String, Integer> lines) {
  /** Some work that may refuse a field. */
  public interface Check<T> {
    T run() throws IOException;
  }

  /** A name as it is compared, however it was written. */
  public static String plain(String name) {
    return name.replaceAll("([a-z])([A-Z])", "$1-$2").replace('_', '-').toLowerCase(Locale.ROOT);
  }

  public TenonException refusal(String field, String message) {
    return badInput("%s", text(field, message));
  }

  /** The message, after the place of the field. */
  public String text(String field, String message) {
    String known = plain(field);
    while (!known.isEmpty() && !lines.containsKey(known)) {
      known = known.substring(0, Math.max(0, known.lastIndexOf('/')));
    }
    String place =
        file == null ? field : known.isEmpty() ? file : file + ", line " + lines.get(known);
    return (place.isEmpty() ? "" : place + ": ") + message;
  }

  /**
   * Gives bad input the place of this field, or of the option under it that the error names by its
   * flag.
   */
  public <T> T at(String field, Check<T> check) {
    try {
      return check.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (TenonException e) {
      if (e.code() != ErrorCode.BAD_INPUT) {
        throw e;
      }
      throw refusal(
          Stream.concat(
                  Stream.of(field).filter(path -> !path.isEmpty()),
                  e.fields().keySet().stream().limit(1).map(flag -> flag.replace("--", "")))
              .collect(Collectors.joining("/")),
          String.valueOf(e.getMessage()));
    }
  }
}
