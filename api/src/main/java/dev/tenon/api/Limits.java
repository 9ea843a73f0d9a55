package dev.tenon.api;

import static dev.tenon.api.TenonException.badInput;

import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The sizes that the tracker accepts, in characters of JSON, and the form of its names. */
public final class Limits {
  public static final int SPEC_CHARS = 64 * 1024;

  /** A task's payload, checkpoint or result. */
  public static final int TASK_CHARS = 8 * 1024;

  /** A reference's value. Jobs that can choose keep their results within it too. */
  public static final int VALUE_CHARS = 256 * 1024;

  /** A job's result. A build's lists every column, of which there can be 20,000. */
  public static final int RESULT_CHARS = 8 * 1024 * 1024;

  public static final int STAGE_TASKS = 1_000_000;
  public static final int OPEN_JOBS = 1000;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}");

  private Limits() {}

  /** Returns the name, or refuses it. */
  public static String name(String what, @Nullable String name) {
    if (name == null || !NAME.matcher(name).matches()) {
      throw badInput("'%.140s' is no %s: use 1 to 128 letters, digits and _ . : -", name, what);
    }
    return name;
  }

  public static boolean isPath(@Nullable String path) {
    return path != null && !path.isEmpty() && path.indexOf(0) < 0;
  }

  public static boolean isAbsolute(String path) {
    return path.startsWith("s3:/") || Path.of(path).isAbsolute();
  }

  /** Returns the value, or refuses it. */
  public static Json size(String what, Json value, int limit) {
    if (value.toString().length() > limit) {
      throw badInput(
          "%s has %,d characters of JSON, and the limit is %,d.",
          what, value.toString().length(), limit);
    }
    return value;
  }
}
