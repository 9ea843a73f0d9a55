package dev.tenon.api.join;

import dev.tenon.api.JobView;
import java.util.List;
import java.util.Map;

/**
 * What a join found: the job's result, and the content of {@code report.json}.
 *
 * @param version of the output's format
 * @param digest SHA-256 over the length and CRC-32 of every data file, in order
 */
public record JoinReport(
    int version,
    JobView.State state,
    long pairs,
    long negatives,
    long blocks,
    int partitions,
    String digest,
    List<String> warnings,
    Counts leader,
    Counts follower,
    List<Window> windows,
    Map<String, Map<String, Split>> stats) {

  /**
   * How many follower rows would have a partner with this window. Given for timed joins of plain
   * files.
   */
  public record Window(String window, long matched) {}

  /** Rows with one value of a column. The stats are by {@code side.column}, then by value. */
  public record Split(long matched, long unmatched) {
    public Split plus(Split more) {
      return new Split(matched + more.matched, unmatched + more.unmatched);
    }
  }

  /** The fate of one side's rows. Each row is in exactly one count. */
  public record Counts(
      long rows,
      long matched,
      long unmatched,
      long duplicate,
      long late,
      long invalid,
      long censored) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0);

    public Counts plus(Counts more) {
      return new Counts(
          rows + more.rows,
          matched + more.matched,
          unmatched + more.unmatched,
          duplicate + more.duplicate,
          late + more.late,
          invalid + more.invalid,
          censored + more.censored);
    }
  }
}
