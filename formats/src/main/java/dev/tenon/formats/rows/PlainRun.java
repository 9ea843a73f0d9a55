package dev.tenon.formats.rows;

import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import dev.tenon.storage.bytes.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * Rows that follow one another in a reader's window, each without a flaw and in the form that
 * {@link Rows#row} has. A reader fills the same run again and again.
 */
public final class PlainRun {
  /** The arrays of so many rows stay in the processor's cache. */
  public static final int ROWS = 2048;

  public int size;
  public final Spans rows;

  /**
   * By wanted column, each row's {@link Rows#value}, which is empty if it is stored as an integer.
   */
  public final Spans[] texts;

  /** By wanted column, each row's {@link Rows#integer}. */
  public final long[][] integers;

  /** Where the array of the rows would begin in the file, if {@link #direct}. */
  public long offset;

  /** Whether the file holds exactly the rows' bytes. */
  public boolean direct;

  /** Where the row after the last one starts in the array. */
  public int end;

  public PlainRun(int columns, int capacity) {
    rows = new Spans(capacity);
    texts = Stream.generate(() -> new Spans(capacity)).limit(columns).toArray(Spans[]::new);
    integers = new long[columns][capacity];
    for (long[] column : integers) {
      Arrays.fill(column, Rows.NO_INTEGER);
    }
  }

  /** Empties it, for the rows at a window's position. */
  public void begin(Window in, boolean inFile) throws IOException {
    if (!in.ended && in.available() < in.bytes.length / 8) {
      in.fill();
    }
    size = 0;
    end = in.position;
    offset = in.offset() - in.position;
    direct = inFile;
    rows.bytes = in.bytes;
    for (Spans column : texts) {
      column.bytes = in.bytes;
    }
  }

  /** Returns a row's {@link Rows#value}. An integer is written into the room. */
  public Slice value(int column, int row, Slice view, Bytes room) {
    return integers[column][row] == Rows.NO_INTEGER
        ? texts[column].view(row, view)
        : room.clear().putDecimal(integers[column][row]);
  }

  /** Returns a row's value if that is a stored integer or a few digits, and else -1. */
  public long wholeNumber(int column, int row) {
    Spans cells = texts[column];
    return integers[column][row] != Rows.NO_INTEGER
        ? Math.max(-1, integers[column][row])
        : Words.number(cells.bytes, cells.starts[row], cells.ends[row] - cells.starts[row]);
  }

  /** Whether a row's value is written just as that of the row before it. It uses the view. */
  public boolean repeats(int column, int row, Slice view) {
    Spans cells = texts[column];
    return integers[column][row] == integers[column][row - 1]
        && cells
            .view(row - 1, view)
            .sameAs(cells.bytes, cells.starts[row], cells.ends[row] - cells.starts[row]);
  }

  /** Ends it after so many of its rows. */
  public void keep(int count) {
    if (count < size) {
      size = count;
      end = rows.starts[count];
    }
  }
}
