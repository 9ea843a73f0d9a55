package dev.tenon.jobs.trainset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.formats.block.Digest;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a row's key, time and values. Finished days store sums of these, so a row must keep its
 * hash from version to version. One thread uses one instance.
 */
final class RowHash {
  private final MessageDigest sha256 = Digest.sha256();
  private final Bytes text = new Bytes();

  // Most rows have the columns of the one before, so those are sorted once. A head is a name
  // between two NUL bytes.
  private String[] sorted = {};
  private byte[][] heads = {};

  /** A null counts as an absent column, since a file that is rewritten may gain columns. */
  long of(Slice key, long micros, Map<String, @Nullable Object> fields) {
    if (!putRow(key, micros, fields)) {
      sorted = fields.keySet().stream().sorted().toArray(String[]::new);
      heads =
          Stream.of(sorted)
              .map(name -> ('\0' + name + '\0').getBytes(UTF_8))
              .toArray(byte[][]::new);
      putRow(key, micros, fields);
    }
    sha256.update(text.array, 0, text.length);
    return ByteBuffer.wrap(sha256.digest()).getLong();
  }

  /** Returns false if the row has other columns than the sorted ones. */
  private boolean putRow(Slice key, long micros, Map<String, @Nullable Object> fields) {
    text.clear().put(key).put(0).putDecimal(micros);
    for (int at = 0; at < sorted.length; at++) {
      String cell = Values.text(fields.get(sorted[at]));
      if (!cell.isEmpty()) {
        text.put(heads[at]).putDecimal(cell.length()).put(':').put(cell.getBytes(UTF_8));
      } else if (!fields.containsKey(sorted[at])) {
        return false;
      }
    }
    return sorted.length == fields.size();
  }
}
