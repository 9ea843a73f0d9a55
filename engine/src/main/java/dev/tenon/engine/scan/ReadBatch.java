package dev.tenon.engine.scan;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.convert.RowCopies;
import dev.tenon.formats.rows.Spans;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Some usable rows of one file, as a {@link BatchReader} gives them. */
public final class ReadBatch {
  /** Each key column by itself, as {@link KeyVectors} describes it. */
  public final Batch keys;

  public final Moments times;

  /** As {@link Times#stamp}. */
  public final long[] stamps;

  /** As {@link Keyed#origins}. */
  public final long[] origins;

  /** Each row's place among those that its reader has given. */
  public final long[] indices;

  /** The columns of a file of columns, and else one with the rows' bytes if they are copied. */
  public final Batch rows;

  /** It is null unless the rows of a row format are only viewed. */
  public final @Nullable Views views;

  /** These are the rows' {@link RowKeys#tags}, if an option needs any. */
  final @Nullable Vector tags;

  public final int size;

  /** The offsets say where the file holds each row just so, and are negative where it does not. */
  public static final class Views {
    final Spans rows;
    final long[] offsets;

    Views(Spans rows, long[] offsets) {
      this.rows = rows;
      this.offsets = offsets;
    }
  }

  ReadBatch(
      Batch keys,
      Moments times,
      long[] stamps,
      long[] origins,
      long[] indices,
      Batch rows,
      @Nullable Views views,
      @Nullable Vector tags) {
    this.views = views;
    this.tags = tags;
    this.keys = keys;
    this.times = times;
    this.stamps = stamps;
    this.origins = origins;
    this.indices = indices;
    this.rows = rows;
    size = origins.length;
  }

  /** Returns the key that has all key columns as its parts. */
  public Vector key() {
    return KeyVectors.combine(keys.columns);
  }

  /** Returns some of its rows, which are viewed or have columns. */
  public InputRows rows(int[] chosen) {
    if (views != null) {
      return new ViewedRows(views.rows, chosen);
    }
    return InputRows.of(
        Arrays.equals(chosen, Vector.range(0, size)) ? rows : rows.pick(chosen), chosen);
  }

  /** Returns what a scan copies of such a row. */
  Slice copy(int row, Slice view, Bytes room) {
    if (views != null) {
      return views.rows.view(row, view);
    }
    RowCopies.write(rows, row, room.clear());
    return room;
  }

  /** Whether a row between its first and its last has been left out. */
  public boolean hasGaps() {
    return size > 0 && origins[size - 1] - origins[0] >= size;
  }

  /** The rows are in their order, and each is there once. Views are not kept. */
  public ReadBatch keep(int[] kept) {
    return kept.length == size
        ? this
        : new ReadBatch(
            keys.pick(kept),
            times.pick(kept),
            pick(stamps, kept),
            pick(origins, kept),
            pick(indices, kept),
            rows.pick(kept),
            null,
            tags == null ? null : tags.pick(kept));
  }

  private static long[] pick(long[] values, int[] kept) {
    return Vector.of(values).pick(kept).longs();
  }
}
