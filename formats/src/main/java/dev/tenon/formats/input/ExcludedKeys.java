package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Exclusions;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code --exclude-keys}, in memory. Once read, it does not change and threads may
 * share it.
 */
public final class ExcludedKeys {
  private record Origin(List<InputFile> files, InputSpec input, @Nullable Exclusions exclusions) {}

  /**
   * Each file of an input asks for the list, so a process keeps the last ones while it has room.
   */
  private static final Map<Origin, SoftReference<ExcludedKeys>> READ = new ConcurrentHashMap<>();

  private static final int BYTES_PER_KEY = 48;

  final List<String> columns;
  private final BytesTable keys = new BytesTable(1024, 16 << 10);

  private ExcludedKeys(Storage storage, List<InputFile> files, Reading input) throws IOException {
    columns = columnsOf(storage, files);
    InputSpec spec = typedLike(input.spec(), columns);
    KeyForms forms = new KeyForms(columns, input.exclusions());
    long bytes = 0;
    for (InputFile file : files) {
      try (Rows rows = RowFiles.open(storage, file.toPath(), Reading.of(spec, columns))) {
        while (rows.next()) {
          if (rows.flaw() != null
              || !IntStream.range(0, columns.size()).allMatch(rows::has)
              || !forms.take(rows, 0)) {
            throw badInput(
                "%s %s; mend the list of --exclude-keys.",
                rows.where(),
                requireNonNullElse(
                    rows.flaw(),
                    "lacks one of " + columns + ", or has a fraction or a list there"));
          }
          for (Slice key : forms.keys()) {
            bytes += key.length + BYTES_PER_KEY;
            keys.add(key);
          }
          if (bytes > Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4)) {
            throw badInput(
                "The keys of --exclude-keys need more than a quarter of the heap, or more than 1"
                    + " GB; shorten the list, or raise -Xmx in JAVA_OPTS up to 4g.");
          }
        }
      }
      storage.checkUnchanged(file);
    }
  }

  /** Where the input's values are cast before they are compared, so must the list's be. */
  private static InputSpec typedLike(InputSpec input, List<String> columns) {
    Map<String, String> types = new HashMap<>();
    input
        .types()
        .forEach(
            (name, type) ->
                columns.stream()
                    .filter(name::equalsIgnoreCase)
                    .forEach(column -> types.put(column, type)));
    return InputSpec.USUAL
        .with("types", types)
        .with("zone", input.zone())
        .with("timeFormat", input.timeFormat());
  }

  static synchronized ExcludedKeys of(Storage storage, List<InputFile> files, Reading input)
      throws IOException {
    Origin origin = new Origin(files, input.spec(), input.exclusions());
    READ.values().removeIf(kept -> kept.get() == null);
    SoftReference<ExcludedKeys> kept = READ.get(origin);
    ExcludedKeys keys = kept == null ? null : kept.get();
    if (keys == null) {
      keys = new ExcludedKeys(storage, files, input);
      READ.put(origin, new SoftReference<>(keys));
    }
    return keys;
  }

  /** Of the first file that has any. */
  public static List<String> columnsOf(Storage storage, List<InputFile> files) throws IOException {
    for (InputFile file : files) {
      try (Rows rows =
          RowFiles.open(storage, file.toPath(), Reading.of(InputSpec.USUAL, List.of()))) {
        if (!rows.schema().isEmpty() || rows.next()) {
          return rows.names();
        }
      }
    }
    throw badInput(
        "%s is empty; the list of --exclude-keys needs at least a header.", files.get(0).path());
  }

  /** Whether any form of a row's key is any form of a listed one. */
  boolean contains(KeyForms forms) {
    for (Slice key : forms.keys()) {
      if (keys.find(key) != BytesTable.ABSENT) {
        return true;
      }
    }
    return false;
  }
}
