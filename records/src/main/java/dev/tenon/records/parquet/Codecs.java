package dev.tenon.records.parquet;

import com.github.luben.zstd.Zstd;
import dev.tenon.api.join.Compression;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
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
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** The compression of pages. The library's own factory needs Hadoop's codecs. */
final class Codecs implements CompressionCodecFactory {
  /** The bytes of the file's largest column chunk, once its footer has been read. */
  long largest;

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

  static CompressionCodecName of(Compression compression) {
    return compression == Compression.NONE
        ? CompressionCodecName.UNCOMPRESSED
        : CompressionCodecName.valueOf(compression.name());
  }

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return new BytesInputCompressor() {
      private final Bytes page = new Bytes();
      private final Bytes packed = new Bytes();

      /** The library copies the result before it asks again. */
      @Override
      public BytesInput compress(BytesInput bytes) throws IOException {
        bytes.writeAllTo(page.clear().asStream());
        Slice result = pack(codec, page, packed.clear());
        return BytesInput.from(result.array, 0, result.length);
      }

      @Override
      public CompressionCodecName getCodecName() {
        return codec;
      }

      @Override
      public void release() {}
    };
  }

  private static Slice pack(CompressionCodecName codec, Bytes page, Bytes out) throws IOException {
    switch (codec) {
      case SNAPPY -> {
        out.reserve(Snappy.maxCompressedLength(page.length));
        out.length = Snappy.compress(page.array, 0, page.length, out.array, 0);
      }
      case ZSTD -> out.put(Zstd.compress(page.copy()));
      case GZIP -> {
        try (OutputStream gzip = new GZIPOutputStream(out.asStream())) {
          gzip.write(page.array, 0, page.length);
        }
      }
      default -> out.put(page);
    }
    return out;
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput bytes, int size) throws IOException {
        if (codec == CompressionCodecName.UNCOMPRESSED || size == 0) {
          return size == 0 ? BytesInput.empty() : bytes;
        }
        if (size < 0 || size > Runtime.getRuntime().maxMemory() / 2) {
          throw size < 0 || size > largest
              ? new Damage("a page claims more bytes than its column has")
              : new PageTooLarge(size);
        }
        ByteBuffer packed = bytes.toInputStream().slice((int) bytes.size());
        byte[] page = new byte[size];
        if (unpack(
                codec,
                packed.array(),
                packed.arrayOffset() + packed.position(),
                packed.remaining(),
                page)
            != size) {
          throw new Damage("a page does not unpack to the size that it states");
        }
        return BytesInput.from(page);
      }

      @Override
      public void decompress(ByteBuffer input, int packedSize, ByteBuffer output, int size)
          throws IOException {
        output.put(decompress(BytesInput.from(input), size).toInputStream().slice(size));
      }

      @Override
      public void release() {}
    };
  }

  /** Returns the size of the content. */
  private static long unpack(
      CompressionCodecName codec, byte[] bytes, int from, int length, byte[] page)
      throws IOException {
    return switch (codec) {
      // The native code trusts the size that the bytes state.
      case SNAPPY ->
          Snappy.uncompressedLength(bytes, from, length) == page.length
              ? Snappy.uncompress(bytes, from, length, page, 0)
              : -1;
      case ZSTD -> Zstd.decompressByteArray(page, 0, page.length, bytes, from, length);
      case LZ4_RAW -> new Lz4Decompressor().decompress(bytes, from, length, page, 0, page.length);
      case LZ4 ->
          unpackHadoopLz4(bytes, from, length, page)
              ? page.length
              : unpack(CompressionCodecName.LZ4_RAW, bytes, from, length, page);
      case GZIP, BROTLI -> {
        try (InputStream in =
            new CompressorStreamFactory(true)
                .createCompressorInputStream(
                    codec == CompressionCodecName.GZIP
                        ? CompressorStreamFactory.GZIP
                        : CompressorStreamFactory.BROTLI,
                    new ByteArrayInputStream(bytes, from, length))) {
          yield in.readNBytes(page, 0, page.length) + in.readNBytes(1).length;
        }
      }
      default -> throw new UnknownCodec(codec);
    };
  }

  /**
   * Under this codec's name, Hadoop writes blocks, each with its size and then chunks with their
   * packed sizes. Older Arrow writes one bare chunk.
   */
  private static boolean unpackHadoopLz4(byte[] bytes, int from, int length, byte[] page) {
    ByteBuffer in = ByteBuffer.wrap(bytes, from, length);
    int done = 0;
    try {
      while (in.hasRemaining()) {
        int size = in.getInt();
        if (size < 0 || size > page.length - done) {
          return false;
        }
        for (int end = done + size; done < end; ) {
          int packed = in.getInt();
          if (packed <= 0 || packed > in.remaining()) {
            return false;
          }
          done +=
              new Lz4Decompressor()
                  .decompress(bytes, in.position(), packed, page, done, end - done);
          in.position(in.position() + packed);
        }
      }
    } catch (MalformedInputException | BufferUnderflowException e) {
      return false;
    }
    return done == page.length;
  }

  @Override
  public void release() {}
}
