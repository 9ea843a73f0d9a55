package dev.tenon.records.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.Compression;
import dev.tenon.records.bytes.Window;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.SplittableRows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import dev.tenon.records.tfrecord.TfRecord;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.apache.commons.io.input.ReaderInputStream;

/** Opens a file as rows, knowing its compression and format by its first bytes. */
public final class RowFiles {
  private static final int BUFFER = 256 << 10;
  private static final int HEAD = TfRecord.HEADER;

  private RowFiles() {}

  public static SplittableRows open(Storage storage, Path file, Reading reading)
      throws IOException {
    return open(storage, storage.describe(file), Long.MAX_VALUE, reading);
  }

  /** For a reader that expects to need nothing much beyond an offset. */
  static SplittableRows open(Storage storage, InputFile file, long until, Reading reading)
      throws IOException {
    return open(storage.stream(file, 0, until), file.size(), file.toPath(), reading);
  }

  /** The rows of a file's content, from wherever that has come. The path is for messages. */
  public static SplittableRows open(InputStream stored, long size, Path file, Reading reading)
      throws IOException {
    int capacity = (int) Math.min(BUFFER, Math.max(size * 8, 8192));
    InputStream in = new BufferedInputStream(stored, 8192);
    try {
      Compression compression = compressionOf(peek(in));
      if (compression != Compression.NONE) {
        in = new BufferedInputStream(new Unpacked(in, compression, file), 8192);
      }
      RowFormat format =
          reading.format() == null ? Formats.recognise(peek(in)) : Formats.of(reading.format());
      Charset charset = format.hasHeader() ? Charset.forName(reading.encoding()) : UTF_8;
      if (!charset.equals(UTF_8)) {
        in =
            ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, charset.newDecoder()))
                .setCharset(UTF_8)
                .get();
      }
      return format.open(
          new Window(in, capacity),
          file,
          reading,
          compression == Compression.NONE && charset.equals(UTF_8));
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  private static byte[] peek(InputStream in) throws IOException {
    in.mark(HEAD);
    byte[] head = in.readNBytes(HEAD);
    in.reset();
    return head;
  }

  private static Compression compressionOf(byte[] head) {
    // A record's length can begin with either magic number, but then its high bytes are zero
    // and its checksum holds.
    if (head.length < 2 || (head.length == HEAD && TfRecord.headerHolds(head, 0, new CRC32C()))) {
      return Compression.NONE;
    }
    int magic = (head[0] & 0xff) << 8 | (head[1] & 0xff);
    return switch (magic) {
      case 0x1f8b -> Compression.GZIP;
      case 0x7801, 0x785e, 0x789c, 0x78da -> Compression.ZLIB;
      default -> Compression.NONE;
    };
  }
}
