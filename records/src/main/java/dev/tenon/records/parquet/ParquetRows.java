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
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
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
  private final FileColumns own;

  private final List<Column> columns;
  private final MessageType requested;
  private final List<Node> nodes;

  /** By column: how the file stores it, or null if the file lacks it and it has a constant. */
  private final @Nullable Node[] stored;

  private final Slice[] constants;

  /** By column, its type in this file where that is another than the input's. */
  private final @Nullable Column[] narrower;

  /** The place of the column that numbers the rows, or -1. */
  private final int rangeColumn;

  private final PackedRow row;
  private final Cast cast;

  /** The numbers of the row groups that have rows. */
  private final int[] groups;

  private final Notes notes = new Notes();
  private @Nullable GroupReader reader;
  private int nextGroup;
  private long leftInGroup;

  /**
   * The rows of the file up to the end of the group in hand. A range of the file counts {@link
   * #number} from its own start.
   */
  private long groupEnd;

  private long stop = Long.MAX_VALUE;
  private long number;
  private @Nullable String flaw;

  ParquetRows(Opening opening) throws IOException {
    this.opening = opening;
    file = new ParquetFile(opening.file());
    MessageType schema = file.metadata().getSchema();
    own = new FileColumns(file, opening);
    Reading reading = opening.reading();

    List<Column> all =
        opening.columns(Format.PARQUET).isEmpty() ? own.all : opening.columns(Format.PARQUET);
    List<String> names = all.stream().map(Column::name).toList();
    Set<Integer> roots =
        reading.wanted().stream()
            .map(name -> Projection.rootOf(names, name))
            .collect(Collectors.toSet());
    columns =
        IntStream.range(0, all.size())
            .filter(
                at ->
                    reading.use() != Reading.Use.VALUES
                        || roots.contains(at)
                        || mayMisfit(all.get(at)))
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
    narrower = new Column[columns.size()];
    Map<String, Column> owned =
        own.all.stream().collect(Collectors.toMap(Column::name, column -> column));
    for (int at = 0; at < columns.size(); at++) {
      Column from = owned.get(columns.get(at).name());
      Bytes constant = new Bytes();
      PackedValues.write(
          columns.get(at), opening.constants().get(columns.get(at).name()), constant);
      constants[at] = constant;
      narrower[at] = from == null || from.sameType(columns.get(at)) ? null : from;
    }
    rangeColumn =
        own.range == null
            ? -1
            : columns.stream().map(Column::name).toList().indexOf(own.range.column().name());
    row = new PackedRow(columns, reading.wanted());
    cast = new Cast(reading.spec());
    groups =
        IntStream.range(0, file.groups().size())
            .filter(at -> file.groups().get(at).getRowCount() > 0)
            .toArray();
  }

  /**
   * A value that does not fit its column's wider type makes the row invalid, so every reader of the
   * row must look at it, whichever columns it wants.
   */
  private boolean mayMisfit(Column column) {
    return Column.find(own.all, column.name())
        .filter(from -> !from.sameType(column) && from.type() != Column.Type.NULL)
        .filter(from -> !(from.type().isInteger() && column.type().isInteger()))
        .isPresent();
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
      if (node != null) {
        requireNonNull(reader).read(node, out);
      } else if (at == rangeColumn) {
        Packed.putNumber(requireNonNull(own.range).at(groupEnd - leftInGroup - 1), out);
      } else {
        out.put(constants[at]);
      }
      Column from = narrower[at];
      if (from != null) {
        widen(from, at);
      }
    }
  }

  /** Gives the value that was just packed the type that its column has in the input as a whole. */
  private void widen(Column from, int at) {
    Column column = columns.get(at);
    Object value = PackedValues.read(from, row.bytes.array, row.starts[at]);
    row.bytes.length = row.starts[at];
    try {
      value = opening.reading().isNull(value) ? null : value;
      refuseRounding(column, value);
      PackedValues.write(column, cast.to(column, value), row.bytes);
    } catch (Cast.Misfit e) {
      flaw = e.getMessage();
      row.bytes.length = row.starts[at];
      row.bytes.put(Packed.NULL);
    }
  }

  /** An integer is rounded to a double only where {@code --type} has asked for one. */
  private void refuseRounding(Column column, @Nullable Object value) {
    if (value == null || opening.reading().spec().types().containsKey(column.name())) {
      return;
    }
    if (column.type() == Column.Type.DOUBLE
        && (value instanceof Long || value instanceof BigDecimal)) {
      Number whole = (Number) value;
      if (new BigDecimal(whole.doubleValue()).compareTo(new BigDecimal(whole.toString())) != 0) {
        throw new Cast.Misfit(column, value);
      }
    }
    for (int at = 0; at < column.fields().size(); at++) {
      Column field = column.fields().get(at);
      Collection<?> inner =
          value instanceof Map<?, ?> struct
              ? Collections.singleton(struct.get(field.name()))
              : value instanceof Values.Entries map
                  ? (at == 0 ? map.keys() : map.values())
                  : value instanceof List<?> items ? items : List.of();
      inner.forEach(item -> refuseRounding(field.named(column.name() + "." + field.name()), item));
    }
  }

  private boolean openGroup() throws IOException {
    reader = null;
    while (nextGroup < groups.length && position() < stop) {
      BlockMetaData group = group(nextGroup++);
      groupEnd += group.getRowCount();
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
    Column column = Column.find(own.all, path).orElse(null);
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
      groupEnd += group(nextGroup++).getRowCount();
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
    return (opening.columns(Format.PARQUET).isEmpty() ? own.all : opening.columns(Format.PARQUET))
        .stream().map(Column::name).toList();
  }

  @Override
  public List<Column> schema() {
    if (opening.reading().shape() == null) {
      // Only a planner needs the order of categories.
      try {
        return own.ordered();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return statesNoRows() ? List.of() : own.described();
  }

  @Override
  public boolean statesNoRows() {
    return groups.length == 0;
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
