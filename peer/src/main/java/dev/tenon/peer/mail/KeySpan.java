package dev.tenon.peer.mail;

import dev.tenon.engine.plan.TimeSpan;
import java.util.List;

/**
 * A run of one partition's leader keys: ready to be sent, or as received. Spans are numbered from 0
 * and leave no gaps.
 *
 * @param files key files by their path in the run's folder, whose rows follow one another
 * @param first the index of the first row
 * @param lastKey in hexadecimal, as received for {@code sort-run}
 * @param watermark no later row is older
 * @param last no span follows
 */
public record KeySpan(
    List<String> files,
    int part,
    long first,
    long rows,
    TimeSpan times,
    String lastKey,
    long watermark,
    boolean last) {
  /** Stands before the first span. */
  public static final KeySpan NONE =
      new KeySpan(List.of(), 0, 0, 0, TimeSpan.EMPTY, "", Long.MIN_VALUE, false);

  public long end() {
    return first + rows;
  }

  /** The empty span that ends a partition after this one. */
  public KeySpan closing() {
    return new KeySpan(List.of(), 0, end(), 0, TimeSpan.EMPTY, "", watermark, true);
  }
}
