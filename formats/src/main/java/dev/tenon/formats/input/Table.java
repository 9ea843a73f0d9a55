package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.FolderColumns;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Types;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An input as a planner finds it, before any work: the files that its filter leaves, and their
 * shape.
 *
 * @param shape null if no file has any content
 * @param skipped how many files lie in folders that the filter rules out
 */
public record Table(List<InputFile> files, @Nullable Shape shape, int skipped) {
  /**
   * Refuses a column of {@code --where} or {@code --select} that the input lacks.
   *
   * @param root the folder below which names can be columns; null for none
   * @param named the columns that the caller's own options name
   */
  public static Table of(
      Storage storage,
      List<InputFile> listed,
      @Nullable Path root,
      Reading reading,
      List<String> named)
      throws IOException {
    return new TableSurvey(storage, listed, root, reading, named).table();
  }

  /** For a command with one input, which must have every column that any of its options names. */
  public static Table ofOnly(Storage storage, String path, Reading reading) throws IOException {
    Listing listing = Listing.of(storage, path);
    Table table = of(storage, listing.files(), listing.root(), reading, reading.wanted());
    ColumnNames.checkShared(storage, List.of(Map.entry(table, reading)));
    return table;
  }

  static Map<String, @Nullable Object> folderValues(
      FolderColumns folders, Path file, Reading reading) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    Cast cast = new Cast(reading.spec());
    folders
        .valuesOf(file)
        .forEach(
            (name, value) -> {
              String type = reading.spec().types().get(name);
              try {
                values.put(
                    name,
                    reading.isNull(value)
                        ? null
                        : type == null ? value : cast.to(Types.parse(name, type), value));
              } catch (Cast.Misfit e) {
                throw badInput(
                    "The folder of %s %s; give it another --type.", file, e.getMessage());
              }
            });
    return values;
  }
}
