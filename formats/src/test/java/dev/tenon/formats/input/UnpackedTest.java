package dev.tenon.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Compression;
import dev.tenon.storage.bytes.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UnpackedTest {
  private static final Path FILE = Path.of("log");

  private static byte[] member(Compression compression, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        compression == Compression.GZIP
            ? new GZIPOutputStream(bytes)
            : compression == Compression.ZSTD
                ? new ZstdOutputStream(bytes)
                : new DeflaterOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private static byte[] members(Compression compression, String... texts) throws IOException {
    Bytes all = new Bytes();
    for (String text : texts) {
      all.put(member(compression, text));
    }
    return all.copy();
  }

  /** As a download does: a few bytes at a time, and never a promise of more. */
  private static InputStream trickle(byte[] bytes, int step) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] to, int from, int count) {
        return super.read(to, from, Math.min(count, step));
      }

      @Override
      public synchronized int available() {
        return 0;
      }
    };
  }

  private static String unpack(Compression compression, InputStream packed) throws IOException {
    try (InputStream in = new Unpacked(packed, Unpacked.codecOf(member(compression, "")), FILE)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZLIB", "ZSTD"})
  void everyMemberIsReadHoweverTheBytesArrive(Compression compression) throws IOException {
    byte[] file = members(compression, "id\na\n", "", "b\n", "c\n");
    for (int step = 1; step <= file.length; step++) {
      assertThat(unpack(compression, trickle(file, step))).isEqualTo("id\na\nb\nc\n");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZLIB", "ZSTD"})
  void aFileCutAnywhereInsideAMemberIsRefused(Compression compression) throws IOException {
    byte[] file = members(compression, "id\na\n", "b\n");
    int boundary = member(compression, "id\na\n").length;
    for (int length = 1; length < file.length; length++) {
      byte[] cut = Arrays.copyOf(file, length);
      if (length != boundary) {
        assertThatThrownBy(() -> unpack(compression, trickle(cut, 7)), "%d bytes", length)
            .isInstanceOf(TenonException.class)
            .hasMessageMatching("log: its \\w+ data is (cut off|damaged).*");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZLIB", "ZSTD"})
  void aLaterMemberWithADamagedStartIsRefused(Compression compression) throws IOException {
    byte[] file = members(compression, "id\na\n", "b\n");
    file[member(compression, "id\na\n").length] = 0;
    assertThatThrownBy(() -> unpack(compression, trickle(file, 100)))
        .hasMessageContaining("is damaged");
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "ZLIB", "ZSTD"})
  void aFailureOfTheStorageIsNotBlamedOnTheFile(Compression compression) throws IOException {
    IOException reset = new IOException("reset");
    InputStream failing =
        new SequenceInputStream(
            trickle(member(compression, "id\n"), 100), new BrokenInputStream(reset));
    assertThatThrownBy(
            () ->
                new Unpacked(failing, Unpacked.codecOf(member(compression, "")), FILE)
                    .readAllBytes())
        .isSameAs(reset);
  }
}
