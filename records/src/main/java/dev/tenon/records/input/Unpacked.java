package dev.tenon.records.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Compression;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.TaggedInputStream;

/**
 * The content of a compressed file: all its members, with nothing after them. Damage is reported as
 * bad input, so that it is not tried again.
 */
final class Unpacked extends InputStream {
  /** Tells a failure of the storage, which another attempt may not meet, from damage. */
  private final TaggedInputStream packed;

  private final InputStream in;
  private final Compression compression;
  private final Path file;
  private long offset;

  Unpacked(InputStream stored, Compression compression, Path file) throws IOException {
    this.compression = compression;
    this.file = file;
    packed = new TaggedInputStream(stored);
    try {
      in =
          compression == Compression.GZIP
              ? GzipCompressorInputStream.builder()
                  .setInputStream(packed)
                  .setDecompressConcatenated(true)
                  .get()
              : new ZlibMembers(packed);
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
    packed.throwIfCauseOf(cause);
    return badInput(
        "%s: its %s data is %s at unpacked offset %d; fetch or write the file again.",
        file, compression, cause instanceof EOFException ? "cut off" : "damaged", offset);
  }
}
