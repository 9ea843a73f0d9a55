package dev.tenon.records.rows;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.join.Format;
import dev.tenon.records.storage.InputFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a planner has found out about an input.
 *
 * @param columns those from folders too. Where each row names its own, only as far as they were
 *     surveyed.
 * @param folders null where no column comes from a folder's name
 * @param excluded the files of {@code --exclude-keys}, if the input has their columns
 * @param lineage what the job that wrote it has recorded
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Shape(
    Format format,
    List<Column> columns,
    @Nullable FolderColumns folders,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InputFile> excluded,
    Lineage lineage) {
  public Shape {
    excluded = excluded == null ? List.of() : excluded;
    lineage = lineage == null ? Lineage.NONE : lineage;
  }

  public Shape(Format format, List<Column> columns) {
    this(format, columns, null, List.of(), Lineage.NONE);
  }

  public Shape with(List<Column> others) {
    return new Shape(format, others, folders, excluded, lineage);
  }

  public Shape with(Lineage known) {
    return new Shape(format, columns, folders, excluded, known);
  }

  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }
}
