package dev.tenon.formats.parquet;

import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * The footers that this process has parsed last. A job opens a file several times, and parsing is
 * most of what that costs. A footer is known by its bytes, so a file that changes is parsed anew.
 */
final class Footers {
  private static final int KEPT = 64;

  private record Parsed(ByteBuffer tail, ParquetMetadata footer) {}

  private static final Map<Path, Parsed> LATEST =
      Collections.synchronizedMap(
          new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Path, Parsed> eldest) {
              return size() > KEPT;
            }
          });

  private Footers() {}

  /** The tail is the file's last bytes. A footer that reaches beyond them is not kept. */
  static ParquetMetadata of(Path file, byte[] tail, IOSupplier<ParquetMetadata> parser)
      throws IOException {
    Parsed known = LATEST.get(file);
    if (known != null && known.tail.equals(ByteBuffer.wrap(tail))) {
      return known.footer;
    }
    ParquetMetadata footer = parser.get();
    if ((int) Bytes.INT.get(tail, tail.length - 8) <= tail.length - 8) {
      LATEST.put(file, new Parsed(ByteBuffer.wrap(tail), footer));
    }
    return footer;
  }
}
