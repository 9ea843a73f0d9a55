package dev.tenon.formats.parquet;

import dev.tenon.formats.convert.StoredValues;
import dev.tenon.formats.rows.Column;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.Binary;

/** Reads files with parquet-java's own decoders. Only the unpacking of pages is ours. */
final class LibraryFiles {
  private LibraryFiles() {}

  static ParquetFileReader open(byte[] bytes) throws IOException {
    InputFile file =
        new InputFile() {
          @Override
          public long getLength() {
            return bytes.length;
          }

          @Override
          public SeekableInputStream newStream() {
            ByteArrayInputStream in = new ByteArrayInputStream(bytes);
            return new DelegatingSeekableInputStream(in) {
              @Override
              public long getPos() {
                return (long) bytes.length - in.available();
              }

              @Override
              public void seek(long offset) throws IOException {
                in.reset();
                in.skipNBytes(offset);
              }
            };
          }
        };
    return new ParquetFileReader(
        file,
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new Unpacking())
            .withUseHadoopVectoredIo(false)
            .build());
  }

  /** Returns the value in hand as a vector stores it, and shows it to the statistics. */
  static Object value(ColumnReader reader, Column column, Statistics<?> seen) {
    switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> {
        seen.updateStats(reader.getBoolean());
        return reader.getBoolean() ? 1L : 0L;
      }
      case INT32 -> {
        seen.updateStats(reader.getInteger());
        return column.type() == Column.Type.UINT32
            ? Integer.toUnsignedLong(reader.getInteger())
            : reader.getInteger();
      }
      case INT64 -> {
        seen.updateStats(reader.getLong());
        return reader.getLong();
      }
      case FLOAT -> {
        seen.updateStats(reader.getFloat());
        return (long) Float.floatToRawIntBits(reader.getFloat());
      }
      case DOUBLE -> {
        seen.updateStats(reader.getDouble());
        return Double.doubleToRawLongBits(reader.getDouble());
      }
      default -> {
        Binary bytes = reader.getBinary().copy();
        seen.updateStats(bytes);
        return StoredValues.isBytes(column)
            ? bytes
            : (Object) new BigInteger(bytes.getBytes()).longValueExact();
      }
    }
  }

  private static final class Unpacking implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
      throw new UnsupportedOperationException();
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
      return new BytesInputDecompressor() {
        @Override
        public BytesInput decompress(BytesInput bytes, int size) throws IOException {
          if (codec == CompressionCodecName.UNCOMPRESSED || size == 0) {
            return size == 0 ? BytesInput.empty() : bytes;
          }
          byte[] page = new byte[size];
          Codecs.unpack(
              codec,
              new Bytes().put(bytes.toInputStream().readNBytes((int) bytes.size())),
              Slice.of(page, 0, size));
          return BytesInput.from(page);
        }

        @Override
        public void decompress(ByteBuffer input, int packedSize, ByteBuffer output, int size) {
          throw new UnsupportedOperationException();
        }

        @Override
        public void release() {}
      };
    }

    @Override
    public void release() {}
  }
}
