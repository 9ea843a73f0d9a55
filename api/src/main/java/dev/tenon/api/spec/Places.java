package dev.tenon.api.spec;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where each field of a YAML file stands, so that a refusal can point there.
 *
 * @param file null where the fields came as JSON
 * @param lines by a field's path, such as {@code add/0/label/key}
 */
public record Places(@Nullable String file, Map<String, Integer> lines) {
  public static final Places NONE = new Places(null, Map.of());

  /** The line of a field that a flag has given, and not the file. */
  public static final int ELSEWHERE = 0;

  public Places {
    lines = requireNonNullElse(lines, Map.of());
  }

  /** Some work that may refuse a field. */
  public interface Check<T> {
    T run() throws IOException;
  }

  /** The places inside one field, by their paths from there. */
  public Places under(String field) {
    return new Places(
        file,
        lines.entrySet().stream()
            .filter(line -> line.getKey().startsWith(field + "/"))
            .collect(
                Collectors.toMap(
                    line -> line.getKey().substring(field.length() + 1), Map.Entry::getValue)));
  }

  /** The same refusal, with each mistake after its place. */
  public TenonException locate(TenonException refusal) {
    Map<String, String> placed = new LinkedHashMap<>();
    refusal.fields().forEach((field, why) -> placed.put(field, text(field, why)));
    return placed.isEmpty() ? refusal : new TenonException(placed);
  }

  public TenonException refusal(String field, String message) {
    return badInput("%s", text(field, message));
  }

  /** The message, after the place of the field. */
  public String text(String field, String message) {
    String known = Names.plain(field);
    while (!known.isEmpty() && !lines.containsKey(known)) {
      known = known.substring(0, Math.max(0, known.lastIndexOf('/')));
    }
    if (lines.getOrDefault(known, 1) == ELSEWHERE) {
      return message;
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
