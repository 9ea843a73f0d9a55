package dev.tenon.records.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Bounds;
import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Notes;
import dev.tenon.records.rows.Opening;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.SplittableRows;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a Parquet file, packed, with the columns and types of their input as a whole. It
 * reads no other columns, and no row group that the filter rules out.
 */
final class ParquetRows implements SplittableRows {
  private final Opening opening;
  private final ParquetFile file;
  private final List<Column> own;
  private final List<Column> columns;
  private final MessageType requested;
  private final List<Node> nodes;

  /** By column: how the file stores it, or null if the file lacks it and it has a constant. */
  private final @Nullable Node[] stored;

  private final Slice[] constants;
  private final boolean[] widened;
  private final PackedRow row;
  private final Cast cast;

  /** The numbers of the row groups that have rows. */
  private final int[] groups;

  private final Notes notes = new Notes();
  private @Nullable GroupReader reader;
  private int nextGroup;
  private long leftInGroup;
  private long stop = Long.MAX_VALUE;
  private long number;
  private @Nullable String flaw;

  ParquetRows(Opening opening) throws IOException {
    this.opening = opening;
    file = new ParquetFile(opening.file());
    MessageType schema = file.metadata().getSchema();
    own = ownColumns(schema);
    Reading reading = opening.reading();
    List<Column> all =
        opening.columns(Format.PARQUET).isEmpty() ? own : opening.columns(Format.PARQUET);
    List<String> names = all.stream().map(Column::name).toList();
    Set<Integer> roots =
        reading.wanted().stream()
            .map(name -> Projection.rootOf(names, name))
            .collect(Collectors.toSet());
    columns =
        IntStream.range(0, all.size())
            .filter(at -> reading.use() != Reading.Use.VALUES || roots.contains(at))
            .mapToObj(all::get)
            .toList();
    Set<String> needed = columns.stream().map(Column::name).collect(Collectors.toSet());
    requested =
        new MessageType(
            schema.getName(),
            schema.getFields().stream().filter(field -> needed.contains(field.getName())).toList());
    nodes = Node.of(requested);
    Map<String, Node> byName =
        nodes.stream().collect(Collectors.toMap(node -> node.column().name(), node -> node));
    stored = columns.stream().map(column -> byName.get(column.name())).toArray(Node[]::new);
    constants = new Slice[columns.size()];
    widened = new boolean[columns.size()];
    for (int at = 0; at < columns.size(); at++) {
      Node node = stored[at];
      Bytes constant = new Bytes();
      PackedValues.write(
          columns.get(at), opening.constants().get(columns.get(at).name()), constant);
      constants[at] = constant;
      widened[at] = node != null && !node.column().sameType(columns.get(at));
    }
    row = new PackedRow(columns, reading.wanted());
    cast = new Cast(reading.spec());
    groups =
        IntStream.range(0, file.groups().size())
            .filter(at -> file.groups().get(at).getRowCount() > 0)
            .toArray();
  }

  private List<Column> ownColumns(MessageType schema) throws IOException {
    try {
      List<Column> found = Node.of(schema).stream().map(Node::column).toList();
      if (found.stream().map(Column::name).distinct().count() < found.size()) {
        throw badInput("%s names a column twice; give each column a name of its own.", file());
      }
      return found;
    } catch (RuntimeException e) {
      throw file.damaged("its schema", e);
    }
  }

  @Override
  public RowFormat format() {
    return ParquetFormat.INSTANCE;
  }

  @Override
  public boolean next() throws IOException {
    try {
      if (leftInGroup == 0 && !openGroup()) {
        return false;
      }
      leftInGroup--;
      number++;
      pack();
    } catch (IOException | RuntimeException e) {
      throw file.damaged("row group " + nextGroup, e);
    }
    if (row.bytes.length > MAX_ROW_BYTES) {
      throw badInput(
          "%s is larger than the limit of 32 MiB; leave a column out with --drop.", where());
    }
    return true;
  }

  private void pack() throws IOException {
    Bytes out = row.bytes.clear();
    flaw = null;
    for (int at = 0; at < stored.length; at++) {
      row.starts[at] = out.length;
      Node node = stored[at];
      if (node == null) {
        out.put(constants[at]);
      } else {
        requireNonNull(reader).read(node, out);
        if (widened[at]) {
          widen(node.column(), at);
        }
      }
    }
  }

