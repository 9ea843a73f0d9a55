package dev.tenon.jobs.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the row of totals that spreadsheets end with, which would double every sum. It may as
 * well be data, so it is a warning.
 */
final class TotalRow {
  private static final int TAIL_BYTES = 4096;

  /** Spreadsheets come by the few, and a look at each of many blocks would take long. */
  private static final int FILES = 32;

  private static final Pattern LAST_ROW =
      Pattern.compile(
          "(?iu)\\v[\\h\",;|]*((grand |sub)?totals?|sum|summe|gesamt|合计)[: \"]*[\\t,;|]"
              + "\\V*[\\s,;|]*\\z");

  private TotalRow() {}

  static @Nullable String warning(Storage storage, Stream<InputFile> files) throws IOException {
    for (InputFile file : files.distinct().limit(FILES).toList()) {
      try (InputStream in = storage.read(file.toPath(), Math.max(0, file.size() - TAIL_BYTES))) {
        Matcher row = LAST_ROW.matcher(new String(in.readNBytes(TAIL_BYTES), UTF_8));
        if (row.find()) {
          return file.path()
              + " ends with a row named '"
              + row.group(1)
              + "', which is read as data; if it adds up the others, delete it or leave it out with"
              + " --where.";
        }
      }
    }
    return null;
  }
}
