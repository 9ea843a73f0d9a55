package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import java.util.function.LongUnaryOperator;

/**
 * Tells which row of a label's input is a leader row itself. Each function gives a row's identity
 * from its origin: the same number for the same row of the same file, rising in the input's order.
 *
 * @param ofLeader gives {@link #NONE} for a row that the input does not have
 */
public record OwnRows(LongUnaryOperator ofLeader, LongUnaryOperator ofInput) {
  public static final long NONE = -1;

  /** For a label whose input shares no file with the leader. */
  public static final OwnRows APART = new OwnRows(origin -> NONE, origin -> origin);

  /** The place of a leader row among the rows of its key, or -1. */
  int placeOf(Keyed probes, int row, Index table, int key) {
    long identity = ofLeader.applyAsLong(probes.origins[row]);
    if (identity == NONE) {
      return -1;
    }
    int low = table.firstFrom(key, probes.times.micros[row], probes.times.nanos(row));
    for (int high = table.firstFrom(key, probes.times.micros[row], probes.times.nanos(row) + 1);
        low < high; ) {
      int middle = (low + high) >>> 1;
      long found = ofInput.applyAsLong(table.origin(middle));
      if (found == identity) {
        return middle;
      } else if (found < identity) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }
}
