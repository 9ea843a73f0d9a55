package dev.tenon.peer.mail;

import dev.tenon.formats.block.Digest;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.security.MessageDigest;

/**
 * SHA-256 over a block's leader indices and keys, by which two parties know that they wrote the
 * same rows.
 */
public final class RowsHash {
  private final Bytes rows = new Bytes();

  public static byte[] of(DataBlockMeta meta) {
    RowsHash hash = new RowsHash();
    Bytes id = new Bytes();
    for (int row = 0; row < meta.getIndicesCount(); row++) {
      hash.add(meta.getIndices(row), id.clear().put(meta.getExampleIds(row)));
    }
    return hash.finish();
  }

  public void add(long index, Slice key) {
    rows.putVarint(index).putVarint(key.length).put(key);
  }

  /** The next row starts another hash. */
  public byte[] finish() {
    MessageDigest sha256 = Digest.sha256();
    sha256.update(rows.array, 0, rows.length);
    rows.clear();
    return sha256.digest();
  }
}
