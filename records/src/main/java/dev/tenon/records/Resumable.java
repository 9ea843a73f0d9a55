package dev.tenon.records;

import java.io.IOException;

/** What a {@link RowRange} needs of a format to read on from the middle of a file. */
interface Resumable extends Rows {
  Window window();

  /** Whether offsets in the window are offsets in the file. */
  boolean direct();

  /** Makes the next row's number follow this one. */
  void countFrom(long number);

  /** Where a row probably starts in bytes from the middle of the file: from 1 to their length. */
  int likelyStart(Slice sample) throws IOException;
}
