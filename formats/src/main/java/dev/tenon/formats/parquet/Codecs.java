package dev.tenon.formats.parquet;

import com.github.luben.zstd.Zstd;
import dev.tenon.api.join.Compression;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** The compression of pages. The library's own factory needs Hadoop's codecs. */
final class Codecs implements CompressionCodecFactory {
  private static final int SAMPLE_BYTES = 4 << 10;

  /** The message is a phrase for users. */
  static final class Damage extends IOException {
    private static final long serialVersionUID = 1;

    Damage(String phrase) {
      super(phrase);
    }
  }

  /** The message is the codec's name. */
  static final class UnknownCodec extends IOException {
    private static final long serialVersionUID = 1;

    UnknownCodec(CompressionCodecName codec) {
      super(codec.name());
    }
  }

  /** The page may well be valid. */
  static final class PageTooLarge extends IOException {
    private static final long serialVersionUID = 1;
    final int bytes;

    PageTooLarge(int bytes) {
      this.bytes = bytes;
    }
  }

  /** The lists may well be valid. */
  static final class ListsTooLong extends IOException {
    private static final long serialVersionUID = 1;
  }

  static CompressionCodecName of(Compression compression) {
    return compression == Compression.NONE
        ? CompressionCodecName.UNCOMPRESSED
        : CompressionCodecName.valueOf(compression.name());
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    throw new IllegalStateException("The library writes only pages that are packed already.");
  }

  /** No codec makes more than this of a page. */
  static int mostPacked(int length) {
    return length + length / 6 + 64;
  }

  /** Appends a packed page. */
  static void pack(CompressionCodecName codec, Slice page, Bytes room) throws IOException {
    room.reserve(mostPacked(page.length));
    switch (codec) {
      case SNAPPY -> {
        if (repaysSnappy(page, room)) {
          room.length +=
              Snappy.compress(page.array, page.offset, page.length, room.array, room.length);
        } else {
          putAsLiteral(page, room);
        }
      }
      case ZSTD -> room.put(Zstd.compress(page.copy()));
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(room.asStream())) {
          gzip.write(page.array, page.offset, page.length);
        }
      }
      default -> room.put(page);
    }
  }

  /**
   * Snappy is slowest on what it can barely shrink, such as random ids. A large page is packed only
   * if a sample from its middle loses a fifth.
   */
  private static boolean repaysSnappy(Slice page, Bytes room) throws IOException {
    return page.length < 4 * SAMPLE_BYTES
        || Snappy.compress(
                page.array, page.offset + page.length / 2, SAMPLE_BYTES, room.array, room.length)
            < SAMPLE_BYTES / 5 * 4;
  }

  /** In Snappy's format, this is the size and then one literal with four bytes for its length. */
  private static void putAsLiteral(Slice page, Bytes room) {
    room.putVarint(page.length).put(63 << 2);
    Bytes.INT.set(room.array, room.length, page.length - 1);
    room.length += Integer.BYTES;
    room.put(page);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    throw new IllegalStateException("The library reads only footers.");
  }

  /** Fills the page. */
  static void unpack(CompressionCodecName codec, Slice packed, Slice page) throws IOException {
    byte[] bytes = packed.array;
    int from = packed.offset;
    int length = packed.length;
    int size = page.length;
    long found =
        switch (codec) {
          // The native code trusts the size that the bytes state.
          case SNAPPY ->
              Snappy.uncompressedLength(bytes, from, length) == size
                  ? Snappy.uncompress(bytes, from, length, page.array, page.offset)
                  : -1;
          case ZSTD -> Zstd.decompressByteArray(page.array, page.offset, size, bytes, from, length);
          case LZ4, LZ4_RAW ->
              codec == CompressionCodecName.LZ4 && unpackHadoopLz4(bytes, from, length, page)
                  ? size
                  : new Lz4Decompressor()
                      .decompress(bytes, from, length, page.array, page.offset, size);
          case GZIP, BROTLI -> {
            try (InputStream in =
                new CompressorStreamFactory(true)
                    .createCompressorInputStream(
                        codec == CompressionCodecName.GZIP
                            ? CompressorStreamFactory.GZIP
                            : CompressorStreamFactory.BROTLI,
                        new ByteArrayInputStream(bytes, from, length))) {
              yield in.readNBytes(page.array, page.offset, size) + in.readNBytes(1).length;
            }
          }
          default -> throw new UnknownCodec(codec);
        };
    if (found != size) {
      throw new Damage("a page does not unpack to the size that it states");
    }
  }

  /**
   * Under this codec's name, Hadoop writes blocks, each with its size and then chunks with their
   * packed sizes. Older Arrow writes one bare chunk.
   */
  private static boolean unpackHadoopLz4(byte[] bytes, int from, int length, Slice page) {
    ByteBuffer in = ByteBuffer.wrap(bytes, from, length);
    int done = page.offset;
    try {
      while (in.hasRemaining()) {
        int size = in.getInt();
        if (size < 0 || size > page.offset + page.length - done) {
          return false;
        }
        for (int end = done + size; done < end; ) {
          int packed = in.getInt();
          if (packed <= 0 || packed > in.remaining()) {
            return false;
          }
          done +=
              new Lz4Decompressor()
                  .decompress(bytes, in.position(), packed, page.array, done, end - done);
          in.position(in.position() + packed);
        }
      }
    } catch (MalformedInputException | BufferUnderflowException e) {
      return false;
    }
    return done == page.offset + page.length;
  }

  @Override
  public void release() {}
}
