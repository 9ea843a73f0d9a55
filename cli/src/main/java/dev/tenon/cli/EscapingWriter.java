package dev.tenon.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;

/**
 * What every command prints through, so that no text of a user's can steer the terminal. It writes
 * the escapes of JSON, so JSON keeps its meaning. Lines and tabs pass.
 */
final class EscapingWriter extends PrintWriter {
  private final PrintWriter raw;

  EscapingWriter(PrintWriter raw, boolean flushLines) {
    super(
        new Writer() {
          @Override
          public void write(char[] text, int from, int length) {
            raw.write(escape(new String(text, from, length)));
          }

          @Override
          public void flush() throws IOException {
            // This flushes, and tells a command that nobody reads its output any more.
            if (raw.checkError()) {
              throw new IOException("The output is closed.");
            }
          }

          @Override
          public void close() {
            raw.close();
          }
        },
        flushLines);
    this.raw = raw;
  }

  /** The same stream with nothing escaped, for Tenon's own control codes and for exact data. */
  static PrintWriter bypass(PrintWriter out) {
    return out instanceof EscapingWriter escaping ? escaping.raw : out;
  }

  static String escape(String text) {
    StringBuilder escaped = null;
    int copied = 0;
    for (int at = 0; at < text.length(); at++) {
      char found = text.charAt(at);
      if (steers(found)) {
        escaped = escaped == null ? new StringBuilder() : escaped;
        escaped.append(text, copied, at).append(String.format("\\u%04x", (int) found));
        copied = at + 1;
      }
    }
    return escaped == null ? text : escaped.append(text, copied, text.length()).toString();
  }

  /**
   * The controls, Unicode's separators of lines, and its marks that change the text's direction.
   */
  private static boolean steers(char found) {
    if (found <= 0x9f) {
      return Character.isISOControl(found) && found != '\n' && found != '\t';
    }
    return found == 0x061c
        || found == 0x200e
        || found == 0x200f
        || (found >= 0x2028 && found <= 0x202e)
        || (found >= 0x2066 && found <= 0x2069);
  }
}
