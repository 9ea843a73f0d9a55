package dev.tenon.formats.csv;

import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Window;
import dev.tenon.storage.bytes.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Copies the kept cells of a row in standard form, each with a comma after it. */
final class CellCopier implements RecordFormat.Part {
  private final int[] picked;
  private final boolean inOrder;
  private final boolean[] kept;
  private final int lastDropped;
  private final Window window = Window.detached();
  private final CsvScanner cells = new CsvScanner(window);

  CellCopier(Projection projection) {
    picked = projection.picks().stream().mapToInt(Projection.Pick::column).toArray();
    inOrder = IntStream.range(1, picked.length).allMatch(at -> picked[at - 1] < picked[at]);
    kept = new boolean[projection.shape().columns().size()];
    Arrays.stream(picked).forEach(column -> kept[column] = true);
    lastDropped = IntStream.range(0, kept.length).filter(column -> !kept[column]).max().orElse(-1);
  }

  @Override
  public void append(Slice row, Bytes out) throws IOException {
    if (!inOrder || !cut(row, out)) {
      window.load(row);
      cells.nextOrBlank(kept.length);
      for (int column : picked) {
        cells.copyCell(column, out);
      }
    }
  }

  /**
   * Looks no further than the last dropped cell, which is mostly the key in front. False, with
   * nothing written, if a quote lies on the way.
   */
  private boolean cut(Slice row, Bytes out) {
    int before = out.length;
    int end = row.offset + row.length;
    int start = row.offset;
    for (int column = 0; column <= lastDropped; column++) {
      int comma = start > end ? start : Words.indexOf(row.array, start, end, ',');
      if (comma > start && row.array[start] == '"') {
        out.length = before;
        return false;
      }
      if (kept[column]) {
        out.put(row.array, start, comma - start).put(',');
      }
      start = comma + 1;
    }
    if (start <= end) {
      out.put(row.array, start, end - start).put(',');
    }
    return true;
  }
}
