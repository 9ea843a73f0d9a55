package dev.tenon.records.rows;

import dev.tenon.records.bytes.Slice;
import dev.tenon.records.bytes.Window;
import java.util.List;

/** Rows that can also be read on from the middle of their file. */
public interface SplittableRows extends Rows {
  Window window();

  /**
   * Whether offsets in the window are offsets in the file, which they are not once it is unpacked
   * or transcoded.
   */
  boolean direct();

  /** Makes the next row's number follow this one. */
  void countFrom(long number);

  /**
   * Where the first row after the sample's first byte may start, as far as these bytes from the
   * middle of the file tell. The likeliest place comes first.
   */
  List<Integer> possibleStarts(Slice sample);
}
