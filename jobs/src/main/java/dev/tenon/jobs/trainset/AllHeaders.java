package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.ExcludedKeys;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * The headers of a CSV log that is read day after day. It gains columns, so its first file does not
 * have them all.
 */
record AllHeaders(Storage storage, Reading reading, Map<InputFile, List<String>> headers) {
  /** The reading has the shape of the first file. */
  static AllHeaders of(Storage storage, List<InputFile> files, Reading reading) throws IOException {
    Iterator<List<Column>> found =
        ReadAhead.all(
                files.stream()
                    .<Callable<List<Column>>>map(
                        file ->
                            () -> {
                              try (Rows rows =
                                  RowFiles.open(
                                      storage, file.toPath(), reading.with(Reading.Use.VALUES))) {
                                return CsvFormat.INSTANCE.equals(rows.format())
                                    ? rows.schema()
                                    : List.of();
                              }
                            })
                    .toList())
            .iterator();
    Map<InputFile, List<String>> headers = new LinkedHashMap<>();
    files.forEach(file -> headers.put(file, found.next().stream().map(Column::name).toList()));
    headers.values().removeIf(List::isEmpty);
    return new AllHeaders(storage, reading, headers);
  }

  private static boolean has(List<String> header, String name) {
    return CsvFormat.INSTANCE.find(header, name) >= 0;
  }

  Shape shape() throws IOException {
    Shape first = requireNonNull(reading.shape());
    List<String> names = new ArrayList<>(first.names());
    List<Column> columns = new ArrayList<>(first.columns());
    for (String name : headers.values().stream().flatMap(List::stream).distinct().toList()) {
      if (!has(names, name)) {
        names.add(name);
        columns.add(new Column(name, Column.Type.NONE));
      }
    }
    InputSpec spec = reading.spec();
    SqlCondition where = SqlCondition.where(spec);
    refuseRenamed(spec.select());
    refuseRenamed(where == null ? List.of() : where.columns());
    return first
        .with(Types.declare(columns, CsvFormat.INSTANCE, spec))
        .asRagged()
        .excluding(
            holding(spec.excludeKeys(), names),
            holding(requireNonNull(reading.exclusions()).sharedList(), names));
  }

  /** The files of a list of keys, if the log has its columns. */
  private List<InputFile> holding(@Nullable String list, List<String> names) throws IOException {
    if (list == null) {
      return List.of();
    }
    List<InputFile> files = Listing.of(storage, list).files();
    List<String> columns = ExcludedKeys.columnsOf(storage, files);
    if (!columns.stream().allMatch(column -> has(names, column))) {
      return List.of();
    }
    refuseRenamed(columns);
    return files;
  }

  /**
   * A file may lack a column that an option names, but not have another in its place: its values
   * would pass for nulls.
   */
  private void refuseRenamed(List<String> named) {
    for (String column : named) {
      List<List<String>> having =
          headers.values().stream().distinct().filter(header -> has(header, column)).toList();
      headers.forEach(
          (file, header) -> {
            if (!having.isEmpty()
                && !has(header, column)
                && having.stream()
                    .noneMatch(full -> header.stream().allMatch(name -> has(full, name)))) {
              throw badInput(
                  "%s has no column '%s', which select, where or exclude-keys names, but others"
                      + " that the rest lack: %s; give it its name there.",
                  file.path(), column, ColumnNames.listed(header));
            }
          });
    }
  }
}
