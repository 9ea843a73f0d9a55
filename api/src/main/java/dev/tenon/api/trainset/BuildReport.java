package dev.tenon.api.trainset;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.JobView;
import dev.tenon.api.join.JoinReport;
import java.util.List;

/**
 * What a build found: the job's result, and the content of {@code report.json}.
 *
 * @param rows that were written
 * @param digest as a join's; over several days, the SHA-256 of theirs
 * @param days with {@code each}, what became of each day of the span. The other figures cover the
 *     finished ones.
 * @param remarks why days are open, or are kept although their input has changed
 * @param stages of this job, which the file leaves out
 */
public record BuildReport(
    int version,
    JobView.State state,
    long rows,
    long blocks,
    String digest,
    List<String> warnings,
    Leader leader,
    List<Step> steps,
    List<Column> columns,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Day> days,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> remarks,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JoinReport.Stage> stages) {
  public BuildReport {
    days = days == null ? List.of() : List.copyOf(days);
    remarks = remarks == null ? List.of() : List.copyOf(remarks);
    stages = stages == null ? List.of() : List.copyOf(stages);
  }

  /** With none, it is the same for every run of one build. */
  public BuildReport withStages(List<JoinReport.Stage> others) {
    return new BuildReport(
        version, state, rows, blocks, digest, warnings, leader, steps, columns, days, remarks,
        others);
  }

  /**
   * The fate of the leader's rows. Each is in exactly one count.
   *
   * @param thinned negatives that the sampling left out
   */
  public record Leader(
      long rows,
      long written,
      long thinned,
      long censored,
      long filtered,
      long invalid,
      JoinReport.Skipped skipped) {}

  /**
   * What one step found.
   *
   * @param found leader rows that got a value, of those that were written or thinned
   * @param ages how many of those got one from within each span of their own time
   * @param input the fate of its rows. A label's is matched if it is credited, and any other if a
   *     leader row has its key.
   * @param nans how many values a history has ignored for being NaN
   */
  public record Step(
      String name,
      String kind,
      long found,
      double share,
      List<JoinReport.Window> ages,
      JoinReport.Counts input,
      JoinReport.Skipped skipped,
      long nans) {}

  /**
   * One column of the output.
   *
   * @param origin the input and the column that it first came from
   * @param label whether it is known only after the outcome
   */
  public record Column(String name, String type, String origin, boolean label) {}

  public record Day(String date, Outcome outcome, long rows) {}

  public enum Outcome {
    WRITTEN,
    /** An earlier job had finished it. */
    KEPT,
    /** It is left out, since rows or labels may still come. */
    OPEN
  }
}
