package dev.tenon.formats.rows;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The part of reading that all formats share whose rows lie one after another. */
public abstract class WindowRows implements SplittableRows {
  private static final int SAMPLE_BYTES = 256 << 10;
  private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

  protected final Opening opening;
  protected final Window in;

  protected WindowRows(Opening opening) {
    this.opening = opening;
    in = opening.window();
  }

  /** Makes the next row's number follow this one. */
  protected abstract void countFrom(long number);

  /** As {@link #possibleStarts}, within bytes from the middle of the file. There may be none. */
  protected abstract List<Integer> startsIn(Slice sample);

  /** How many bytes of a byte order mark stand at a place. */
  public static int markAt(byte[] bytes, int at, int end) {
    return end - at >= BOM.length && Arrays.equals(bytes, at, at + BOM.length, BOM, 0, BOM.length)
        ? BOM.length
        : 0;
  }

  protected final TenonException notText(String place) {
    return badInput(
        "%s is neither TFRecord, Parquet nor %s text; name the file's encoding with --encoding,"
            + " such as windows-1252 or UTF-16.",
        place, opening.reading().encoding());
  }

  @Override
  public final Path file() {
    return opening.file().path();
  }

  @Override
  public final boolean direct() {
    return opening.direct();
  }

  @Override
  public final long position() {
    return in.offset();
  }

  @Override
  public final void moveTo(long start, long stop, long rowsBefore) throws IOException {
    if (start > 0) {
      in.jump(opening.file().stream(start, stop), start);
      countFrom(rowsBefore);
    }
    in.stop = stop;
  }

  /** The byte at the offset tells whether a row starts right after it. */
  @Override
  public final List<Long> possibleStarts(long after) throws IOException {
    if (after < position()) {
      return List.of(position());
    }
    Bytes sample = new Bytes(SAMPLE_BYTES);
    sample.length = (int) Math.min(SAMPLE_BYTES, opening.file().size() - after);
    opening.file().read(after, sample.array, 0, sample.length);
    List<Long> starts = startsIn(sample).stream().map(start -> after + start).toList();
    return starts.isEmpty() ? List.of(after + sample.length) : starts;
  }

  @Override
  public final void close() throws IOException {
    in.close();
  }
}
