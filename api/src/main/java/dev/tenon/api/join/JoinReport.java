package dev.tenon.api.join;

import dev.tenon.api.JobView;
import java.util.List;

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
    Counts follower) {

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
