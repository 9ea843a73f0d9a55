package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One file's columns as their writer meant them: its schema, with what pandas and Arrow add to it.
 */
final class FileColumns {
  final List<Column> all = new ArrayList<>();

  /** Its column is the last. */
  final PandasFrame.@Nullable RangeIndex range;

  private final ParquetFile file;

  FileColumns(ParquetFile file, Opening opening) throws IOException {
    this.file = file;
    List<Column> stored;
    try {
      stored = Node.of(file.metadata().getSchema()).stream().map(Node::column).toList();
    } catch (RuntimeException e) {
      throw file.damaged("its schema", e);
    }
    List<String> names = stored.stream().map(Column::name).toList();
    if (names.stream().distinct().count() < names.size()) {
      throw badInput(
          "%s names a column twice; give each column a name of its own.", opening.file().path());
    }
    PandasFrame frame = new PandasFrame(file.metadata());
    for (Column column : stored) {
      boolean time =
          (column.type() == Column.Type.TIME || column.type() == Column.Type.TIME_UTC)
              && column.scale() > 3;
      if (!frame.isUnnamedIndex(column.name()) || isAskedFor(column.name(), opening)) {
        all.add(time && frame.isDuration(column.name()) ? ArrowSchemas.duration(column) : column);
      }
    }
    range =
        frame
            .namedRange(file.groups().stream().mapToLong(BlockMetaData::getRowCount).sum())
            .filter(index -> !names.contains(index.column().name()))
            .orElse(null);
    if (range != null) {
      all.add(range.column());
    }
  }

  private static boolean isAskedFor(String name, Opening opening) {
    Reading reading = opening.reading();
    return Stream.of(reading.wanted(), reading.spec().select(), reading.spec().drop())
            .anyMatch(names -> names.contains(name))
        || Column.find(opening.columns(Format.PARQUET), name).isPresent();
  }

  /** With what Arrow's schema says of each. */
  List<Column> described() {
    String arrow = file.metadata().getKeyValueMetaData().get(ParquetFormat.ARROW_SCHEMA);
    return arrow == null ? all : ArrowSchemas.attach(arrow, all);
  }

  /** With the order of their categories too, which takes reading dictionaries. */
  List<Column> ordered() throws IOException {
    MessageType schema = file.metadata().getSchema();
    List<Column> ordered = new ArrayList<>();
    for (Column column : described()) {
      List<Field> fields = Categories.leaves(column);
      List<@Nullable Categories> orders = new ArrayList<>();
      if (fields.stream().anyMatch(Categories::isOrdered) && schema.containsField(column.name())) {
        List<ColumnDescriptor> leaves =
            new MessageType("", schema.getType(column.name())).getColumns();
        for (int at = 0; at < leaves.size() && leaves.size() == fields.size(); at++) {
          // Readers restore a category only of texts and bytes.
          boolean text =
              leaves.get(at).getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
          orders.add(
              text && Categories.isOrdered(fields.get(at))
                  ? file.categories(leaves.get(at))
                  : null);
        }
      }
      ordered.add(Categories.attach(column, orders));
    }
    return ordered;
  }
}
