package dev.tenon.formats.rows;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.InputSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of an input reach the output, in their order there.
 *
 * @param reading how the input's values are read, where they are converted
 */
public record Projection(RowFormat format, Shape shape, Reading reading, List<Pick> picks) {
  /**
   * One column of the output.
   *
   * @param column the place in the shape of the column that it comes from
   * @param source its name in the input: that column's, or the path to a field in it
   * @param target with its name in the output, which ends with the source's
   * @param trimmed whether a CSV cell loses the spaces around it when it is converted
   */
  public record Pick(int column, String source, Column target, boolean trimmed) {
    public Pick as(Column other) {
      return new Pick(column, source, other, trimmed);
    }
  }

  /** The columns that {@code --select} and {@code --drop} leave, under their own names. */
  public static Projection of(RowFormat format, Shape shape, Reading reading) {
    InputSpec spec = reading.spec();
    List<String> names = shape.names();
    List<String> dropped = spec.drop().stream().map(name -> format.spelling(names, name)).toList();
    List<Pick> picks = new ArrayList<>();
    for (String typed : spec.select().isEmpty() ? names : spec.select()) {
      int at = spec.select().isEmpty() ? picks.size() : format.find(names, typed);
      // A source's first rows may lack a column that later ones have.
      Column column =
          at >= 0
              ? shape.columns().get(at)
              : Column.find(shape.columns(), typed).orElse(new Column(typed, Column.Type.NONE));
      picks.add(new Pick(at >= 0 ? at : rootOf(names, typed), column.name(), column, false));
    }
    return new Projection(format, shape, reading, picks).without(dropped);
  }

  /** The place of the column that a path leads into, or -1. */
  public static int rootOf(List<String> names, String path) {
    int exact = names.indexOf(path);
    return exact >= 0
        ? exact
        : IntStream.range(0, names.size())
            .filter(at -> path.startsWith(names.get(at) + "."))
            .findFirst()
            .orElse(-1);
  }

  public Projection without(Collection<String> sources) {
    return new Projection(
        format,
        shape,
        reading,
        picks.stream().filter(pick -> !sources.contains(pick.source())).toList());
  }

  /** A file of columns stores only values, so it has no place for an object with no fields. */
  public Projection fittedTo(RowFormat target) {
    return !target.isColumnar()
        ? this
        : new Projection(
            format,
            shape,
            reading,
            picks.stream()
                .flatMap(pick -> pick.target().withoutEmptyStructs().map(pick::as).stream())
                .toList());
  }

  /** The paths in the input of what {@link #fittedTo} leaves out. */
  public List<String> unfitFor(RowFormat target) {
    return !target.isColumnar()
        ? List.of()
        : picks.stream()
            .flatMap(pick -> pick.target().named(pick.source()).emptyStructs())
            .toList();
  }

  public Projection map(UnaryOperator<Pick> change) {
    return new Projection(format, shape, reading, picks.stream().map(change).toList());
  }

  /** The columns in the output. */
  public List<Column> columns() {
    return picks.stream().map(Pick::target).toList();
  }

  /**
   * The input's lineage, under the output's names. A column that has no origin yet gets this input,
   * if one is given.
   */
  public Lineage lineage(@Nullable String input) {
    Map<String, String> names = new HashMap<>();
    Map<String, String> origins = new HashMap<>();
    List<String> labelled = new ArrayList<>();
    for (Pick pick : picks) {
      names.put(pick.source(), pick.target().name());
      if (input != null) {
        origins.put(pick.target().name(), input + ": " + pick.source());
      }
      if (rootOf(shape.lineage().labelled(), pick.source()) >= 0) {
        labelled.add(pick.target().name());
      }
    }
    return shape
        .lineage()
        .renamed(
            name ->
                shape.names().contains(name) || format.hasSchema() || !keepsUnlisted(name)
                    ? names.get(name)
                    : name)
        .plus(new Lineage(origins, labelled, List.of(), List.of(), List.of()));
  }

  public List<String> names() {
    return columns().stream().map(Column::name).toList();
  }

  /** Whether every column keeps its place, so that a row's bytes will do as they are. */
  public boolean keepsAll() {
    return picks.size() == shape.columns().size()
        && !takesFields()
        && (format.hasSchema()
            || (reading.spec().select().isEmpty() && reading.spec().drop().isEmpty()))
        && IntStream.range(0, picks.size()).allMatch(at -> picks.get(at).column() == at);
  }

  private boolean takesFields() {
    return picks.stream()
        .anyMatch(
            pick ->
                pick.column() < 0
                    || !pick.source().equals(shape.columns().get(pick.column()).name()));
  }

  /** Whether rows must be taken apart into values on their way to a format. */
  public boolean converts(RowFormat target) {
    return !target.equals(format)
        || takesFields()
        || (!format.hasSchema() && !reading.spec().types().isEmpty());
  }

  /**
   * Whether a column that the shape does not list is kept, as a later file of a source may have
   * one.
   */
  public boolean keepsUnlisted(String name) {
    return reading.spec().select().isEmpty() && !reading.spec().drop().contains(name);
  }

  /** What {@code --select} and {@code --drop} leave of the current row. */
  public static Map<String, @Nullable Object> fields(Rows rows, InputSpec spec) {
    Map<String, @Nullable Object> all = rows.fields();
    if (spec.select().isEmpty() && spec.drop().isEmpty()) {
      return all;
    }
    RowFormat format = requireNonNull(rows.format());
    List<String> names = List.copyOf(all.keySet());
    Map<String, @Nullable Object> left = new LinkedHashMap<>();
    for (String typed : spec.select().isEmpty() ? names : spec.select()) {
      String name = format.spelling(names, typed);
      left.put(name, Values.find(all, name));
    }
    spec.drop().forEach(name -> left.remove(format.spelling(names, name)));
    return left;
  }

  /** Without its first columns, for rows of a shape that has at least the others. */
  public Projection after(int count, Shape smaller) {
    return new Projection(
        format,
        smaller,
        reading,
        picks.stream()
            .skip(count)
            .map(
                pick ->
                    new Pick(
                        smaller.names().indexOf(shape.columns().get(pick.column()).name()),
                        pick.source(),
                        pick.target(),
                        pick.trimmed()))
            .toList());
  }
}
