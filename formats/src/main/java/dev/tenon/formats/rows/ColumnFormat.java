package dev.tenon.formats.rows;

import dev.tenon.api.join.Compression;
import dev.tenon.formats.batch.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * A format that stores columns. Its rows are read and written as batches, and have no bytes of
 * their own.
 */
public interface ColumnFormat extends RowFormat {
  BatchWriter writer(OutputStream file, List<Column> columns, Compression compression)
      throws IOException;

  /** Closing it ends the file. */
  interface BatchWriter extends Closeable {
    /** Returns the rows' {@link Batch#bytes size}. */
    long write(Batch batch) throws IOException;
  }
}
