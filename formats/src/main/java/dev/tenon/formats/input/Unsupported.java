package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.api.TenonException;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;

/** What Tenon does not read, so that it can be refused by its name. */
final class Unsupported {
  private static final Map<String, String> BY_START =
      Map.of(
          "Obj\u0001.*", "an Avro file",
          "ORC[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\x80-\\xff].*|ORC.{1,8}[\\x00-\\x08].*",
              "an ORC file",
          "ARROW1\\x00.*", "an Arrow or Feather file",
          "\u00d0\u00cf\u0011\u00e0.*", "an xls workbook",
          "SQLite format 3\\x00.*", "a SQLite database",
          "\\s*\\[\\s*\\{\\s*\".*", "one JSON array",
          ".{257}ustar[\\x00 ].*", "a tar archive");

  /** Programs put such a file beside the data, under the data's name with this ending added. */
  private static final Pattern SIDECAR =
      Pattern.compile("(.+)\\.(metadata|manifest|schema|crc|md5|sha1|sha256|sha512|sig|asc)");

  /** A table's files lie at most so many folders below its log. */
  private static final int TABLE_DEPTH = 16;

  private Unsupported() {}

  static void refuseByHead(Path file, byte[] head) {
    String start = new String(head, ISO_8859_1);
    BY_START.forEach(
        (form, name) -> {
          if (start.matches("(?s)" + form)) {
            throw refusal(file, name);
          }
        });
  }

  /** The root is the folder that the files were listed in. */
  static void refuseSidecars(List<InputFile> files, Path root) {
    Set<String> paths = files.stream().map(InputFile::path).collect(Collectors.toSet());
    for (InputFile file : files) {
      Matcher name = SIDECAR.matcher(file.path());
      if (file.size() > 0 && name.matches() && paths.contains(name.group(1))) {
        String ending = FilenameUtils.getExtension(name.group(1));
        boolean flat = files.stream().allMatch(other -> root.equals(other.toPath().getParent()));
        throw badInput(
            "%s is not data, but describes the file beside it; %s.",
            file.path(),
            ending.isEmpty()
                ? "move it away"
                : "name the data alone, with the glob '"
                    + root.resolve((flat ? "*." : "**.") + ending)
                    + "'");
      }
    }
  }

  static TenonException refusal(Path file, String name) {
    return badInput(
        "%s is %s, which Tenon does not read; save its rows as Parquet, JSON lines or CSV.",
        file, name);
  }

  /**
   * The folder of such a table also holds files whose rows are deleted or replaced, and only its
   * log says which.
   */
  static void refuseTable(Storage storage, Path root, Path file) throws IOException {
    Path folder = file.getParent();
    for (int depth = 0;
        depth < TABLE_DEPTH
            && folder != null
            && folder.getNameCount() > 1
            && storage.reaches(folder);
        depth++) {
      String kind =
          storage.isFolder(folder.resolve("_delta_log"))
              ? "Delta"
              : storage.isFolder(folder.resolve(".hoodie"))
                  ? "Hudi"
                  : storage.isFolder(folder.resolve("metadata"))
                          && storage.list(folder.resolve("metadata")).stream()
                              .anyMatch(entry -> entry.toString().contains(".metadata.json"))
                      ? "Iceberg"
                      : null;
      if (kind != null) {
        throw badInput(
            "%s is a table of %s, whose folder also holds files that are no longer part of it;"
                + " export the table to plain Parquet.",
            folder, kind);
      }
      boolean inside =
          (folder.startsWith(root) && !folder.equals(root))
              || folder.endsWith("data")
              || folder.getFileName().toString().contains("=");
      folder = inside ? folder.getParent() : null;
    }
  }
}
