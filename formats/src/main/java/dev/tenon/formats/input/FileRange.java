package dev.tenon.formats.input;

import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.SplittableRows;
import dev.tenon.storage.FileBytes;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;

/** The rows of a file that start from one offset up to another. */
public record FileRange(InputFile file, long from, long to) {
  public static final long END = Long.MAX_VALUE;

  public static FileRange whole(InputFile file) {
    return new FileRange(file, 0, END);
  }

  /**
   * Ranges of at most this size, or the whole file if it is smaller or must be read from its start.
   */
  public static List<FileRange> cut(Storage storage, InputFile file, long bytes, Reading reading)
      throws IOException {
    if (file.size() <= bytes || !isDirect(storage, file, reading)) {
      return List.of(whole(file));
    }
    long count = (file.size() + bytes - 1) / bytes;
    long size = (file.size() + count - 1) / count;
    return LongStream.range(0, count)
        .mapToObj(at -> new FileRange(file, at * size, at == count - 1 ? END : (at + 1) * size))
        .toList();
  }

  /** False for a file that is unpacked or transcoded as it is read. */
  public static boolean isDirect(Storage storage, InputFile file, Reading reading)
      throws IOException {
    try (SplittableRows rows =
        RowFiles.open(FileBytes.of(storage, file), 0, new Choice(storage, reading))) {
      return rows.direct();
    }
  }

  public long bytes() {
    return Math.min(to, file.size()) - from;
  }
}
