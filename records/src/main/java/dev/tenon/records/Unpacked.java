package dev.tenon.records;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Compression;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** A decompressing stream that reports damage as bad input, so that it is not tried again. */
final class Unpacked extends InputStream {
  private final InputStream in;
  private final Compression compression;
  private final Path file;
  private long offset;

  Unpacked(InputStream packed, Compression compression, Path file) throws IOException {
    this.compression = compression;
    this.file = file;
    try {
      in =
          compression == Compression.GZIP
              ? new GZIPInputStream(packed, 1 << 16)
              : new InflaterInputStream(packed);
    } catch (ZipException | EOFException e) {
      throw damaged(e);
    }
  }

  @Override
  public int read(byte[] to, int from, int count) throws IOException {
    try {
      int read = in.read(to, from, count);
      offset += Math.max(read, 0);
      return read;
    } catch (ZipException | EOFException e) {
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

  private TenonException damaged(IOException cause) {
    return badInput(
        "%s: its %s data is %s at unpacked offset %d; fetch or write the file again.",
        file, compression, cause instanceof EOFException ? "cut off" : "damaged", offset);
  }
}
