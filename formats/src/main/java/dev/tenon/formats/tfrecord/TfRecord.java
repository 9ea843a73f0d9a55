package dev.tenon.formats.tfrecord;

import dev.tenon.storage.bytes.Bytes;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The TFRecord frame: a length, its checksum, the payload, and the payload's checksum. */
public final class TfRecord {
  public static final int HEADER = 12;
  static final int FOOTER = 4;

  /**
   * The checksums of short lengths, or 0 until they are needed. Threads that race here find the
   * same values.
   */
  private static final int[] HEADER_CHECKSUMS = new int[4096];

  private TfRecord() {}

  public static boolean headerHolds(byte[] bytes, int at, CRC32C crc) {
    long length = (long) Bytes.LONG.get(bytes, at);
    if (length < 0 || length >= HEADER_CHECKSUMS.length) {
      return checksumFollows(bytes, at, Long.BYTES, crc);
    }
    int checksum = HEADER_CHECKSUMS[(int) length];
    if (checksum == 0) {
      checksum = masked(bytes, at, Long.BYTES, crc);
      HEADER_CHECKSUMS[(int) length] = checksum;
    }
    return checksum == (int) Bytes.INT.get(bytes, at + Long.BYTES);
  }

  static boolean checksumFollows(byte[] bytes, int from, int count, CRC32C crc) {
    return masked(bytes, from, count, crc) == (int) Bytes.INT.get(bytes, from + count);
  }

  /** Leaves room for a header, and returns the place to give to {@link #end}. */
  public static int begin(Bytes out) {
    out.reserve(HEADER);
    out.length += HEADER;
    return out.length - HEADER;
  }

  /** Frames all that was written since {@link #begin}. */
  public static void end(Bytes out, int begin, CRC32C crc) {
    int length = out.length - begin - HEADER;
    out.reserve(FOOTER);
    Bytes.LONG.set(out.array, begin, (long) length);
    Bytes.INT.set(out.array, begin + 8, masked(out.array, begin, 8, crc));
    Bytes.INT.set(out.array, out.length, masked(out.array, begin + HEADER, length, crc));
    out.length += FOOTER;
  }

  public static Bytes frame(byte[] payload) {
    Bytes out = new Bytes(HEADER + payload.length + FOOTER);
    int begin = begin(out);
    end(out.put(payload), begin, new CRC32C());
    return out;
  }

  /** The payload of one whole frame, or null if these bytes are not that. */
  public static byte @Nullable [] unframe(byte[] frame) {
    int length = frame.length - HEADER - FOOTER;
    CRC32C crc = new CRC32C();
    return length >= 0
            && (long) Bytes.LONG.get(frame, 0) == length
            && headerHolds(frame, 0, crc)
            && checksumFollows(frame, HEADER, length, crc)
        ? Arrays.copyOfRange(frame, HEADER, HEADER + length)
        : null;
  }

  private static int masked(byte[] bytes, int from, int count, CRC32C crc) {
    crc.reset();
    crc.update(bytes, from, count);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
  }
}
