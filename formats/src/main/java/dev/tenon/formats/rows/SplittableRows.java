package dev.tenon.formats.rows;

import java.io.IOException;
import java.util.List;

/** Rows that can also be read on from the middle of their file. */
public interface SplittableRows extends Rows {
  /** False for a file that must be read from its start, as one that is unpacked or transcoded. */
  boolean direct();

  /** Whether the file says that it has no rows. Its writer may then have guessed the types. */
  default boolean statesNoRows() {
    return false;
  }

  /** Where in the file the rows lie that are still to come. */
  @Override
  long position();

  /**
   * Reads only the rows that start from one offset up to another.
   *
   * @param start a row's, or 0 to go on from here
   * @param rowsBefore the number that the next row's is to follow
   */
  void moveTo(long start, long stop, long rowsBefore) throws IOException;

  /** Where the first row after an offset may start: at least one place, and the likeliest first. */
  List<Long> possibleStarts(long after) throws IOException;
}
