package dev.tenon.api.join;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.JobView;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a join found: the job's result, and the content of {@code report.json}.
 *
 * @param version of the output's format
 * @param digest SHA-256 over the length and CRC-32 of every data file, in order
 * @param skipped by side, where a filter has spared any reading
 * @param keys null unless the join has several keys, rewrites them or is private
 * @param stages of this job. The file leaves them out, so that every run of a join writes the same
 *     bytes.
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
    Map<String, Map<String, Split>> stats,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Stage> stages,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Skipped> skipped,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Keys keys) {
  public JoinReport {
    skipped = skipped == null ? Map.of() : Map.copyOf(skipped);
    stages = stages == null ? List.of() : List.copyOf(stages);
  }

  /** With none, it is the same for every run of one join. */
  public JoinReport withStages(List<Stage> others) {
    return new JoinReport(
        version,
        state,
        pairs,
        negatives,
        blocks,
        partitions,
        digest,
        warnings,
        leader,
        follower,
        windows,
        stats,
        others,
        skipped,
        keys);
  }

  /**
   * What was left unread, since none of its rows could pass the filter. These rows are in no count.
   *
   * @param files whose folders ruled them out
   * @param rows in the Parquet row groups that their statistics ruled out
   */
  public record Skipped(long files, long rows) {}

  /**
   * Where time and bytes went: to {@code wait}, {@code scan}, {@code check}, {@code intersect},
   * {@code match} or {@code join}, and in a build also to {@code survey}, {@code purge} or {@code
   * write}.
   *
   * @param millis from the stage's start to its end, however many tasks ran at once
   * @param bytesRead of input and scratch, by the attempts that did not fail
   */
  public record Stage(String name, long millis, long bytesRead, long bytesWritten) {}

  /**
   * How the keys met.
   *
   * @param pairs with {@code --or-key}, those that each key gave, by its columns
   * @param steps those of {@code --key-as}, by side
   */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public record Keys(
      Map<String, Long> pairs, Map<String, List<String>> steps, @Nullable Overlap distinct) {
    public Keys {
      pairs = pairs == null ? Map.of() : pairs;
      steps = steps == null ? Map.of() : steps;
    }
  }

  /** The counts of distinct keys in a private join. */
  public record Overlap(long leader, long follower, long shared) {}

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
      long censored,
      long filtered) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0, 0, 0, 0);

    public Counts plus(Counts more) {
      return new Counts(
          rows + more.rows,
          matched + more.matched,
          unmatched + more.unmatched,
          duplicate + more.duplicate,
          late + more.late,
          invalid + more.invalid,
          censored + more.censored,
          filtered + more.filtered);
    }
  }
}
