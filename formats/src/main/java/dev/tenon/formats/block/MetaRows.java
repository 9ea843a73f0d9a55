package dev.tenon.formats.block;

import dev.tenon.formats.rows.Spans;
import org.jspecify.annotations.Nullable;

/** What a block's meta says of some records, each by its number. */
public final class MetaRows {
  /** It is null where metas do not list their rows. */
  final @Nullable Spans ids;

  final long[] leaderIndices;
  final long[] stamps;

  /** A record's number here is negative if the record is a negative. */
  final int[] partners;

  public MetaRows(Spans ids, long[] leaderIndices, long[] stamps, int[] partners) {
    this.ids = ids;
    this.leaderIndices = leaderIndices;
    this.stamps = stamps;
    this.partners = partners;
  }

  /** This is for metas that do not list their rows. */
  public MetaRows(long[] leaderIndices, long[] stamps) {
    this.leaderIndices = leaderIndices;
    this.stamps = stamps;
    ids = null;
    partners = new int[0];
  }
}
