package dev.tenon.formats.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** ZLIB streams, one after another. The JDK and Commons Compress both end after the first. */
final class ZlibMembers extends InflaterInputStream {
  ZlibMembers(InputStream packed) {
    super(packed, new Inflater(), 1 << 16);
  }

  @Override
  public int read(byte[] to, int from, int count) throws IOException {
    int read = super.read(to, from, count);
    while (read < 0 && startNextMember()) {
      read = super.read(to, from, count);
    }
    return read;
  }

  /** False at the end of the file. */
  private boolean startNextMember() throws IOException {
    if (!inf.finished()) {
      throw new ZipException("A member needs a preset dictionary.");
    }
    int left = inf.getRemaining();
    if (left == 0) {
      len = in.read(buf);
      left = len;
    }
    if (left < 0) {
      return false;
    }
    inf.reset();
    inf.setInput(buf, len - left, left);
    return true;
  }

  @Override
  public void close() throws IOException {
    inf.end();
    super.close();
  }
}
