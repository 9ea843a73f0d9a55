package dev.tenon.engine.scan;

import dev.tenon.engine.keys.KeyRow;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives the bytes of the rows that keys point to. */
public interface RowSource {
  void copy(KeyRow row, Bytes out) throws IOException;

  /** The same bytes, in the spare buffer unless they are at hand. */
  default Slice view(KeyRow row, Bytes spare) throws IOException {
    copy(row, spare.clear());
    return spare;
  }

  /**
   * Reads a little of the rows that are about to be copied, and returns a sum that keeps those
   * reads from being compiled away.
   */
  default int prefetch(@Nullable KeyRow[] rows, int count) throws IOException {
    return 0;
  }
}
