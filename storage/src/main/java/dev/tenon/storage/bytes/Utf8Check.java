package dev.tenon.storage.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/** Tells whether bytes are UTF-8, without making a string of them. */
public final class Utf8Check {
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private CharBuffer decoded = CharBuffer.allocate(0);

  public boolean holds(Slice text) {
    if (decoded.capacity() < text.length) {
      decoded = CharBuffer.allocate(text.length);
    }
    return !decoder
        .reset()
        .decode(ByteBuffer.wrap(text.array, text.offset, text.length), decoded.clear(), true)
        .isError();
  }
}
