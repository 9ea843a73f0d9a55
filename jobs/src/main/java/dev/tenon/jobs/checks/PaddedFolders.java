package dev.tenon.jobs.checks;

import dev.tenon.api.join.InputSpec;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.input.RowFiles;
import dev.tenon.records.rows.FolderColumns;
import dev.tenon.records.rows.KeyValues;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Values;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds a folder such as {@code store=06} whose key the other side has as {@code 6}. Spark and
 * DuckDB read such a folder as a number, and Hive as text.
 */
public final class PaddedFolders {
  private PaddedFolders() {}

  /** One column of a key, and the files that have it. */
  public record KeyColumn(InputSpec spec, Shape shape, List<InputFile> files, String name) {}

  /** Gives the option that declares a column's type. */
  public interface TypeText {
    String of(String column, String type);
  }

  /** Says what is in doubt about the folders of one side, if anything is. */
  public static Optional<String> of(Storage storage, KeyColumn own, KeyColumn other, TypeText type)
      throws IOException {
    Map<String, Path> padded = padded(own);
    // Folders that are padded alike on both sides pair under either reading.
    padded.keySet().removeAll(padded(other).keySet());
    for (InputFile file : padded.isEmpty() ? List.<InputFile>of() : other.files) {
      Reading reading =
          new Reading(
              other.spec, List.of(other.name), 1, other.shape, Reading.Use.VALUES, true, null);
      KeyValues values = new KeyValues(other.spec);
      try (Rows rows = RowFiles.open(storage, file.toPath(), reading.unfiltered())) {
        while (rows.next()) {
          Slice key =
              rows.flaw() != null
                  ? null
                  : rows.value(0) != null ? rows.value(0) : values.ofFloat(rows.get(0));
          Path folder = key == null ? null : padded.get(key.toString());
          if (folder != null) {
            return Optional.of(
                String.format(
                    "%s has the key %s, and the folder of %s has it with leading zeros. Give that"
                        + " input %s if the two are the same, or %s if they are not.",
                    rows.where(),
                    key,
                    folder,
                    type.of(own.name, "int"),
                    type.of(own.name, "text")));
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
