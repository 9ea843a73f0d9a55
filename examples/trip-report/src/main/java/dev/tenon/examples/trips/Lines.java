package dev.tenon.examples.trips;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The lines that start in a range of a file's bytes, each read to its end. No other UTF-8 character
 * holds the byte of a line feed, so a cut may fall anywhere.
 */
final class Lines implements Closeable {
  /** The rest of a longer line is dropped, so that a file with no line ends fits in memory. */
  static final int MAX_BYTES = 1000;

  private final InputStream in;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final long from;
  private final long to;
  private long position;

  Lines(Path file, long from, long to) throws IOException {
    this.from = from;
    this.to = to;
    position = Math.max(0, from - 1);
    in =
        new BufferedInputStream(Channels.newInputStream(FileChannel.open(file).position(position)));
  }

  /** Null after the last. What was too long or is no UTF-8 is marked by U+FFFD. */
  @Nullable String next() throws IOException {
    if (position < from) {
      // The line that holds the byte before the range belongs to an earlier one.
      readLine();
    }
    if (position >= to) {
      return null;
    }
    readLine();
    return line.toString(UTF_8).replace("\ufeff", "").strip()
        + (line.size() > MAX_BYTES ? "\ufffd" : "");
  }

  private void readLine() throws IOException {
    line.reset();
    for (int found = in.read(); found != '\n' && found >= 0; found = in.read()) {
      position++;
      if (line.size() <= MAX_BYTES) {
        line.write(found);
      }
    }
    position++;
  }

  double fraction() {
    return (double) (position - from) / (to - from);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
