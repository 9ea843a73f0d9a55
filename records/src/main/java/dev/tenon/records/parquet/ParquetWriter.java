package dev.tenon.records.parquet;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Compression;
import dev.tenon.records.rows.Column;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Takes whole packed rows, and writes them as one Parquet file when it is closed. */
final class ParquetWriter extends OutputStream {
  /** Of packed rows. A row group lies in memory until it is complete. */
  private static final long GROUP_BYTES = 96 << 20;

  private static final int BOUND_BYTES = 64;

  /** All leaves end a page together, after so many rows or so many bytes of them. */
  private static final int PAGE_ROWS = 20_000;

  private static final int PAGE_BYTES = 8 << 20;

  private final List<Column> columns;
  private final @Nullable CopiedColumns copied;

  /** Of the columns that rows have. */
  private final MessageType schema;

  private final Node[] nodes;

  /** By leaf, whether its values are packed as bytes. */
  private final boolean[] isBytes;

  private final LeafWriter[] leaves;

  /** By the path of a leaf that is an ordered category. */
  private final Map<ColumnDescriptor, Categories> orders = new HashMap<>();

  private final CompressionCodecName codec;
  private final ParquetProperties properties =
      ParquetProperties.builder()
          .withSizeStatisticsEnabled(false)
          .withPageWriteChecksumEnabled(true)
          .withStatisticsTruncateLength(BOUND_BYTES)
          .build();
  private final ParquetFileWriter file;
  private @Nullable ColumnChunkPageWriteStore pages;
  private int pageRows;
  private int pageBytes;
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
    nodes = Node.of(schema).toArray(Node[]::new);
    leaves = new LeafWriter[schema.getColumns().size()];
    isBytes = new boolean[leaves.length];
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      isBytes[leaf] =
          Packed.isBytes(Schemas.columnOf(schema.getColumns().get(leaf).getPrimitiveType()));
    }
    columns.forEach(this::findOrders);
    codec = Codecs.of(compression);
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
  public void write(int oneByte) {
    throw new UnsupportedOperationException("Only whole rows can be written.");
  }

  @Override
  public void write(byte[] packed, int from, int length) throws IOException {
    for (int at = from; at < from + length; ) {
      if (pages == null) {
        beginGroup();
      }
      int start = at;
      for (Node node : nodes) {
        at = write(node, packed, at, 0, 0);
      }
      rows++;
      pageBytes += at - start;
      if (++pageRows == PAGE_ROWS || pageBytes >= PAGE_BYTES) {
        endPage();
      }
      if (copied != null && rows == copied.rowsOfNext()) {
        endGroup();
      }
    }
    bytes += length;
    if (copied == null && bytes >= GROUP_BYTES) {
      endGroup();
    }
  }

  private void beginGroup() {
    ColumnChunkPageWriteStore group =
        new ColumnChunkPageWriteStore(
            new Codecs().getCompressor(codec),
            schema,
            HeapByteBufferAllocator.getInstance(),
            BOUND_BYTES,
            true);
    Arrays.setAll(
        leaves,
        leaf ->
            new LeafWriter(
                schema.getColumns().get(leaf),
                group.getPageWriter(schema.getColumns().get(leaf)),
                orders.get(schema.getColumns().get(leaf))));
    pages = group;
  }

  private void endPage() throws IOException {
    for (int leaf = 0; pageRows > 0 && leaf < leaves.length; leaf++) {
      leaves[leaf].endPage(pageRows);
    }
    pageRows = 0;
    pageBytes = 0;
  }

  private void endGroup() throws IOException {
    if (pages == null) {
      return;
    }
    endPage();
    for (LeafWriter leaf : leaves) {
      leaf.end();
    }
    file.startBlock(rows);
    if (copied != null) {
      copied.copyNext(file);
    }

    pages.flushToFileWriter(file);
    file.endBlock();
    pages.close();
    pages = null;
    rows = 0;
    bytes = 0;
  }

  /** Returns where the next value starts. The definition level is that of what holds this value. */
  private int write(Node node, byte[] row, int at, int repetition, int outer) {
    if (row[at] == Packed.NULL) {
      if (node.defined() == outer) {
        throw badInput(
            "'%s' is null in a row, although the first files promise that it never is.",
            node.column().name());
      }
      writeNulls(node, repetition, outer);
      return at + 1;
    }
    return node.children().isEmpty()
        ? writeLeaf(node, row, at, repetition)
        : writeNested(node, row, at, repetition);
  }

  private void writeNulls(Node node, int repetition, int definition) {
    for (int leaf = node.firstLeaf(); leaf < node.endLeaf(); leaf++) {
      leaves[leaf].addNull(repetition, definition);
    }
  }

  private int writeNested(Node node, byte[] row, int at, int repetition) {
    boolean struct = node.column().type() == Column.Type.STRUCT;
    int items = struct ? 1 : Packed.count(row, at);
    int next = struct ? at + 1 : Packed.content(at);
    if (items == 0) {
      writeNulls(node, repetition, node.defined());
    }
    for (int item = 0; item < items; item++) {
      for (int child = 0; child < node.children().size(); child++) {
        next =
            write(
                node.children().get(child),
                row,
                next,
                item == 0 ? repetition : node.repeated(),
                struct ? node.defined() : node.defined() + 1);
      }
    }
    return next;
  }

  private int writeLeaf(Node node, byte[] row, int at, int repetition) {
    LeafWriter leaf = leaves[node.firstLeaf()];
    if (!isBytes[node.firstLeaf()]) {
      leaf.addNumber(Packed.number(row, at), repetition);
      return at + 1 + Long.BYTES;
    }
    int end = Packed.content(at) + Packed.count(row, at);
    if (node.column().type() == Column.Type.DECIMAL) {
      byte[] fixed =
          resized(Arrays.copyOfRange(row, Packed.content(at), end), Schemas.length(node.column()));
      leaf.addBytes(fixed, 0, fixed.length, repetition);
    } else {
      leaf.addBytes(row, Packed.content(at), end - Packed.content(at), repetition);
    }
    return end;
  }

  /** The same number in two's complement, in so many bytes. */
  private static byte[] resized(byte[] number, int length) {
    byte[] fixed = new byte[length];
    Arrays.fill(fixed, (byte) (number.length > 0 && number[0] < 0 ? -1 : 0));
    int kept = Math.min(length, number.length);
    System.arraycopy(number, number.length - kept, fixed, length - kept, kept);
    return fixed;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      endGroup();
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
