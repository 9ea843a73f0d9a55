package dev.tenon.formats.parquet;

import dev.tenon.api.join.Compression;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.ColumnFormat;
import dev.tenon.storage.FileBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/**
 * The first columns of an output that has each row of some row groups once, in their order. Their
 * pages need no decoding and encoding, which is most of a join's work: they are copied as they are.
 * Writers take the groups one after another, and are given only the other columns of each row.
 */
public final class CopiedColumns {
  private final List<Column> columns;
  private final List<ColumnDescriptor> leaves;
  private final List<Group> groups;
  private int next;

  /** The row groups of a file that start from one offset up to another. */
  public record Range(FileBytes file, long from, long to) {}

  private record Group(ParquetFile file, BlockMetaData metadata) {}

  private CopiedColumns(List<Column> columns, List<Group> groups) {
    this.columns = columns;
    this.groups = groups;
    leaves = Schemas.messageOf(columns).getColumns();
  }

  /**
   * Takes as many of these columns, from the first, as every file stores just as the output would.
   */
  public static CopiedColumns of(List<Range> ranges, List<Column> wanted, Compression compression)
      throws IOException {
    List<Group> groups = new ArrayList<>();
    int count = wanted.size();
    for (Range range : ranges) {
      if (range.file().size() == 0) {
        continue;
      }
      ParquetFile file = new ParquetFile(range.file());
      List<BlockMetaData> own =
          file.groups().stream()
              .filter(
                  group ->
                      group.getRowCount() > 0
                          && group.getStartingPos() >= range.from()
                          && group.getStartingPos() < range.to())
              .toList();
      own.forEach(group -> groups.add(new Group(file, group)));
      List<Column> stored =
          Node.of(file.metadata().getSchema()).stream().map(Node::column).toList();
      count =
          (int)
              wanted.stream()
                  .limit(count)
                  .takeWhile(
                      column ->
                          stored.contains(column.withArrow(null))
                              && hasLevelsOf(file.metadata().getSchema(), column)
                              && own.stream().allMatch(group -> fits(group, column, compression)))
                  .count();
    }
    return new CopiedColumns(wanted.subList(0, count), groups);
  }

  /**
   * Pages hold levels, which mean something else under another schema, as where a map's keys were
   * optional.
   */
  private static boolean hasLevelsOf(MessageType stored, Column column) {
    MessageType written = Schemas.messageOf(List.of(column));
    return written.getPaths().stream().allMatch(stored::containsPath)
        && written.getPaths().stream()
            .flatMap(
                path ->
                    IntStream.rangeClosed(1, path.length)
                        .mapToObj(depth -> Arrays.copyOf(path, depth)))
            .allMatch(
                path ->
                    stored.getType(path).getRepetition() == written.getType(path).getRepetition());
  }

  private static boolean fits(BlockMetaData group, Column column, Compression compression) {
    return Schemas.messageOf(List.of(column)).getColumns().stream()
        .allMatch(
            leaf ->
                chunkOf(group, leaf)
                    .filter(
                        chunk ->
                            chunk.getCodec() == Codecs.of(compression)
                                && chunk.getTotalSize() < 1 << 30
                                && chunk.getPrimitiveType().getPrimitiveTypeName()
                                    == leaf.getPrimitiveType().getPrimitiveTypeName()
                                && chunk.getPrimitiveType().getTypeLength()
                                    == leaf.getPrimitiveType().getTypeLength()
                                && chunk
                                    .getPrimitiveType()
                                    .columnOrder()
                                    .equals(leaf.getPrimitiveType().columnOrder())
                                && chunk.getStatistics() != null
                                && !chunk.getStatistics().isEmpty())
                    .isPresent());
  }

  private static Optional<ColumnChunkMetaData> chunkOf(BlockMetaData group, ColumnDescriptor leaf) {
    return group.getColumns().stream()
        .filter(chunk -> Arrays.equals(chunk.getPath().toArray(), leaf.getPath()))
        .findFirst();
  }

  public List<Column> columns() {
    return columns;
  }

  public long rows() {
    return groups.stream().mapToLong(group -> group.metadata().getRowCount()).sum();
  }

  /**
   * The rows of each block, which has whole groups. Empty if a group is far too large for a block.
   */
  public List<Integer> blocks(int maxRows, long maxBytes) {
    List<Integer> blocks = new ArrayList<>();
    long bytes = maxBytes;
    for (Group group : groups) {
      long rows = group.metadata().getRowCount();
      if (rows > maxRows || group.metadata().getTotalByteSize() / 4 > maxBytes) {
        return List.of();
      }
      if (bytes >= maxBytes || blocks.get(blocks.size() - 1) + rows > maxRows) {
        blocks.add(0);
        bytes = 0;
      }
      blocks.set(blocks.size() - 1, blocks.get(blocks.size() - 1) + (int) rows);
      bytes += group.metadata().getTotalByteSize();
    }
    return blocks;
  }

  /** For a block with all these columns, of which it takes rows without the copied ones. */
  public ColumnFormat.BatchWriter writer(
      OutputStream out, List<Column> all, Compression compression) throws IOException {
    return new ParquetWriter(out, all, compression, this);
  }

  long rowsOfNext() {
    return groups.get(next).metadata().getRowCount();
  }

  void copyNext(ParquetFileWriter out) throws IOException {
    Group group = groups.get(next++);
    for (ColumnDescriptor leaf : leaves) {
      ColumnChunkMetaData chunk = chunkOf(group.metadata(), leaf).orElseThrow();
      try (SeekableInputStream pages = group.file().checkedChunk(chunk)) {
        out.appendColumnChunk(leaf, pages, chunk, null, null, null);
      }
    }
  }
}
