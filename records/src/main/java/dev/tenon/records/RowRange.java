package dev.tenon.records;

import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * The rows that start within a range of a file's bytes.
 *
 * <p>Only all the bytes before a cut tell whether it lies inside quotes or a record. So a reader
 * guesses where its first row starts, and its rows count only if the range before it ended there.
 */
public final class RowRange implements Closeable {
  private static final int SAMPLE_BYTES = 256 << 10;

  private final Storage storage;
  private final Path file;
  private final Resumable rows;

  /** Opens the whole file, and reads its header. */
  public RowRange(Storage storage, Path file, Reading reading) throws IOException {
    this.storage = storage;
    this.file = file;
    rows = RowFiles.resumable(storage, file, reading);
  }

  public Rows rows() {
    return rows;
  }

  /** False for a file that is unpacked or transcoded as it is read. */
  public boolean canBeCut() {
    return rows.direct();
  }

  /** Whether it is CSV as spreadsheets save it where the decimal mark is a comma. */
  public boolean hasSemicolons() {
    return rows instanceof CsvRows csv && csv.delimiter() == ';';
  }

  /** Where the next row starts. */
  public long position() {
    return rows.window().offset();
  }

  /** Where the first row at or after a cut probably starts. Ask before reading any row. */
  public long likelyStart(long cut) throws IOException {
    if (cut <= position()) {
      return position();
    }
    // The byte before the cut tells whether a line starts right at it.
    try (InputStream in = storage.read(file, cut - 1)) {
      byte[] bytes = in.readNBytes(SAMPLE_BYTES);
      Slice sample = new Slice();
      sample.set(bytes, 0, bytes.length);
      return cut - 1 + rows.likelyStart(sample);
    }
  }

  /** Goes on at the start of a row, which has so many rows before it. */
  public void startAt(long offset, long rowsBefore) throws IOException {
    rows.window().jump(storage.read(file, offset), offset);
    rows.countFrom(rowsBefore);
  }

  /** Leaves out the rows that start at this offset or later. */
  public void stopAt(long offset) {
    rows.window().stop = offset;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
