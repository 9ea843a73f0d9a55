package dev.tenon.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.Compression;
import dev.tenon.api.join.Format;
import dev.tenon.records.storage.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.commons.io.input.ReaderInputStream;

/** Opens a file as rows, knowing its compression and format by its first bytes. */
public final class RowFiles {
  private static final int BUFFER = 256 << 10;
  private static final int HEAD = TfRecord.HEADER;

  private RowFiles() {}

  public static Rows open(Storage storage, Path file, Reading reading) throws IOException {
    return resumable(storage, file, reading);
  }

  static Resumable resumable(Storage storage, Path file, Reading reading) throws IOException {
    int capacity = (int) Math.min(BUFFER, Math.max(storage.describe(file).size() * 8, 8192));
    InputStream in = new BufferedInputStream(storage.read(file), 8192);
    try {
      Compression compression = compressionOf(peek(in));
      if (compression != Compression.NONE) {
        in = new BufferedInputStream(new Unpacked(in, compression, file), 8192);
      }
      boolean direct = compression == Compression.NONE;
      byte[] head = peek(in);
      Charset charset = Charset.forName(reading.encoding());
      boolean records =
          reading.format() == null ? looksLikeTfRecord(head) : reading.format() == Format.TFRECORD;
      if (records) {
        return new ExampleRows(new Window(in, capacity), file, reading, direct);
      }
      if (!charset.equals(UTF_8)) {
        in =
            ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, charset.newDecoder()))
                .setCharset(UTF_8)
                .get();
      }
      return new CsvRows(new Window(in, capacity), file, reading, direct && charset.equals(UTF_8));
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

  /** A length's high bytes are zero, which text never has twice in a row, even as UTF-16. */
  private static boolean looksLikeTfRecord(byte[] head) {
    return IntStream.range(1, Math.min(head.length, 8))
        .anyMatch(at -> head[at] == 0 && head[at - 1] == 0);
  }
}
