package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** The content of a zip's only file. Folders do not count, nor what macOS adds. */
final class ZipOfOne extends ZipInputStream {
  private final Path file;

  ZipOfOne(InputStream packed, Path file) throws IOException {
    super(packed, ISO_8859_1);
    this.file = file;
    ZipEntry first = nextFile();
    if (first == null) {
      throw new EOFException();
    }
    if (first.getName().matches("\\[Content_Types].xml|(_rels|docProps|xl)/.*")) {
      throw Unsupported.refusal(file, "an xlsx workbook");
    }
  }

  private @Nullable ZipEntry nextFile() throws IOException {
    ZipEntry entry = getNextEntry();
    while (entry != null
        && (entry.isDirectory() || entry.getName().matches("__MACOSX/.*|(.*/)?\\.[^/]*"))) {
      // Moving on would read the entry through this class, which takes its end for the content's.
      byte[] passed = new byte[4096];
      while (super.read(passed, 0, passed.length) >= 0) {}
      entry = getNextEntry();
    }
    return entry;
  }

  @Override
  public int read(byte[] into, int from, int count) throws IOException {
    int read = super.read(into, from, count);
    ZipEntry second = read < 0 ? nextFile() : null;
    if (second != null) {
      throw badInput(
          "%s holds more than one file, such as %.200s; unpack it, and name the folder.",
          file, second.getName());
    }
    return read;
  }
}
