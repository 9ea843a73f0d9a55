package dev.tenon.records.rows;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns of an input reach the output.
 *
 * @param renamed for each column of the shape, its name in the output, which ends with its own;
 *     null to leave it out
 */
public record Projection(RowFormat format, Shape shape, List<@Nullable String> renamed) {
  public static Projection of(
      RowFormat format, Shape shape, Function<String, @Nullable String> naming) {
    return new Projection(format, shape, shape.names().stream().map(naming).toList());
  }

  public boolean keeps(int column) {
    return renamed.get(column) != null;
  }

  /** The columns in the output. */
  public List<Column> columns() {
    return kept()
        .mapToObj(at -> new Column(requireNonNull(renamed.get(at)), shape.columns().get(at).type()))
        .toList();
  }

  public List<String> names() {
    return columns().stream().map(Column::name).toList();
  }

  RowFormat.Part to(RowFormat target) {
    if (target.equals(format)) {
      return format.copier(this);
    }
    RowFormat.ValueReader reader = format.valueReader(shape);
    RowFormat.ValueWriter writer = target.valueWriter(columns());
    return (row, out) -> writer.append(kept().mapToObj(reader.read(row)::get).toList(), out);
  }

  private IntStream kept() {
    return IntStream.range(0, renamed.size()).filter(this::keeps);
  }
}
