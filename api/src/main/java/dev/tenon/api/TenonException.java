package dev.tenon.api;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An error with a stable code, and a sentence for the user. */
public final class TenonException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final LinkedHashMap<String, String> fields = new LinkedHashMap<>();

  /** Bad input, with what is wrong with each field. */
  public TenonException(Map<String, String> wrong) {
    this(ErrorCode.BAD_INPUT, wrong.values().stream().distinct().collect(Collectors.joining(" ")));
    fields.putAll(wrong);
  }

  /** What is wrong with each field of a request, where that is known. */
  public Map<String, String> fields() {
    return Collections.unmodifiableMap(fields);
  }

  public TenonException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public TenonException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  @FormatMethod
  public static TenonException badInput(String format, @Nullable Object... values) {
    return new TenonException(ErrorCode.BAD_INPUT, String.format(Locale.ROOT, format, values));
  }

  /** The same error, as one of a request's field. */
  public TenonException in(String field) {
    return new TenonException(Map.of(field, String.valueOf(getMessage())));
  }

  /** The same error in other words. */
  public TenonException reworded(UnaryOperator<String> change) {
    TenonException other =
        new TenonException(code, change.apply(String.valueOf(getMessage())), getCause());
    fields.forEach((field, why) -> other.fields.put(field, change.apply(why)));
    return other;
  }

  public ErrorCode code() {
    return code;
  }
}
