package dev.tenon.formats.parquet;

import dev.tenon.formats.batch.Batch;
import dev.tenon.storage.bytes.Buffers;
import dev.tenon.storage.bytes.Slice;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The pages of one leaf, checked and unpacked one at a time. Its buffers serve all row groups. */
final class Pages extends InputStream {
  /** Most headers of pages are no longer. */
  private static final int HEADER_BYTES = 4096;

  private final ParquetFile file;
  private final boolean thrifty;

  /** The content of the page in hand, with {@link Hybrid#SLACK}. */
  byte[] content = {};

  /** One data page after another is unpacked into this. */
  private byte[] buffer = {};

  // These bytes of the file have been read, and end at an offset.
  private byte[] stored = {};
  private int position;
  private int limit;
  private long offset;

  private long chunkEnd;
  private long chunkBytes;
  private CompressionCodecName codec = CompressionCodecName.UNCOMPRESSED;

  /** A thrifty reader, one of very many, holds nothing but its page. */
  Pages(ParquetFile file, boolean thrifty) {
    this.file = file;
    this.thrifty = thrifty;
  }

  void begin(ColumnChunkMetaData chunk) {
    offset = chunk.getStartingPos();
    chunkEnd = offset + chunk.getTotalSize();
    chunkBytes = chunk.getTotalUncompressedSize();
    codec = chunk.getCodec();
    position = 0;
    limit = 0;
  }

  /** Old writers state too small a size for a chunk, so a page may end beyond it. */
  private void need(int count) throws IOException {
    int held = limit - position;
    if (held >= count) {
      return;
    }
    if (count - held > file.size() - offset) {
      throw new EOFException("a page ends beyond the file");
    }
    int more =
        (int)
            Math.max(
                count - held,
                Math.min(thrifty ? HEADER_BYTES : file.readBytes(), chunkEnd - offset));
    byte[] room = stored.length < held + more ? allocate(held + more) : stored;
    System.arraycopy(stored, position, room, 0, held);
    if (room != stored) {
      Buffers.give(stored);
    }
    stored = room;
    file.fetch(offset, stored, held, more);
    offset += more;
    position = 0;
    limit = held + more;
  }

  /** Returns the next page's header, and has its content at hand. */
  PageHeader next() throws IOException {
    PageHeader header = Util.readPageHeader(this);
    int length = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    if (length < 0 || size < 0 || size > Runtime.getRuntime().maxMemory() / 2) {
      throw length < 0 || size < 0 || size > chunkBytes
          ? new Codecs.Damage("a page claims more bytes than its column has")
          : new Codecs.PageTooLarge(size);
    }
    need(length);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(stored, position, length);
      if (header.getCrc() != (int) crc.getValue()) {
        throw new Codecs.Damage("a page has a wrong checksum");
      }
    }
    // A dictionary outlives its page, so it gets an array of its own.
    content =
        header.isSetDictionary_page_header()
            ? new byte[size + Hybrid.SLACK]
            : reused(size + Hybrid.SLACK);

    unpack(header, length, size);
    position += length;
    if (thrifty || stored.length > Batch.BYTES * 2) {
      stored = Arrays.copyOfRange(stored, position, limit);
      limit -= position;
      position = 0;
    }
    return header;
  }

  private byte[] allocate(int length) {
    return thrifty ? new byte[length] : Buffers.take(length);
  }

  private byte[] reused(int length) {
    if (thrifty || buffer.length < length) {
      Buffers.give(buffer);
      buffer = allocate(length);
    }
    return buffer;
  }

  @Override
  public void close() {
    Buffers.give(buffer);
    Buffers.give(stored);
    buffer = new byte[0];
    content = buffer;
    stored = buffer;
    position = 0;
    limit = 0;
  }

  /** The second kind of data page keeps its levels unpacked. */
  private void unpack(PageHeader header, int length, int size) throws IOException {
    DataPageHeaderV2 second = header.getData_page_header_v2();
    int bare =
        codec == CompressionCodecName.UNCOMPRESSED || (second != null && !second.isIs_compressed())
            ? length
            : second == null
                ? 0
                : second.getRepetition_levels_byte_length()
                    + second.getDefinition_levels_byte_length();
    System.arraycopy(stored, position, content, 0, bare);
    if (bare > Math.min(length, size)) {
      throw new Codecs.Damage("a page does not unpack to the size that it states");
    }
    if (size > bare) {
      Codecs.unpack(
          codec,
          Slice.of(stored, position + bare, length - bare),
          Slice.of(content, bare, size - bare));
    }
  }

  @Override
  public int read() throws IOException {
    need(1);
    return stored[position++] & 0xff;
  }

  @Override
  public int read(byte[] into, int at, int length) throws IOException {
    need(length);
    System.arraycopy(stored, position, into, at, length);
    position += length;
    return length;
  }
}
