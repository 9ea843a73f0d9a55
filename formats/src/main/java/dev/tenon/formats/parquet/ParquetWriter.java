package dev.tenon.formats.parquet;

import dev.tenon.api.join.Compression;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Spares;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes batches as one Parquet file. */
final class ParquetWriter implements ColumnFormat.BatchWriter {
  /** By {@link Batch#bytes}. A row group lies in memory until it is complete. */
  private static final long GROUP_BYTES = 96 << 20;

  private static final int BOUND_BYTES = 64;

  /** All leaves end a page together, after so many rows or so many bytes of them. */
  private static final int PAGE_ROWS = 20_000;

  private static final int PAGE_BYTES = 8 << 20;

  /**
   * A set of open pages is some megabytes, which every block would otherwise leave as old garbage.
   */
  private static final Spares<List<OpenPage>> SPARE_PAGES = new Spares<>();

  private final List<Column> columns;
  private final @Nullable CopiedColumns copied;

  /** Of the columns that rows have. */
  private final MessageType schema;

  private final List<Node> nodes;

  private final LeafWriter[] leaves;

  /** By the path of a leaf that is an ordered category. */
  private final Map<ColumnDescriptor, Categories> orders = new HashMap<>();

  private final PageStore store;
  private final ParquetProperties properties =
      ParquetProperties.builder()
          .withSizeStatisticsEnabled(false)
          .withPageWriteChecksumEnabled(true)
          .withStatisticsTruncateLength(BOUND_BYTES)
          .withColumnIndexTruncateLength(BOUND_BYTES)
          .build();
  private final ParquetFileWriter file;
  private final List<OpenPage> open = SPARE_PAGES.take(ArrayList::new);
  private final Bytes pageRoom = new Bytes();

  private int pageRows;
  private long pageBytes;
  private long rows;
  private long bytes;
  private boolean closed;

  /** With copied columns, rows lack those, and row groups end where theirs do. */
  ParquetWriter(
      OutputStream out,
      List<Column> columns,
      Compression compression,
      @Nullable CopiedColumns copied)
      throws IOException {
    this.columns = columns;
    this.copied = copied;
    schema =
        Schemas.messageOf(
            columns.subList(copied == null ? 0 : copied.columns().size(), columns.size()));
    nodes = Node.of(schema);

    leaves = new LeafWriter[schema.getColumns().size()];
    while (open.size() < leaves.length) {
      open.add(new OpenPage());
    }
    columns.forEach(this::findOrders);
    store = new PageStore(Codecs.of(compression));
    file =
        new ParquetFileWriter(
            new Target(new BufferedOutputStream(out, 64 << 10)),
            Schemas.messageOf(columns),
            ParquetFileWriter.Mode.CREATE,
            GROUP_BYTES,
            0,
            null,
            properties);
    file.start();
  }

  private void findOrders(Column column) {
    List<@Nullable Categories> byLeaf = Categories.of(column);
    List<ColumnDescriptor> own = Schemas.messageOf(List.of(column)).getColumns();
    for (int leaf = 0; leaf < Math.min(byLeaf.size(), own.size()); leaf++) {
      Categories order = byLeaf.get(leaf);
      if (order != null) {
        if (!order.agreed()) {
          throw Categories.refusal(column.name());
        }
        orders.put(own.get(leaf), order);
      }
    }
  }

  @Override
  public long write(Batch batch) throws IOException {
    long written = 0;
    for (int from = 0, to; from < batch.size; from = to) {
      if (rows == 0) {
        beginGroup();
      }
      long groupRows = copied == null ? Long.MAX_VALUE : copied.rowsOfNext();
      to =
          (int)
              Math.min(
                  batch.endAt(from, PAGE_BYTES - pageBytes),
                  from + Math.min(PAGE_ROWS - pageRows, groupRows - rows));
      Batch piece = batch.slice(from, to).compact();
      long size = piece.bytes(0, piece.size);
      Levels.write(nodes, piece, leaves);
      written += size;
      rows += to - from;
      pageRows += to - from;
      pageBytes += size;
      if (pageRows == PAGE_ROWS || pageBytes >= PAGE_BYTES) {
        endPage();
      }
      if (copied == null ? bytes >= GROUP_BYTES : rows == groupRows) {
        endGroup();
      }
    }
    return written;
  }

  private void beginGroup() {
    int number = 0;
    for (ColumnDescriptor leaf : schema.getColumns()) {
      leaves[number] =
          new LeafWriter(
              leaf, open.get(number), new ChunkPages(leaf, store), leaves.length, orders.get(leaf));
      number++;
    }
  }

  private void endPage() throws IOException {
    for (int leaf = 0; pageRows > 0 && leaf < leaves.length; leaf++) {
      leaves[leaf].endPage(pageRows, pageRoom);
    }
    bytes += pageBytes;
    pageRows = 0;
    pageBytes = 0;
  }

  private void endGroup() throws IOException {
    if (rows == 0) {
      return;
    }
    endPage();
    file.startBlock(rows);
    if (copied != null) {
      copied.copyNext(file);
    }

    for (LeafWriter leaf : leaves) {
      leaf.end(file);
    }
    file.endBlock();
    store.clear();
    // Their dictionaries can then be collected.
    Arrays.fill(leaves, null);
    rows = 0;
    bytes = 0;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      endGroup();
      // Tables have their large leaves at different numbers, so a set that served them all would
      // grow.
      if (open.stream().mapToLong(OpenPage::bytes).sum() <= 2 * PAGE_BYTES) {
        SPARE_PAGES.give(open);
      }
      file.end(
          columns.stream().anyMatch(column -> column.arrow() != null)
              ? Map.of(ParquetFormat.ARROW_SCHEMA, ArrowSchemas.of(columns))
              : Map.of());
    }
  }

  private static final class Target extends PositionOutputStream implements OutputFile {
    private final OutputStream out;
    private long position;

    Target(OutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int oneByte) throws IOException {
      out.write(oneByte);
      position++;
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
      out.write(bytes, from, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      out.close();
    }

    @Override
    public PositionOutputStream create(long blockSize) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return this;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
