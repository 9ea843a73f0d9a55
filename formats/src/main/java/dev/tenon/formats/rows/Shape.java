package dev.tenon.formats.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.join.Format;
import dev.tenon.storage.InputFile;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a planner has found out about an input.
 *
 * @param columns those from folders too. Where each row names its own, only as far as they were
 *     surveyed.
 * @param folders null where no column comes from a folder's name
 * @param excluded the files of {@code --exclude-keys}, if the input has their columns
 * @param excludedByAll the same for the list that holds for all inputs of a build
 * @param ragged whether a CSV file may lack some of the columns, as a Parquet file always may
 * @param lineage what the job that wrote it has recorded
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Shape(
    Format format,
    List<Column> columns,
    @Nullable FolderColumns folders,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InputFile> excluded,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InputFile> excludedByAll,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean ragged,
    Lineage lineage) {
  public Shape {
    excluded = excluded == null ? List.of() : excluded;
    excludedByAll = excludedByAll == null ? List.of() : excludedByAll;
    lineage = lineage == null ? Lineage.NONE : lineage;
  }

  public Shape(Format format, List<Column> columns) {
    this(format, columns, null);
  }

  public Shape(Format format, List<Column> columns, @Nullable FolderColumns folders) {
    this(format, columns, folders, List.of(), List.of(), false, Lineage.NONE);
  }

  public Shape asRagged() {
    return new Shape(format, columns, folders, excluded, excludedByAll, true, lineage);
  }

  public Shape excluding(List<InputFile> own, List<InputFile> shared) {
    return new Shape(format, columns, folders, own, shared, ragged, lineage);
  }

  /** The files of each list of keys that holds for the input. */
  public List<List<InputFile>> lists() {
    return Stream.of(excluded, excludedByAll).filter(files -> !files.isEmpty()).toList();
  }

  public Shape with(List<Column> others) {
    return new Shape(format, others, folders, excluded, excludedByAll, ragged, lineage);
  }

  public Shape with(Lineage known) {
    return new Shape(format, columns, folders, excluded, excludedByAll, ragged, known);
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }
}
