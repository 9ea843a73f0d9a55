package dev.tenon.jobs.checks;

import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.FolderColumns;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a key that one side spells as an integer and the other in a way that may mean the same. One
 * way is a folder such as {@code store=06}, which Spark and DuckDB read as a number and Hive as
 * text. The other is {@code 6.0} in CSV, as pandas writes a column of integers that has a null.
 */
public final class KeySpellings {
  /** So many keys are held at once. */
  private static final int MAX_HELD = 1 << 18;

  private KeySpellings() {}

  /** One column of a key, the files that have it, and what a scan has seen of them. */
  public record KeyColumn(
      InputSpec spec, Shape shape, List<InputFile> files, Sightings seen, String name) {}

  /** Gives the option that declares a column's type. */
  public interface TypeText {
    String of(String column, String type);
  }

  /** Looks at one key, and returns a text to end the search. */
  private interface Search {
    Optional<String> look(Rows rows, Slice key) throws IOException;
  }

  /** Says what is in doubt about the keys of one side. */
  public static List<String> of(Storage storage, KeyColumn own, KeyColumn other, TypeText type)
      throws IOException {
    return Stream.of(ofFolders(storage, own, other, type), ofPoints(storage, own, other, type))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<String> ofFolders(
      Storage storage, KeyColumn own, KeyColumn other, TypeText type) throws IOException {
    Map<String, Path> padded = padded(own);
    // Folders that are padded alike on both sides pair under either reading.
    padded.keySet().removeAll(padded(other).keySet());
    return padded.isEmpty()
        ? Optional.empty()
        : search(
            storage,
            other,
            (rows, key) ->
                Optional.ofNullable(padded.get(key.toString()))
                    .map(
                        folder ->
                            String.format(
                                "%s has the key %s, and the folder of %s has it with leading zeros."
                                    + " Give that input %s if the two are the same, or %s if they"
                                    + " are not.",
                                rows.where(),
                                key,
                                folder,
                                type.of(own.name, "int"),
                                type.of(own.name, "text"))));
  }

  private static Optional<String> ofPoints(
      Storage storage, KeyColumn own, KeyColumn other, TypeText type) throws IOException {
    if (!own.seen.points().containsKey(own.name)
        || !other.seen.integers().containsKey(other.name)) {
      return Optional.empty();
    }
    Map<String, Sightings.Sighting> held = new HashMap<>();
    Search inOther =
        (rows, key) ->
            Optional.ofNullable(held.get(key.toString()))
                .map(point -> ofPoint(point, rows.where() + " has", type));
    Optional<String> found =
        search(
            storage,
            own,
            (rows, key) -> {
              int digits = KeyValues.beforePoint(key);
              if (digits > 0) {
                held.putIfAbsent(
                    key.toString().substring(0, digits),
                    new Sightings.Sighting(
                        rows.file().toString(), rows.number(), own.name, key.toString()));
              }
              if (held.size() < MAX_HELD) {
                return Optional.empty();
              }
              Optional<String> text = search(storage, other, inOther);
              held.clear();
              return text;
            });
    return found.isPresent() ? found : search(storage, other, inOther);
  }

  /** The words are those for who has the same key as an integer, with their verb. */
  public static String ofPoint(Sightings.Sighting key, String otherHas, TypeText type) {
    return String.format(
        "%s has the key %s, and %s such a key with no point. Give the first input %s if they are"
            + " numbers, or %s if they differ.",
        key.where(),
        key.value(),
        otherHas,
        type.of(key.column(), "double"),
        type.of(key.column(), "text"));
  }

  private static Optional<String> search(Storage storage, KeyColumn column, Search search)
      throws IOException {
    Reading reading =
        new Reading(
            column.spec, List.of(column.name), 1, column.shape, Reading.Use.VALUES, true, null);
    KeyValues values = new KeyValues(column.spec);
    for (InputFile file : column.files) {
      try (Rows rows = RowFiles.open(storage, file.toPath(), reading.unfiltered())) {
        while (rows.next()) {
          Slice key =
              rows.flaw() != null
                  ? null
                  : rows.value(0) != null ? rows.value(0) : values.ofFloat(rows.get(0));
          Optional<String> text = key == null ? Optional.empty() : search.look(rows, key);
          if (text.isPresent()) {
            return text;
          }
        }
      }
    }
    return Optional.empty();
  }

  /** A file for each number that has leading zeros, by the number without them. */
  private static Map<String, Path> padded(KeyColumn column) {
    Map<String, Path> padded = new HashMap<>();
    FolderColumns folders = column.shape.folders();
    if (folders != null
        && folders.names().contains(column.name)
        && !column.spec.types().containsKey(column.name)) {
      for (InputFile file : column.files) {
        String value = Values.text(folders.valuesOf(file.toPath()).get(column.name));
        if (value.matches("0[0-9]+")) {
          padded.putIfAbsent(new BigInteger(value).toString(), file.toPath());
        }
      }
    }
    return padded;
  }
}
