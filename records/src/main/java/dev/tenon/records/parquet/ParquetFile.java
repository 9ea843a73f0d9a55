package dev.tenon.records.parquet;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.records.storage.FileBytes;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * One open file: its footer, and its row groups by ranged reads. What the library cannot read is
 * bad input.
 */
final class ParquetFile implements Closeable {
  /** Most footers fit, so that one read fetches them. */
  private static final int TAIL_BYTES = 16 << 10;

  private final FileBytes file;
  private final byte[] tail;
  private final ParquetFileReader reader;

  /**
   * Of the storage, which another attempt may not meet. The library wraps it beyond recognition.
   */
  private @Nullable Exception failure;

  ParquetFile(FileBytes file) throws IOException {
    this.file = file;
    tail = new byte[(int) Math.min(TAIL_BYTES, file.size())];
    file.read(file.size() - tail.length, tail, 0, tail.length);
    String ending = tail.length < 12 ? "" : new String(tail, tail.length - 4, 4, ISO_8859_1);
    if (ending.equals("PARE")) {
      throw encrypted();
    }
    if (!ending.equals("PAR1")) {
      throw badInput(
          "%s is cut off, or is no Parquet: it has no footer; fetch or write the file again.",
          file.path());
    }
    try {
      reader =
          new ParquetFileReader(
              new Source(),
              ParquetReadOptions.builder(new PlainParquetConfiguration())
                  .withCodecFactory(Codecs.INSTANCE)
                  .usePageChecksumVerification(true)
                  .withUseHadoopVectoredIo(false)
                  .build());
    } catch (IOException | RuntimeException e) {
      throw damaged("its footer", e);
    }
    if (metadata().getEncryptionType() != FileMetaData.EncryptionType.UNENCRYPTED) {
      throw encrypted();
    }
  }

  private TenonException encrypted() {
    return badInput(
        "%s is encrypted Parquet, which Tenon does not read; write it without encryption.",
        file.path());
  }

  /** The refusal for what the library has thrown, unless the storage is at fault. */
  TenonException damaged(String part, Exception thrown) throws IOException {
    if (failure instanceof IOException passing) {
      throw passing;
    }
    if (requireNonNullElse(failure, thrown) instanceof TenonException own) {
      return own;
    }
    return thrown instanceof ParquetCryptoRuntimeException
        ? encrypted()
        : new TenonException(
            ErrorCode.BAD_INPUT,
            String.format(
                "%s is damaged in %s (%.200s); fetch or write the file again.",
                file.path(),
                part,
                requireNonNullElse(
                    ExceptionUtils.getRootCause(thrown).getMessage(), "it cannot be decoded")),
            thrown);
  }

  FileMetaData metadata() {
    return reader.getFileMetaData();
  }

  List<BlockMetaData> groups() {
    return reader.getRowGroups();
  }

  /** The pages of some columns, whose checksums hold. */
  PageReadStore read(int group, MessageType columns) throws IOException {
    reader.setRequestedSchema(columns);
    return reader.readRowGroup(group);
  }

  /**
   * One column of a row group as it is stored, at its offsets in the file, if its pages' checksums
   * hold.
   */
  SeekableInputStream checkedChunk(ColumnChunkMetaData chunk) throws IOException {
    byte[] bytes = new byte[(int) chunk.getTotalSize()];
    try {
      fetch(chunk.getStartingPos(), bytes, 0, bytes.length);
      for (ByteArrayInputStream in = new ByteArrayInputStream(bytes); in.available() > 0; ) {
        PageHeader page = Util.readPageHeader(in);
        CRC32 crc = new CRC32();
        crc.update(
            bytes,
            bytes.length - in.available(),
            page.isSetCrc() ? page.getCompressed_page_size() : 0);
        if (page.isSetCrc() && page.getCrc() != (int) crc.getValue()) {
          throw new IOException("a page has a wrong checksum");
        }
        in.skipNBytes(page.getCompressed_page_size());
      }
    } catch (IOException | RuntimeException e) {
      throw damaged("its column " + chunk.getPath().toDotString(), e);
    }
    ByteArrayInputStream in = new ByteArrayInputStream(bytes);
    return new DelegatingSeekableInputStream(in) {
      @Override
      public long getPos() {
        return chunk.getStartingPos() + bytes.length - in.available();
      }

      @Override
      public void seek(long offset) throws IOException {
        in.reset();
        in.skipNBytes(offset - chunk.getStartingPos());
      }
    };
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private void fetch(long from, byte[] into, int at, int length) throws IOException {
    long tailStart = file.size() - tail.length;
    if (from < 0 || from + length > file.size()) {
      throw new EOFException("it points past its end");
    }
    if (from >= tailStart) {
      System.arraycopy(tail, (int) (from - tailStart), into, at, length);
      return;
    }
    try {
      file.read(from, into, at, length);
    } catch (IOException | TenonException e) {
      failure = e;
      throw e;
    }
  }

  private final class Source extends InputStream implements InputFile {
    private long position;

    @Override
    public long getLength() {
      return file.size();
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
      fetch(position, into, at, length);
      position += length;
      return length;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) == 1 ? one[0] & 0xff : -1;
    }

    @Override
    public SeekableInputStream newStream() {
      return new DelegatingSeekableInputStream(this) {
        @Override
        public long getPos() {
          return position;
        }

        @Override
        public void seek(long offset) {
          position = offset;
        }
      };
    }
  }
}
