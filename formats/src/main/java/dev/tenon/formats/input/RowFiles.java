package dev.tenon.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.parquet.ParquetFormat;
import dev.tenon.formats.rows.Comments;
import dev.tenon.formats.rows.Opening;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Window;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.commons.io.input.ReaderInputStream;

/** Opens a file as rows, knowing its compression and format by its first bytes. */
public final class RowFiles {
  private static final int BUFFER = 512 << 10;
  private static final int HEAD = 300;

  /** Comments above the first row may be as long as a licence. */
  private static final int COMMENTED_HEAD = 64 << 10;

  private RowFiles() {}

  /** The rows that the reading's options choose. */
  public static Rows open(Storage storage, Path file, Reading reading) throws IOException {
    Choice choice = new Choice(storage, reading);
    return choice.apply(
        open(FileBytes.of(storage, storage.describe(file)), Long.MAX_VALUE, choice));
  }

  /** All rows of a file, from wherever its bytes have come. */
  public static Rows open(FileBytes file) throws IOException {
    return open(
        file,
        Long.MAX_VALUE,
        new Choice(Storage.anywhere(), Reading.of(InputSpec.USUAL, List.of())));
  }

  /**
   * The rows before they are chosen, for a reader that expects to need nothing much beyond an
   * offset.
   */
  static SplittableRows open(FileBytes file, long until, Choice choice) throws IOException {
    Reading reading = choice.reading();
    if (isExpectedParquet(file, reading)) {
      return ParquetFormat.INSTANCE.open(opening(file, Window.detached(), true, choice));
    }
    InputStream in = new BufferedInputStream(file.stream(0, until), 8192);
    try {
      String codec = Unpacked.codecOf(peek(in, HEAD));
      if (codec != null) {
        in = new BufferedInputStream(new Unpacked(in, codec, file.path()), 8192);
      }
      Charset charset = Charset.forName(reading.encoding());
      RowFormat format = formatOf(file.path(), in, charset, reading);
      boolean transcoded = format.isText() && !charset.equals(UTF_8);
      if (transcoded) {
        in =
            ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, charset.newDecoder()))
                .setCharset(UTF_8)
                .get();
      }
      return format.open(
          opening(
              file,
              new Window(in, (int) Math.min(BUFFER, Math.max(file.size() * 8, 8192))),
              codec == null && !transcoded,
              choice));
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
  }

  /** Opening a stream would fetch much that a reader of a few columns does not need. */
  private static boolean isExpectedParquet(FileBytes file, Reading reading) throws IOException {
    Shape shape = reading.shape();
    if (file.size() < 12
        || (reading.spec().format() != null && reading.spec().format() != Format.PARQUET)
        || !(shape == null
            ? file.path().toString().endsWith(".parquet")
            : shape.format() == Format.PARQUET)) {
      return false;
    }
    byte[] head = new byte[12];
    file.read(0, head, 0, head.length);
    return ParquetFormat.INSTANCE.recognises(head);
  }

  private static RowFormat formatOf(Path file, InputStream in, Charset charset, Reading reading)
      throws IOException {
    byte[] head = peek(in, HEAD);
    if (reading.spec().format() != null && head.length > 0) {
      return Formats.of(reading.spec().format());
    }
    if (head.length < TfRecord.HEADER || !TfRecord.headerHolds(head, 0, new CRC32C())) {
      Unsupported.refuseByHead(file, head);
    }
    RowFormat format = Formats.recognise(head);
    if (!format.isText()) {
      return format;
    }
    Comments comments = new Comments(reading.spec());
    String text = text(head, charset);
    if (comments.resemble(text.stripLeading())) {
      text =
          text(peek(in, COMMENTED_HEAD), charset)
              .lines()
              .map(String::strip)
              .dropWhile(line -> line.isEmpty() || comments.resemble(line))
              .findFirst()
              .orElse("");
    }
    return Formats.recogniseText(text.getBytes(UTF_8));
  }

  private static String text(byte[] bytes, Charset charset) {
    return new String(bytes, charset).replace("\uFEFF", "");
  }

  private static Opening opening(FileBytes file, Window window, boolean direct, Choice choice) {
    return new Opening(
        file, window, direct, choice.reading(), choice.constants(file.path()), choice::mayPass);
  }

  private static byte[] peek(InputStream in, int count) throws IOException {
    in.mark(count);
    byte[] head = in.readNBytes(count);
    in.reset();
    return head;
  }
}
