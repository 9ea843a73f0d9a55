package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Nested;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Column;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;

/**
 * Reads some columns of a file's row groups as batches, and puts nested values together from their
 * leaves.
 */
final class GroupReader {
  /** With more leaves, buffers that last would take too much of the heap. */
  private static final int MANY_LEAVES = 64;

  private final ParquetFile file;
  private final List<ColumnDescriptor> descriptors;
  private final List<Node> nodes;
  private final LeafReader[] leaves;
  private final Vector[] values;

  /** The nodes are those of the schema. */
  GroupReader(ParquetFile file, MessageType schema, List<Node> nodes) {
    this.file = file;
    this.nodes = nodes;
    descriptors = schema.getColumns();
    leaves = new LeafReader[descriptors.size()];
    values = new Vector[leaves.length];
    for (Deque<Node> left = new ArrayDeque<>(nodes); !left.isEmpty(); ) {
      Node node = left.remove();
      left.addAll(node.children());
      if (node.children().isEmpty()) {
        leaves[node.firstLeaf()] =
            new LeafReader(
                file,
                node.column(),
                descriptors.get(node.firstLeaf()),
                leaves.length > MANY_LEAVES);
      }
    }
  }

  /** Turns to a row group, and returns how many of its rows make a batch of a good size. */
  int begin(BlockMetaData group) throws IOException {
    Map<ColumnPath, ColumnChunkMetaData> byPath = new HashMap<>();
    group.getColumns().forEach(chunk -> byPath.put(chunk.getPath(), chunk));
    List<ColumnChunkMetaData> chunks = new ArrayList<>();
    double bytes = 1;
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      ColumnChunkMetaData chunk = byPath.get(ColumnPath.get(descriptors.get(leaf).getPath()));
      if (chunk == null) {
        throw new Codecs.Damage("a row group lacks a column");
      }
      leaves[leaf].begin(chunk);
      chunks.add(chunk);
      bytes +=
          Math.max(
              (double) chunk.getTotalUncompressedSize(),
              (double) Long.BYTES * chunk.getValueCount());
    }
    file.expect(chunks);
    return (int)
        Math.max(1, Math.min(Integer.MAX_VALUE, Batch.BYTES / bytes * group.getRowCount()));
  }

  /** Returns a vector for each node. */
  List<Vector> read(int rows) throws IOException {
    for (int leaf = 0; leaf < leaves.length; leaf++) {
      values[leaf] = leaves[leaf].read(rows);
    }
    return assemble(nodes, 0, 0, rows).columns;
  }

  /**
   * Builds the vectors of some fields. A leaf's entry begins a row of them if it repeats at this
   * level or an outer one, and is defined at least this far.
   */
  private Batch assemble(List<Node> fields, int repetition, int definition, int rows)
      throws IOException {
    List<Vector> columns = new ArrayList<>();
    for (Node node : fields) {
      Vector column = assemble(node, repetition, definition);
      if (column.size != rows) {
        throw new Codecs.Damage("its columns do not have the same rows");
      }
      columns.add(column);
    }
    return new Batch(columns, rows);
  }

  private Vector assemble(Node node, int repetition, int definition) throws IOException {
    LeafReader leaf = leaves[node.firstLeaf()];
    if (node.children().isEmpty()) {
      Vector present = values[node.firstLeaf()];
      return leaf.definitions == null || present.size == leaf.entries
          ? present
          : present.pick(picks(leaf, Integer.MAX_VALUE, definition, node.defined()));
    }
    int[] picks = picks(leaf, repetition, definition, node.defined());
    int count = 0;
    for (int pick : picks) {
      count += ~pick >>> 31;
    }
    int[] starts =
        node.column().type() == Column.Type.STRUCT ? null : starts(leaf, node, repetition, count);
    Batch fields =
        starts == null
            ? assemble(node.children(), repetition, node.defined(), count)
            : assemble(node.children(), node.repeated(), node.defined() + 1, starts[count]);
    return new Vector(new Nested(starts, fields, count), count == picks.length ? null : picks);
  }

  /** Numbers the rows that are not null, which are those that reach the last level. */
  private static int[] picks(LeafReader leaf, int repetition, int definition, int present) {
    int[] picks = new int[leaf.entries + 1];
    int[] levels = leaf.definitions;
    boolean all = leaf.repetitions.length == 0 || repetition == Integer.MAX_VALUE;
    int rows = 0;
    int count = 0;
    for (int at = 0; at < leaf.entries; at++) {
      int level = levels == null ? present : levels[at];
      if ((all || leaf.repetitions[at] <= repetition) && level >= definition) {
        int isNull = (level - present) >> 31;
        picks[rows++] = count | isNull;
        count += 1 + isNull;
      }
    }
    return Arrays.copyOf(picks, rows);
  }

  private static int[] starts(LeafReader leaf, Node node, int repetition, int lists) {
    int[] starts = new int[lists + 1];
    int[] levels = leaf.definitions;
    int list = 0;
    int items = 0;
    for (int at = 0; at < leaf.entries; at++) {
      int level = levels == null ? Integer.MAX_VALUE : levels[at];
      list += leaf.repetitions[at] <= repetition && level >= node.defined() ? 1 : 0;
      items += leaf.repetitions[at] <= node.repeated() && level > node.defined() ? 1 : 0;
      starts[list] = items;
    }
    return starts;
  }

  void close() {
    for (LeafReader leaf : leaves) {
      leaf.close();
    }
  }
}
