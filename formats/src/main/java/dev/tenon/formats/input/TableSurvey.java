package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.FolderColumns;
import dev.tenon.formats.rows.Reach;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.ReadAhead;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds an input's {@link Table} from its paths, its first file and, for Parquet, all its footers.
 */
final class TableSurvey {
  private final Storage storage;
  private final List<InputFile> listed;
  private final @Nullable Path root;
  private final Reading reading;
  private final InputSpec spec;
  private final @Nullable SqlCondition where;
  private final List<InputFile> excluded;
  private final List<InputFile> excludedByAll;
  private final List<String> excludedColumns;

  /** Every column that an option names. */
  private final List<String> named;

  /** What a file says of itself. Where each row names its own columns, they are the first row's. */
  private record Look(
      InputFile file, @Nullable RowFormat format, List<Column> columns, boolean empty) {
    boolean has(String name) {
      return format != null && format.find(columns.stream().map(Column::name).toList(), name) >= 0;
    }
  }

  TableSurvey(
      Storage storage,
      List<InputFile> listed,
      @Nullable Path root,
      Reading reading,
      List<String> callers)
      throws IOException {
    this.storage = storage;
    this.listed = listed;
    this.root = root;
    this.reading = reading;
    spec = reading.spec();
    where = SqlCondition.where(spec);
    excluded = filesOf(spec.excludeKeys());
    excludedByAll =
        filesOf(reading.exclusions() == null ? null : reading.exclusions().sharedList());
    excludedColumns = new ArrayList<>(columnsOf(excluded));
    excludedColumns.addAll(columnsOf(excludedByAll));
    named =
        Stream.of(
                callers,
                where == null ? List.<String>of() : where.columns(),
                spec.select(),
                spec.drop(),
                spec.types().keySet(),
                excludedColumns)
            .flatMap(Collection::stream)
            .distinct()
            .toList();
  }

  private List<InputFile> filesOf(@Nullable String list) throws IOException {
    return list == null ? List.of() : Listing.of(storage, list).files();
  }

  private List<String> columnsOf(List<InputFile> list) throws IOException {
    return list.isEmpty() ? List.of() : ExcludedKeys.columnsOf(storage, list);
  }

  /** A list of keys holds only for an input that has its columns. */
  private List<InputFile> holding(List<InputFile> list, ColumnNames names) throws IOException {
    return !list.isEmpty() && names.hasAll(columnsOf(list), "the header of --exclude-keys")
        ? list
        : List.of();
  }

  Table table() throws IOException {
    FolderColumns folders =
        root == null ? new FolderColumns("", List.of()) : FolderColumns.of(root, listed);
    List<InputFile> files = passing(folders, name -> true);
    if (root != null) {
      Unsupported.refuseSidecars(files, root);
    }
    Look first = firstWithContent(files.isEmpty() ? listed : files);
    if (first == null) {
      return new Table(files, null, listed.size() - files.size());
    }
    RowFormat format = requireNonNull(first.format());
    if (folders.names().stream().anyMatch(first::has)) {
      files = passing(folders, name -> !first.has(name));
    }
    if (format.isColumnar() && root != null) {
      Unsupported.refuseTable(storage, root, first.file().toPath());
    }
    // The release had no such columns for CSV and TFRecord.
    boolean withFolders =
        spec.folderColumns()
            || (format.name() != Format.CSV && format.name() != Format.TFRECORD)
            || named.stream()
                .anyMatch(name -> !first.has(name) && format.find(folders.names(), name) >= 0);
    List<Column> columns =
        new ArrayList<>(
            format.isColumnar()
                ? footers(format, files.isEmpty() ? List.of(first.file()) : files)
                : format.hasSchema() ? first.columns() : List.of());
    for (String name : withFolders ? folders.names() : List.<String>of()) {
      if (format.find(columns.stream().map(Column::name).toList(), name) < 0) {
        columns.add(
            new Column(
                name,
                format.hasSchema() || !first.has(name) ? Column.Type.TEXT : Column.Type.NONE));
      }
    }
    Shape all =
        new Shape(
            format.name(),
            Types.declare(columns, format, spec),
            withFolders && !folders.names().isEmpty() ? folders : null);
    List<InputFile> seen = files.isEmpty() ? List.of(first.file()) : files;
    ColumnNames names = new ColumnNames(storage, seen, reading.with(all));
    names.check(where == null ? List.of() : where.columns(), "--where");
    names.check(spec.select(), "--select");
    names.check(spec.drop(), "--drop");
    for (String dropped : spec.drop()) {
      if (dropped.contains(".") && !names.isWhole(dropped)) {
        throw badInput(
            "--drop takes whole columns, and '%s' is a field of one; name the fields to keep with"
                + " --select.",
            dropped);
      }
    }
    return new Table(
        files,
        new Shape(
                all.format(),
                format.isColumnar()
                    ? all.columns().stream().filter(this::isNeeded).toList()
                    : all.columns(),
                all.folders())
            .excluding(holding(excluded, names), holding(excludedByAll, names)),
        listed.size() - files.size());
  }

