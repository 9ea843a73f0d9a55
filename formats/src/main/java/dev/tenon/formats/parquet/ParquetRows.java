package dev.tenon.formats.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.VectorValues;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a Parquet file, in batches, with the columns and types of their input as a whole. It
 * reads no other columns, and no row group that the filter rules out.
 */
final class ParquetRows implements SplittableRows, BatchRows {
  private final Opening opening;
  private final ParquetFile file;
  private final FileColumns own;

  private final List<Column> columns;

  /** By column: its place among the nodes, or -1 if the file lacks it and it has a constant. */
  private final int[] stored;

  private final Batch constants;

  /** By column, where this file has another type than the input. */
  private final @Nullable Widening[] widenings;

  /** The place of the column that numbers the rows, or -1. */
  private final int rangeColumn;

  private final WantedColumn[] wanted;

  /** The numbers of the row groups that have rows. */
  private final int[] groups;

  private final Notes notes = new Notes();
  private final GroupReader reader;
  private int nextGroup;
  private int batchRows;
  private long leftInGroup;

  /**
   * The rows of the file up to the end of the group in hand. A range of the file counts {@link
   * #number} from its own start.
   */
  private long groupEnd;

  private long stop = Long.MAX_VALUE;
  private Batch batch = new Batch(List.of(), 0);
  private final Map<Integer, String> flaws = new HashMap<>();

  /** The number of the row before the batch. */
  private long before;

  private int row = -1;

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
    MessageType requested =
        new MessageType(
            schema.getName(),
            schema.getFields().stream().filter(field -> needed.contains(field.getName())).toList());
    List<Node> nodes = Node.of(requested);
    reader = new GroupReader(file, requested, nodes);
    stored =
        columns.stream()
            .map(Column::name)
            .mapToInt(name -> requested.containsField(name) ? requested.getFieldIndex(name) : -1)
            .toArray();
    constants =
        ColumnsBuilder.row(
            columns,
            columns.stream()
                .<@Nullable Object>map(column -> opening.constants().get(column.name()))
                .toList());
    widenings = new Widening[columns.size()];
    Map<String, Column> owned =
        own.all.stream().collect(Collectors.toMap(Column::name, column -> column));
    for (int at = 0; at < columns.size(); at++) {
      Column from = owned.get(columns.get(at).name());
      widenings[at] =
          from == null || from.sameType(columns.get(at))
              ? null
              : new Widening(from, columns.get(at), reading);
    }
    rangeColumn =
        own.range == null
            ? -1
            : columns.stream().map(Column::name).toList().indexOf(own.range.column().name());
    wanted =
        reading.wanted().stream()
            .map(path -> new WantedColumn(columns, path))
            .toArray(WantedColumn[]::new);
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
    if (row + 1 == batch.size && !readBatch()) {
      return false;
    }
    row++;
    return true;
  }

  @Override
  public BatchRows batches() {
    return this;
  }

  @Override
  public int @Nullable [] nextBatch() throws IOException {
    return readBatch() ? Vector.range(0, batch.size) : null;
  }

  private boolean readBatch() throws IOException {
    before += batch.size;
    batch = new Batch(List.of(), 0);
    row = -1;
    flaws.clear();
    try {
      if (leftInGroup == 0 && !openGroup()) {
        return false;
      }
      batch = read((int) Math.min(leftInGroup, batchRows));
    } catch (IOException | RuntimeException e) {
      throw file.damaged("row group " + nextGroup, e);
    }
    leftInGroup -= batch.size;
    seek(batch.firstRowOver(MAX_ROW_BYTES));
    if (row >= 0) {
      throw badInput(
          "%s is larger than the limit of 32 MiB; leave a column out with --drop.", where());
    }
    return true;
  }

  private Batch read(int rows) throws IOException {
    List<Vector> found = reader.read(rows);
    List<Vector> all = new ArrayList<>();
    for (int at = 0; at < stored.length; at++) {
      Vector values;
      if (stored[at] >= 0) {
        values = found.get(stored[at]);
      } else if (at == rangeColumn) {
        long first = groupEnd - leftInGroup;
        values =
            Vector.of(
                LongStream.range(first, first + rows).map(requireNonNull(own.range)::at).toArray());
      } else {
        values = constants.column(at).pick(new int[rows]);
      }
      Widening widening = widenings[at];
      all.add(widening == null ? values : widening.apply(values, flaws));
    }
    return new Batch(all, rows);
  }

  @Override
  public Batch batch() {
    return batch;
  }

  @Override
  public void seek(int other) {
    row = other;
  }

  @Override
  public int current() {
    return row;
  }

  @Override
  public boolean hasFlaws() {
    return !flaws.isEmpty();
  }

  @Override
  public @Nullable Plain plain(int column) {
    WantedColumn one = wanted[column];
    return one.root < 0 || one.inside != null
        ? null
        : new Plain(one.column, batch.column(one.root));
  }

  private boolean openGroup() throws IOException {
    while (nextGroup < groups.length && position() < stop) {
      BlockMetaData group = group(nextGroup++);
      groupEnd += group.getRowCount();
      if (opening.mayPass().test(path -> bounds(group, path))) {
        batchRows = Math.min(Batch.ROWS, reader.begin(group));
        leftInGroup = group.getRowCount();
        return true;
      }
      notes.add(
          new Note(Note.Kind.UNREAD, "", group.getRowCount(), file().toString(), before + 1, ""));
      before += group.getRowCount();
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
    before = rowsBefore;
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
    return flaws.isEmpty() ? null : flaws.get(row);
  }

  @Override
  public Path file() {
    return opening.file().path();
  }

  @Override
  public long number() {
    return before + row + 1;
  }

  @Override
  public Slice row() {
    throw new IllegalStateException("A row of columns has no bytes of its own.");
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
    return wanted[column].value(batch, row);
  }

  @Override
  public long integer(int column) {
    return wanted[column].integer(batch, row);
  }

  @Override
  public boolean time(int column, Times times) {
    return wanted[column].time(batch, row, times);
  }

  @Override
  public @Nullable Object get(int column) {
    return wanted[column].get(batch, row);
  }

  @Override
  public boolean has(int column) {
    return wanted[column].root >= 0;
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
    return VectorValues.fields(columns, batch, row);
  }

  @Override
  public List<Note> notes() {
    return notes.list();
  }

  @Override
  public void close() {
    reader.close();
  }
}
