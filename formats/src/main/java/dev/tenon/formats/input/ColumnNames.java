package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Names;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds the names that options give against an input's columns, since a misspelt one would be null
 * in every row.
 */
public final class ColumnNames {
  private static final int LISTED = 40;

  private final Storage storage;
  private final List<InputFile> files;
  private final Reading reading;
  private final Shape shape;

  /** The names that the input is known to have. */
  private final Set<String> known = new LinkedHashSet<>();

  /** The reading has the input's shape. */
  public ColumnNames(Storage storage, List<InputFile> files, Reading reading) {
    this.storage = storage;
    this.files = files;
    this.reading = reading;
    shape = requireNonNull(reading.shape());
  }

  /** For the options that may hold for several inputs, of which one must have the column. */
  public static void checkShared(Storage storage, List<Map.Entry<Table, Reading>> inputs)
      throws IOException {
    List<ColumnNames> all = new ArrayList<>();
    for (Map.Entry<Table, Reading> input : inputs) {
      Table table = input.getKey();
      if (table.shape() != null) {
        all.add(new ColumnNames(storage, table.files(), input.getValue().with(table.shape())));
      }
    }
    for (ColumnNames names : all.size() == inputs.size() ? all : List.<ColumnNames>of()) {
      InputSpec spec = names.reading.spec();
      for (String column : new TreeSet<>(spec.types().keySet())) {
        boolean elsewhere = false;
        for (ColumnNames other : all) {
          elsewhere |=
              !other.equals(names)
                  && other.reading.spec().types().containsKey(column)
                  && other.missing(List.of(column)).isEmpty();
        }
        names.check(elsewhere ? List.of() : List.of(column), "--type");
      }
      if (spec.excludeKeys() != null
          && all.stream()
              .noneMatch(
                  other ->
                      spec.excludeKeys().equals(other.reading.spec().excludeKeys())
                          && !other.shape.excluded().isEmpty())) {
        names.check(
            ExcludedKeys.columnsOf(storage, Listing.of(storage, spec.excludeKeys()).files()),
            "the header of --exclude-keys");
      }
    }
  }

  public void check(List<String> names, String flag) throws IOException {
    List<String> missing = missing(names);
    if (!missing.isEmpty()) {
      if (Formats.of(shape.format()).isColumnar() && !files.isEmpty()) {
        // The shape has only the columns that are needed.
        try (Rows rows =
            RowFiles.open(storage, files.get(0).toPath(), Reading.of(InputSpec.USUAL, List.of()))) {
          rows.schema().forEach(column -> learn("", column));
        }
      }
      throw refusal(
          files.isEmpty() ? "The input" : files.get(0).path(),
          missing.get(0),
          List.copyOf(known),
          flag);
    }
  }

  /**
   * For an option that holds only where its columns are. One that is there in another case is
   * refused.
   */
  boolean hasAll(List<String> names, String flag) throws IOException {
    List<String> missing = missing(names);
    if (missing.stream().allMatch(name -> known.stream().anyMatch(name::equalsIgnoreCase))) {
      check(missing, flag);
    }
    return missing.isEmpty();
  }

  public static TenonException refusal(
      String input, String column, List<String> names, String flag) {
    return badInput(
            "%s has no column '%s', only %s; %sname the right one with %s.",
            input,
            column,
            listed(names),
            Names.nearest(column, names)
                .map(name -> "the nearest is '" + name + "', so ")
                .orElse(""),
            flag)
        .in(flag);
  }

  public static String listed(List<String> names) {
    return names.stream()
            .limit(LISTED)
            .map(name -> name.length() > 40 ? name.substring(0, 40) + "..." : name)
            .collect(Collectors.joining(", "))
        + (names.size() > LISTED ? " and " + (names.size() - LISTED) + " more" : "");
  }

  /**
   * Where each row names its own columns, this reads until it has seen them all, which is mostly
   * one row.
   */
  public List<String> missing(List<String> names) throws IOException {
    RowFormat format = Formats.of(shape.format());
    if (format.hasSchema()) {
      shape.columns().forEach(column -> learn("", column));
      return names.stream().filter(name -> format.find(List.copyOf(known), name) < 0).toList();
    }
    Reading probe =
        new Reading(
                reading.spec().with("types", null), names, 0, shape, Reading.Use.FIELDS, true, null)
            .unfiltered();
    Set<String> missing = new LinkedHashSet<>(names);
    boolean any = false;
    for (Iterator<InputFile> left = files.iterator(); !missing.isEmpty() && left.hasNext(); ) {
      try (Rows rows = RowFiles.open(storage, left.next().toPath(), probe)) {
        while (!missing.isEmpty() && rows.next()) {
          if (rows.flaw() == null) {
            any = true;
            missing.removeIf(name -> rows.has(names.indexOf(name)));
            rows.fields().forEach((name, value) -> learnValue(name, value));
          }
        }
      }
    }
    return any ? List.copyOf(missing) : List.of();
  }

  private void learn(String prefix, Column column) {
    known.add(prefix + column.name());
    if (column.type() == Column.Type.STRUCT) {
      column.fields().forEach(field -> learn(prefix + column.name() + ".", field));
    }
  }

  private void learnValue(String path, @Nullable Object value) {
    if (known.size() < Survey.MAX_COLUMNS) {
      known.add(path);
    }
    if (value instanceof Map<?, ?> struct) {
      struct.forEach((name, inner) -> learnValue(path + "." + name, inner));
    }
  }

  /** Whether a name that has been checked is a column's own, and no path into one. */
  boolean isWhole(String name) {
    return known.stream().noneMatch(outer -> name.startsWith(outer + "."));
  }

  public boolean statesColumns() {
    return Formats.of(shape.format()).hasSchema();
  }
}
