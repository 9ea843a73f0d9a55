package dev.tenon.join.party;

import dev.tenon.join.plan.TimeSpan;
import java.util.List;

/**
 * A run of one partition's leader keys: ready to be sent, or as received. Parcels are numbered from
 * 0 and leave no gaps.
 *
 * @param files key files by their path in the run's folder, whose rows follow one another
 * @param first the index of the first row
 * @param lastKey in hexadecimal, as received for {@code sort-run}
 * @param watermark no later row is older
 * @param last no parcel follows
 */
public record Parcel(
    List<String> files,
    int part,
    long first,
    long rows,
    TimeSpan times,
    String lastKey,
    long watermark,
    boolean last) {
  /** Stands before the first parcel. */
  public static final Parcel NONE =
      new Parcel(List.of(), 0, 0, 0, TimeSpan.EMPTY, "", Long.MIN_VALUE, false);

  public long end() {
    return first + rows;
  }

  /** The empty parcel that ends a partition after this one. */
  public Parcel closing() {
    return new Parcel(List.of(), 0, end(), 0, TimeSpan.EMPTY, "", watermark, true);
  }
}
