package dev.tenon.formats.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.storage.InputFile;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Columns whose values stand in the names of folders, as in {@code dt=2024-03-01}.
 *
 * @param root the folders below it count
 */
public record FolderColumns(String root, List<String> names) {
  /** As Hive and Spark, and as DuckDB, write a null. */
  private static final Set<String> NULLS = Set.of("__HIVE_DEFAULT_PARTITION__", "NULL", "");

  public static FolderColumns of(Path root, List<InputFile> files) {
    return new FolderColumns(
        root.toString(),
        files.stream()
            .flatMap(file -> below(root, file.toPath()).keySet().stream())
            .distinct()
            .toList());
  }

  /** A file's value for each of the names. */
  public Map<String, @Nullable Untyped> valuesOf(Path file) {
    Map<String, @Nullable Untyped> found = below(Path.of(root), file);
    Map<String, @Nullable Untyped> values = new LinkedHashMap<>();
    names.forEach(name -> values.put(name, found.get(name)));
    return values;
  }

  private static Map<String, @Nullable Untyped> below(Path root, Path file) {
    Map<String, @Nullable Untyped> values = new LinkedHashMap<>();
    for (int at = root.getNameCount();
        file.startsWith(root) && at < file.getNameCount() - 1;
        at++) {
      String[] halves = file.getName(at).toString().split("=", 2);
      if (halves.length == 2 && !halves[0].isEmpty()) {
        values.put(
            unescaped(halves[0]),
            NULLS.contains(halves[1]) ? null : new Untyped(unescaped(halves[1])));
      }
    }
    return values;
  }

  /** Unlike in a URL, a plus and a lone percent sign stand for themselves. */
  private static String unescaped(String text) {
    return URLDecoder.decode(
        text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
