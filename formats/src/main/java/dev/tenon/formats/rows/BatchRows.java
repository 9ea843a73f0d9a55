package dev.tenon.formats.rows;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a file of columns, a batch at a time. It takes the place of {@link Rows#next}, and
 * its {@link Rows} then show whichever row is sought.
 */
public interface BatchRows {
  /** Moves on, and returns the batch's rows that are chosen or have a flaw, or null at the end. */
  int @Nullable [] nextBatch() throws IOException;

  /** Returns all rows of the batch, with the columns that the reading asks for. */
  Batch batch();

  /** Makes a row of the batch the current one. The rows' numbers follow one another. */
  void seek(int row);

  int current();

  boolean hasFlaws();

  /**
   * Returns a wanted column, unless it is a field, is absent, or has values that an option changes.
   */
  @Nullable Plain plain(int wanted);

  /** A column as its file has it. */
  record Plain(Column column, Vector values) {}
}
