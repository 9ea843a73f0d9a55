package dev.tenon.formats.csv;

import static dev.tenon.storage.bytes.Words.ONES;

import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Utf8Check;
import dev.tenon.storage.bytes.Window;
import dev.tenon.storage.bytes.Words;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Finds runs of lines that have no quotes and as many cells as the header. It leaves every other
 * line to {@link CsvScanner}.
 */
final class PlainLines {

  private final Window in;
  private final long delimiters;
  private final int width;
  private final int[] wanted;
  private final @Nullable RepeatedHeaders repeats;
  private final PlainRun run;
  private final LineEnds lineEnds;
  private final Utf8Check utf8 = new Utf8Check();
  private final Slice view = new Slice();

  /** Each wanted column is the number of a cell, or is negative. The first is one. */
  PlainLines(
      Window in, char delimiter, int width, int[] wanted, @Nullable RepeatedHeaders repeats) {
    this.in = in;
    this.width = width;
    this.wanted = wanted;
    this.repeats = repeats;
    delimiters = ONES * delimiter;
    lineEnds = new LineEnds(delimiter);
    run = new PlainRun(wanted.length, PlainRun.ROWS);
  }

  PlainRun find(int most, boolean direct) throws IOException {
    run.begin(in, direct);
    int stop = (int) Math.min(in.limit, Math.max(0, in.stop - run.offset));
    lineEnds.begin(in);
    findLines(in.bytes, in.limit, stop, most);
    view.set(in.bytes, in.position, run.end - in.position);
    if (!lineEnds.ascii && !utf8.holds(view)) {
      run.size = 0;
    }
    for (int column = 0; column < wanted.length; column++) {
      if (wanted[column] >= 0) {
        findCells(wanted[column], run.texts[column]);
      }
    }
    endBeforeDoubt();
    return run;
  }

  /** Returns the high bit of each byte that is the delimiter. */
  private long delimitersIn(long word) {
    return Words.zeros(word ^ delimiters);
  }

  /** Takes lines until one is not plain. */
  private void findLines(byte[] bytes, int limit, int stop, int most) {
    while (run.size < most && run.end < stop) {
      int end = lineEnds.next(run.end);
      int next = end + 1 < limit && bytes[end] == '\r' ? end + 1 : end;
      if (next >= limit || bytes[next] != '\n' || lineEnds.delimiters != width - 1) {
        return;
      }
      run.rows.starts[run.size] = run.end;
      run.rows.ends[run.size++] = end;
      run.end = next + 1;
    }
  }

  private void findCells(int cell, Spans cells) {
    int[] starts = cells.starts;
    if (cell > width / 2) {
      for (int row = 0; row < run.size; row++) {
        starts[row] = before(run.rows.ends[row], width - cell) + 1;
      }
    } else if (cell > 0) {
      for (int row = 0; row < run.size; row++) {
        starts[row] = after(run.rows.starts[row], cell) + 1;
      }
    } else {
      System.arraycopy(run.rows.starts, 0, starts, 0, run.size);
    }
    if (cell == width - 1) {
      System.arraycopy(run.rows.ends, 0, cells.ends, 0, run.size);
    } else {
      findEnds(cells.bytes, starts, cells.ends);
    }
    for (int row = 0; (row = nextToTrim(cells.bytes, starts, cells.ends, row)) < run.size; row++) {
      trim(cells, row);
    }
  }

  private void findEnds(byte[] bytes, int[] starts, int[] ends) {
    for (int row = 0; row < run.size; row++) {
      int at = starts[row];
      long found;
      while ((found = delimitersIn((long) Bytes.LONG.get(bytes, at))) == 0) {
        at += Long.BYTES;
      }
      ends[row] = at + (Long.numberOfTrailingZeros(found) >>> 3);
    }
  }

  /** Few cells have a space at an end, or are as short as a null. */
  private int nextToTrim(byte[] bytes, int[] starts, int[] ends, int from) {
    int row = from;
    while (row < run.size
        && ends[row] - starts[row] > "NULL".length()
        && bytes[starts[row]] != ' '
        && bytes[ends[row] - 1] != ' ') {
      row++;
    }
    return row;
  }

  /** Returns the place of the delimiter that is so many on from a place. The line has it. */
  private int after(int from, int count) {
    int left = count;
    for (int at = from; left > 0; at += Long.BYTES) {
      for (long found = delimitersIn((long) Bytes.LONG.get(in.bytes, at));
          found != 0;
          found &= found - 1) {
        if (--left == 0) {
          return at + (Long.numberOfTrailingZeros(found) >>> 3);
        }
      }
    }
    return from - 1;
  }

  /** The same backwards. A word that would begin before the array is gone through byte by byte. */
  private int before(int end, int count) {
    int left = count;
    int at = end;
    for (; at >= Long.BYTES; at -= Long.BYTES) {
      for (long found = delimitersIn((long) Bytes.LONG.get(in.bytes, at - Long.BYTES));
          found != 0;
          found ^= Long.highestOneBit(found)) {
        if (--left == 0) {
          return at - 1 - (Long.numberOfLeadingZeros(found) >>> 3);
        }
      }
    }
    while (left > 0) {
      left -= in.bytes[--at] == (byte) delimiters ? 1 : 0;
    }
    return at;
  }

  private void trim(Spans cells, int row) {
    while (cells.ends[row] > cells.starts[row] && cells.bytes[cells.ends[row] - 1] == ' ') {
      cells.ends[row]--;
    }
    while (cells.ends[row] > cells.starts[row] && cells.bytes[cells.starts[row]] == ' ') {
      cells.starts[row]++;
    }
    if (Csv.spellsNull(cells.view(row, view))) {
      cells.ends[row] = cells.starts[row];
    }
  }

  /** A line that is blank, or that repeats the header, shows in any one of its cells. */
  private void endBeforeDoubt() {
    Spans cells = run.texts[0];
    for (int row = 0; row < run.size; row++) {
      int length = cells.ends[row] - cells.starts[row];
      if (length == 0
          || (repeats != null
              && repeats.resembles(cells.bytes[cells.starts[row]], length)
              && repeats.mayHave(cells.view(row, view)))) {
        run.keep(row);
      }
    }
  }
}