  /** The files of which a row may pass, going by some of the columns that their folders give. */
  private List<InputFile> passing(FolderColumns folders, Predicate<String> counts) {
    Reach reach = reading.reach();
    return folders.names().isEmpty() || (where == null && reach == null)
        ? listed
        : listed.stream()
            .filter(
                file -> {
                  Map<String, @Nullable Object> values =
                      Table.folderValues(folders, file.toPath(), reading);
                  Function<String, Bounds> bounds =
                      name ->
                          values.containsKey(name) && counts.test(name)
                              ? Bounds.of(values.get(name))
                              : Bounds.UNKNOWN;
                  return (where == null || where.mayHold(bounds))
                      && (reach == null || reach.mayHold(bounds, spec));
                })
            .toList();
  }

  private @Nullable Look firstWithContent(List<InputFile> files) throws IOException {
    for (InputFile file : files) {
      Look look = look(file);
      if (look.format() != null) {
        return look;
      }
    }
    return null;
  }

  private Look look(InputFile file) throws IOException {
    try (SplittableRows rows =
        RowFiles.open(FileBytes.of(storage, file), 0, new Choice(storage, reading))) {
      RowFormat format = rows.format();
      return new Look(
          file,
          format,
          format == null || format.hasSchema() || !rows.next()
              ? rows.schema()
              : rows.names().stream().map(name -> new Column(name, Column.Type.NONE)).toList(),
          rows.statesNoRows());
    }
  }

  /** Of a file of columns, the others are never read. */
  private boolean isNeeded(Column column) {
    Predicate<String> leadsIn =
        path -> path.equals(column.name()) || path.startsWith(column.name() + ".");
    return Stream.concat(
                reading.wanted().stream(),
                named.stream()
                    .filter(
                        name ->
                            !spec.drop().contains(name)
                                || (where != null && where.columns().contains(name))
                                || excludedColumns.contains(name)))
            .anyMatch(leadsIn)
        || (reading.use() != Reading.Use.VALUES
            && spec.select().isEmpty()
            && !spec.drop().contains(column.name()));
  }

  /**
   * One type for each column that holds what every file has in it. A file with no rows only adds
   * the columns that no other has.
   */
  private List<Column> footers(RowFormat format, List<InputFile> files) throws IOException {
    List<Column> all = null;
    Map<String, Look> origins = new HashMap<>();
    Set<String> everywhere = new HashSet<>();
    Map<String, Column> ofEmptyFiles = new LinkedHashMap<>();
    try (ReadAhead<Look> looks =
        new ReadAhead<>(files.stream().<Callable<Look>>map(file -> () -> look(file)).iterator())) {
      while (looks.hasNext()) {
        Look look = looks.next();
        if (look.format() == null || !look.format().isColumnar()) {
          continue;
        }
        if (look.empty()) {
          look.columns().forEach(column -> ofEmptyFiles.putIfAbsent(column.name(), column));
          continue;
        }
        for (Column column : all == null ? List.<Column>of() : all) {
          Column.find(look.columns(), column.name())
              .ifPresent(
                  other ->
                      refuseConflict(
                          column, requireNonNull(origins.get(column.name())), other, look));
        }
        Set<String> names = look.columns().stream().map(Column::name).collect(Collectors.toSet());
        if (all == null) {
          everywhere.addAll(names);
        }
        everywhere.retainAll(names);
        all =
            all == null
                ? look.columns()
                : Types.union(all, look.columns(), (one, other) -> one).stream()
                    .map(
                        column ->
                            Column.find(look.columns(), column.name())
                                .map(other -> format.withOrdersOf(column, other))
                                .orElse(column))
                    .toList();
        look.columns()
            .forEach(
                column ->
                    origins.merge(
                        column.name(),
                        look,
                        (earlier, later) ->
                            Column.find(earlier.columns(), column.name())
                                    .filter(known -> known.type() == Column.Type.NULL)
                                    .isPresent()
                                ? later
                                : earlier));
      }
    }
    if (all == null) {
      return List.copyOf(ofEmptyFiles.values());
    }
    ofEmptyFiles.keySet().removeAll(origins.keySet());
    return Stream.concat(all.stream(), ofEmptyFiles.values().stream())
        .map(column -> everywhere.contains(column.name()) ? column : format.nullable(column))
        .toList();
  }

  private void refuseConflict(Column known, Look origin, Column other, Look look) {
    if (isNeeded(known) && !spec.types().containsKey(known.name())) {
      if (requireNonNull(look.format()).unitsDiffer(known, other)) {
        throw badInput(
            "'%s' holds durations of one unit in %s, and of another in %s; write the files alike,"
                + " or leave it out with --drop.",
            known.name(), origin.file().path(), look.file().path());
      }
      Types.union(
          known,
          other,
          (one, two) -> {
            throw badInput(
                "'%s' is %s in %s, but %s in %s; write the files alike, or settle it with --type or"
                    + " --drop.",
                known.name(),
                Types.name(known),
                origin.file().path(),
                Types.name(other),
                look.file().path());
          });
    }
  }
}