  /** Gives the value that was just packed the type that its column has in the input as a whole. */
  private void widen(Column from, int at) {
    Column column = columns.get(at);
    Object value = PackedValues.read(from, row.bytes.array, row.starts[at]);
    row.bytes.length = row.starts[at];
    try {
      if (value instanceof Long whole
          && column.type() == Column.Type.DOUBLE
          && new BigDecimal(whole.doubleValue()).compareTo(BigDecimal.valueOf(whole)) != 0) {
        throw new Cast.Misfit(column, value);
      }
      PackedValues.write(
          column, cast.to(column, opening.reading().isNull(value) ? null : value), row.bytes);
    } catch (Cast.Misfit e) {
      flaw = e.getMessage();
      row.bytes.length = row.starts[at];
      row.bytes.put(Packed.NULL);
    }
  }

  private boolean openGroup() throws IOException {
    reader = null;
    while (nextGroup < groups.length && position() < stop) {
      BlockMetaData group = group(nextGroup++);
      if (opening.mayPass().test(path -> bounds(group, path))) {
        if (!nodes.isEmpty()) {
          reader =
              new GroupReader(
                  requested,
                  nodes,
                  file.read(groups[nextGroup - 1], requested),
                  file.metadata().getCreatedBy());
        }
        leftInGroup = group.getRowCount();
        return true;
      }
      notes.add(
          new Note(Note.Kind.UNREAD, "", group.getRowCount(), file().toString(), number + 1, ""));
      number += group.getRowCount();
    }
    return false;
  }

  private Bounds bounds(BlockMetaData group, String path) {
    Column column = Column.find(own, path).orElse(null);
    if (column == null) {
      return Bounds.of(opening.constants().get(path));
    }
    return opening.reading().spec().nulls().isEmpty()
            && Column.find(columns, path).filter(column::sameType).isPresent()
        ? GroupBounds.of(group, column, path)
        : Bounds.UNKNOWN;
  }

  private BlockMetaData group(int at) {
    return file.groups().get(groups[at]);
  }

  private long startOf(int at) {
    return at == groups.length ? opening.file().size() : group(at).getStartingPos();
  }

  @Override
  public boolean direct() {
    return IntStream.range(0, groups.length)
        .allMatch(at -> startOf(at) > 0 && startOf(at) < startOf(at + 1));
  }

  @Override
  public long position() {
    return startOf(nextGroup);
  }

  @Override
  public void moveTo(long start, long until, long rowsBefore) {
    while (nextGroup < groups.length && position() < start) {
      nextGroup++;
    }
    stop = until;
    number = rowsBefore;
  }

  @Override
  public List<Long> possibleStarts(long after) {
    return List.of(
        IntStream.range(0, groups.length)
            .mapToLong(this::startOf)
            .filter(start -> start > after)
            .findFirst()
            .orElse(opening.file().size()));
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public Path file() {
    return opening.file().path();
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public Slice row() {
    return row.bytes;
  }

  @Override
  public Slice content() {
    return Bytes.of(Values.json(fields()));
  }

  @Override
  public long offset() {
    return -1;
  }

  @Override
  public @Nullable Slice value(int column) {
    return row.value(column);
  }

  @Override
  public long integer(int column) {
    return row.integer(column);
  }

  @Override
  public boolean time(int column, Times times) {
    return row.time(column, times);
  }

  @Override
  public @Nullable Object get(int column) {
    return row.get(column);
  }

  @Override
  public boolean has(int column) {
    return row.has(column);
  }

  @Override
  public List<String> names() {
    return (opening.columns(Format.PARQUET).isEmpty() ? own : opening.columns(Format.PARQUET))
        .stream().map(Column::name).toList();
  }

  @Override
  public List<Column> schema() {
    String arrow = file.metadata().getKeyValueMetaData().get(ParquetFormat.ARROW_SCHEMA);
    return arrow == null ? own : ArrowSchemas.attach(arrow, own);
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    return PackedValues.readFields(columns, row.bytes.array, 0);
  }

  @Override
  public List<Note> notes() {
    return notes.list();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
