package dev.tenon.records.input;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.join.InputSpec;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The keys of {@code --exclude-keys}, in memory. Once read, it does not change and threads may
 * share it.
 */
final class ExcludedKeys {
  /**
   * Each file of an input asks for the list, so a process keeps the last ones while it has room.
   */
  private static final Map<Map.Entry<List<InputFile>, InputSpec>, SoftReference<ExcludedKeys>>
      READ = new ConcurrentHashMap<>();

  private static final int BYTES_PER_KEY = 48;

  final List<String> columns;
  private final BytesTable keys = new BytesTable(1024, 16 << 10);

  private ExcludedKeys(Storage storage, List<InputFile> files, InputSpec input) throws IOException {
    columns = columnsOf(storage, files);
    InputSpec spec = typedLike(input, columns);
    Bytes key = new Bytes();
    long bytes = 0;
    for (InputFile file : files) {
      try (Rows rows = RowFiles.open(storage, file.toPath(), Reading.of(spec, columns))) {
        while (rows.next()) {
          if (rows.flaw() != null
              || !IntStream.range(0, columns.size()).allMatch(rows::has)
              || !keyOf(rows, 0, key)) {
            throw badInput(
                "%s %s; mend the list of --exclude-keys.",
                rows.where(),
                requireNonNullElse(
                    rows.flaw(), "lacks one of " + columns + ", or has a float or a list there"));
          }
          bytes += key.length + BYTES_PER_KEY;
          if (bytes > Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4)) {
            throw badInput(
                "The keys of --exclude-keys need more than a quarter of the heap, or more than 1"
                    + " GB; shorten the list, or raise -Xmx in JAVA_OPTS up to 4g.");
          }
          if (key.length > 0) {
            keys.add(key);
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

  static synchronized ExcludedKeys of(Storage storage, List<InputFile> files, InputSpec input)
      throws IOException {
    READ.values().removeIf(kept -> kept.get() == null);
    SoftReference<ExcludedKeys> kept = READ.get(Map.entry(files, input));
    ExcludedKeys keys = kept == null ? null : kept.get();
    if (keys == null) {
      keys = new ExcludedKeys(storage, files, input);
      READ.put(Map.entry(files, input), new SoftReference<>(keys));
    }
    return keys;
  }

  /** Of the first file that has any. */
  static List<String> columnsOf(Storage storage, List<InputFile> files) throws IOException {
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

  /**
   * Takes the wanted columns from a place on as a key, which is empty if any is null. False if one
   * cannot be compared.
   */
  boolean keyOf(Rows rows, int first, Bytes key) {
    key.clear();
    boolean whole = true;
    for (int column = 0; column < columns.size(); column++) {
      Slice value = rows.value(first + column);
      if (value == null) {
        return false;
      }
      whole &= value.length > 0;
      key.putVarint(value.length).put(value);
    }
    key.length = whole ? key.length : 0;
    return true;
  }

  boolean contains(Slice key) {
    return keys.find(key) != BytesTable.ABSENT;
  }
}
