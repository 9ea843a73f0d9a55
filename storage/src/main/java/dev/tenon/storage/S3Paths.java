package dev.tenon.storage;

import static dev.tenon.api.TenonException.badInput;

import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Between a {@link Path} and a bucket with its key. A key may have parts that a path cannot hold:
 * an empty one, {@code .} and {@code ..}. A path has an escape in front of those, so {@code
 * logs//a.csv} is {@code logs/∅/a.csv}.
 */
public final class S3Paths {
  public static final String ESCAPE = "∅";

  /** Parts that look escaped get one more escape, so that no two keys share a path. */
  private static final Pattern NEEDS_ESCAPE = Pattern.compile(ESCAPE + "*\\.{0,2}");

  private S3Paths() {}

  /** A URL's path, with each of its slashes kept but for those at the end. */
  public static Path ofUrl(String url) {
    return Path.of(
        "s3:",
        Stream.of(url.replaceFirst("^s3:/*", "").replaceFirst("/+$", "").split("/", -1))
            .map(part -> part.isEmpty() ? ESCAPE : part)
            .toArray(String[]::new));
  }

  /** The name in a path for one part of a key. */
  static String name(String part) {
    return NEEDS_ESCAPE.matcher(part).matches() ? ESCAPE + part : part;
  }

  static String bucket(Path path) {
    if (path.getNameCount() < 2) {
      throw badInput("An S3 path needs a bucket, as in s3://bucket/folder.");
    }
    return path.getName(1).toString();
  }

  static String key(Path path) {
    return IntStream.range(2, path.getNameCount())
        .mapToObj(at -> path.getName(at).toString())
        .map(
            name ->
                name.startsWith(ESCAPE) && NEEDS_ESCAPE.matcher(name).matches()
                    ? name.substring(ESCAPE.length())
                    : name)
        .collect(Collectors.joining("/"));
  }

  static String prefix(Path folder) {
    return folder.getNameCount() < 3 ? "" : key(folder) + "/";
  }
}
