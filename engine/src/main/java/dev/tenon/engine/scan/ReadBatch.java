package dev.tenon.engine.scan;

import dev.tenon.engine.index.Moments;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;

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

  /** The columns of a file of columns, and else one with each row's bytes. */
  public final Batch rows;

  public final int size;

  ReadBatch(Batch keys, Moments times, long[] stamps, long[] origins, long[] indices, Batch rows) {
    this.keys = keys;
    this.times = times;
    this.stamps = stamps;
    this.origins = origins;
    this.indices = indices;
    this.rows = rows;
    size = origins.length;
  }

  /** The rows are in their order, and each is there once. */
  public ReadBatch keep(int[] kept) {
    return kept.length == size
        ? this
        : new ReadBatch(
            keys.pick(kept),
            times.pick(kept),
            pick(stamps, kept),
            pick(origins, kept),
            pick(indices, kept),
            rows.pick(kept));
  }

  private static long[] pick(long[] values, int[] kept) {
    return Vector.of(values).pick(kept).longs();
  }
}
