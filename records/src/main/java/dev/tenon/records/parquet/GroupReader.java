package dev.tenon.records.parquet;

import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Rows;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Puts the values of a row group together from their leaves, and packs them. */
final class GroupReader {
  private final LeafReader[] leaves;

  /** The nodes are those of the schema. */
  GroupReader(MessageType schema, List<Node> nodes, PageReadStore pages, @Nullable String writer)
      throws IOException {
    List<ColumnDescriptor> descriptors = schema.getColumns();
    leaves = new LeafReader[descriptors.size()];
    for (Deque<Node> left = new ArrayDeque<>(nodes); !left.isEmpty(); ) {
      Node node = left.remove();
      left.addAll(node.children());
      if (node.children().isEmpty()) {
        ColumnDescriptor descriptor = descriptors.get(node.firstLeaf());
        leaves[node.firstLeaf()] =
            new LeafReader(node.column(), descriptor, pages.getPageReader(descriptor), writer);
      }
    }
  }

  /** Appends a column's next value. */
  void read(Node node, Bytes out) throws IOException {
    if (node.children().isEmpty()) {
      leaves[node.firstLeaf()].copy(out);
    } else {
      readNested(node, out);
    }
  }

  private void readNested(Node node, Bytes out) throws IOException {
    LeafReader first = leaves[node.firstLeaf()];
    boolean struct = node.column().type() == Column.Type.STRUCT;
    if (first.definition() < node.defined()) {
      out.put(Packed.NULL);
      skipLeaves(node);
    } else if (struct) {
      readChildren(node, out.put(Packed.PRESENT));
    } else if (first.definition() == node.defined()) {
      Packed.putCount(0, out);
      skipLeaves(node);
    } else {
      int place = Packed.putCount(0, out);
      int count = 0;
      do {
        readChildren(node, out);
        count++;
      } while (first.repetition() == node.repeated() && out.length <= Rows.MAX_ROW_BYTES);
      Bytes.INT.set(out.array, place, count);
    }
  }

  private void readChildren(Node node, Bytes out) throws IOException {
    for (int child = 0; child < node.children().size(); child++) {
      read(node.children().get(child), out);
    }
  }

  /** Each leaf has one entry for a value that is null or empty. */
  private void skipLeaves(Node node) throws IOException {
    for (int leaf = node.firstLeaf(); leaf < node.endLeaf(); leaf++) {
      leaves[leaf].skip();
    }
  }
}
