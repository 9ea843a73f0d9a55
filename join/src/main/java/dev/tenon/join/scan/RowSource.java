package dev.tenon.join.scan;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.bytes.Bytes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives the bytes of the rows that keys point to. */
public interface RowSource {
  void copy(KeyRow row, Bytes out) throws IOException;

  /**
   * Reads a little of the rows that are about to be copied, and returns a sum that keeps those
   * reads from being compiled away.
   */
  default int prefetch(@Nullable KeyRow[] rows, int count) throws IOException {
    return 0;
  }
}
