package dev.tenon.formats.block;

import dev.tenon.api.Block;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;

/** SHA-256 over each data file's length (8 bytes) and CRC-32 (4 bytes), big-endian, in order. */
public final class Digest {
  private final MessageDigest sha256 = sha256();

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  public static Block.Data measure(Storage storage, Path file) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(storage.read(file), new CRC32())) {
      long length = IOUtils.copyLarge(in, OutputStream.nullOutputStream(), new byte[128 << 10]);
      return new Block.Data(length, in.getChecksum().getValue());
    }
  }

  public static String of(List<Block> blocks) {
    Digest digest = new Digest();
    blocks.forEach(block -> block.files().forEach(digest::add));
    return digest.finish();
  }

  public void add(Block.Data file) {
    sha256.update(
        ByteBuffer.allocate(12).putLong(file.length()).putInt((int) file.crc32()).array());
  }

  public String finish() {
    return HexFormat.of().formatHex(sha256.digest());
  }
}
