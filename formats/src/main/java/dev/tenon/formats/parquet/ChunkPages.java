package dev.tenon.formats.parquet;

import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;

/** The packed pages of one leaf, which wait here until their row group is complete. */
final class ChunkPages {
  private record Page(
      BytesInput packed,
      int size,
      int entries,
      int rows,
      Statistics<?> statistics,
      Encoding encoding) {}

  private final ColumnDescriptor leaf;
  private final PageStore store;
  private final List<Page> pages = new ArrayList<>();

  /** All leaves of a file share the store. */
  ChunkPages(ColumnDescriptor leaf, PageStore store) {
    this.leaf = leaf;
    this.store = store;
  }

  void add(Slice page, int entries, int rows, Statistics<?> statistics, Encoding encoding)
      throws IOException {
    pages.add(new Page(store.add(page), page.length, entries, rows, statistics, encoding));
  }

  /** Writes them after a dictionary of so many entries, if it has any. */
  void writeTo(ParquetFileWriter file, Slice dictionary, int entries) throws IOException {
    file.startColumn(leaf, pages.stream().mapToLong(Page::entries).sum(), store.codec);
    if (entries > 0) {
      file.writeDictionaryPage(
          new DictionaryPage(store.add(dictionary), dictionary.length, entries, Encoding.PLAIN));
    }
    for (Page page : pages) {
      file.writeDataPage(
          page.entries,
          page.size,
          page.packed,
          page.statistics,
          page.rows,
          Encoding.RLE,
          Encoding.RLE,
          page.encoding);
    }
    file.endColumn();
  }
}
