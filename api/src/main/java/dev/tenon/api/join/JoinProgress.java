package dev.tenon.api.join;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an unfinished join has found so far, in one partition or in all.
 *
 * @param leader null where this party knows nothing of that side; so is the follower
 */
public record JoinProgress(
    long pairs, @Nullable Side leader, @Nullable Side follower, List<String> warnings) {

  /**
   * One side.
   *
   * @param read rows, those too that still wait for their window to close
   * @param decided the rows whose fate is final
   * @param matchRate the share of matched rows among those that were matched or found unmatched;
   *     null while there are none
   * @param watermark epoch microseconds, before which a row is late; of several partitions the
   *     earliest
   * @param source the id of its source, if it has one
   * @param publications how many of the source's it has gone through; of several partitions the
   *     fewest
   */
  public record Side(
      long read,
      JoinReport.Counts decided,
      @Nullable Double matchRate,
      @Nullable Long watermark,
      @Nullable String source,
      long publications) {
    public Side {
      long judged = decided.matched() + decided.unmatched() + decided.duplicate();
      matchRate = judged == 0 ? null : (double) decided.matched() / judged;
    }
  }

  public JoinProgress {
    warnings = warnings == null ? List.of() : List.copyOf(warnings);
  }
}
