package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.formats.tfrecord.TfRecord;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.input.TaggedInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The content of a compressed file: all its members, with nothing after them. Damage is reported as
 * bad input, so that it is not tried again.
 */
final class Unpacked extends InputStream {
  private static final String ZLIB = "zlib";
  private static final String ZIP = "zip";
  private static final Map<String, String> SIGNATURES = signatures();

  /** Tells a failure of the storage, which another attempt may not meet, from damage. */
  private final TaggedInputStream packed;

  private final InputStream in;
  private final String codec;
  private final Path file;
  private long offset;

  /** The library's name for the codec that a file with these first bytes has, or null. */
  static @Nullable String codecOf(byte[] head) {
    // A record's length can begin with a magic number, but then its high bytes are zero and its
    // checksum holds.
    if (head.length >= TfRecord.HEADER && TfRecord.headerHolds(head, 0, new CRC32C())) {
      return null;
    }
    String start = HexFormat.of().formatHex(head, 0, Math.min(head.length, 10));
    return SIGNATURES.entrySet().stream()
        .filter(known -> start.startsWith(known.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }

  Unpacked(InputStream stored, String codec, Path file) throws IOException {
    this.codec = codec;
    this.file = file;
    packed = new TaggedInputStream(stored);
    try {
      in =
          switch (codec) {
            case ZLIB -> new ZlibMembers(packed);
            case ZIP -> new ZipOfOne(packed, file);
            default -> new CompressorStreamFactory(true).createCompressorInputStream(codec, packed);
          };
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  @Override
  public int read(byte[] to, int from, int count) throws IOException {
    try {
      int read = in.read(to, from, count);
      offset += Math.max(read, 0);
      return read;
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private TenonException damaged(IOException cause) throws IOException {
    List<Throwable> causes = ExceptionUtils.getThrowableList(cause);
    for (Throwable one : causes) {
      packed.throwIfCauseOf(one);
    }
    return badInput(
        "%s: its %s data is %s at unpacked offset %d; fetch or write the file again.",
        file,
        codec.equals(CompressorStreamFactory.GZIP) ? "GZIP" : codec.toUpperCase(Locale.ROOT),
        causes.stream().anyMatch(EOFException.class::isInstance) ? "cut off" : "damaged",
        offset);
  }

  /**
   * In hexadecimal. A CSV's first column may be named BZh, so that one goes on to the first block.
   */
  private static Map<String, String> signatures() {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "1f8b",
                CompressorStreamFactory.GZIP,
                "28b52ffd",
                CompressorStreamFactory.ZSTANDARD,
                "502a4d18",
                CompressorStreamFactory.ZSTANDARD,
                "fd377a585a00",
                CompressorStreamFactory.XZ,
                "04224d18",
                CompressorStreamFactory.LZ4_FRAMED,
                "ff060000734e61507059",
                CompressorStreamFactory.SNAPPY_FRAMED,
                "504b0304",
                ZIP));
    Stream.of("7801", "785e", "789c", "78da").forEach(start -> all.put(start, ZLIB));
    for (int level = 1; level <= 9; level++) {
      all.put("425a683" + level + "314159", CompressorStreamFactory.BZIP2);
      all.put("425a683" + level + "177245", CompressorStreamFactory.BZIP2);
    }
    return all;
  }
}
