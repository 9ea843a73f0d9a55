package dev.tenon.formats.parquet;

import dev.tenon.storage.bytes.Buffers;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Holds the packed pages of a row group until that is complete. */
final class PageStore {
  private static final int FIRST_SLAB = 64 << 10;
  private static final int SLAB = 4 << 20;

  final CompressionCodecName codec;
  private final List<byte[]> slabs = new ArrayList<>();

  /** It appends to the last slab. */
  private final Bytes out = new Bytes(0);

  PageStore(CompressionCodecName codec) {
    this.codec = codec;
  }

  /** The result holds until {@link #clear}. */
  BytesInput add(Slice page) throws IOException {
    int most = Codecs.mostPacked(page.length);
    if (out.array.length - out.length < most) {
      out.clear().array = Buffers.take(Math.max(most, slabs.isEmpty() ? FIRST_SLAB : SLAB));
      slabs.add(out.array);
    }
    int start = out.length;
    Codecs.pack(codec, page, out);
    return BytesInput.from(out.array, start, out.length - start);
  }

  void clear() {
    slabs.forEach(Buffers::give);
    slabs.clear();
    out.clear().array = new byte[0];
  }
}
