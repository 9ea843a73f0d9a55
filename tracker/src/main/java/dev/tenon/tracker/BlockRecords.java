package dev.tenon.tracker;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits a data file into records. Its digest has been checked, so it is taken to be well formed.
 */
final class BlockRecords {
  private static final int HEADER = 12;
  private static final int FOOTER = 4;

  private BlockRecords() {}

  static List<byte[]> of(byte[] file) {
    List<byte[]> examples = examples(file);
    if (examples != null) {
      return examples;
    }
    int magic = (file[0] & 0xff) << 8 | (file.length > 1 ? file[1] & 0xff : 0);
    if (!Set.of(0x1f8b, 0x7801, 0x785e, 0x789c, 0x78da).contains(magic)) {
      return rows(file);
    }
    try (InputStream in =
        magic == 0x1f8b
            ? new GZIPInputStream(new ByteArrayInputStream(file))
            : new InflaterInputStream(new ByteArrayInputStream(file))) {
      return of(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Null unless frames fill the file exactly. */
  private static @Nullable List<byte[]> examples(byte[] file) {
    List<byte[]> records = new ArrayList<>();
    ByteBuffer frames = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0;
        at < file.length;
        at += HEADER + records.get(records.size() - 1).length + FOOTER) {
      long length = file.length - at < HEADER ? -1 : frames.getLong(at);
      if (length < 0 || length > file.length - at - HEADER - FOOTER) {
        return null;
      }
      records.add(Arrays.copyOfRange(file, at + HEADER, at + HEADER + (int) length));
    }
    return records;
  }

  private static List<byte[]> rows(byte[] file) {
    List<byte[]> rows = new ArrayList<>();
    boolean quoted = false;
    for (int at = 0, start = 0; at < file.length; at++) {
      quoted ^= file[at] == '"';
      if (file[at] == '\n' && !quoted) {
        rows.add(Arrays.copyOfRange(file, start, at > start && file[at - 1] == '\r' ? at - 1 : at));
        start = at + 1;
      }
    }
    return rows.subList(Math.min(1, rows.size()), rows.size());
  }
}
