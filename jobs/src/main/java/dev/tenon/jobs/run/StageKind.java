package dev.tenon.jobs.run;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of stage that joins and builds have, in their order. */
public enum StageKind {
  /**
   * Waits for the peer, if there is one, and for a source's first rows. Over sources it takes the
   * place of the scan.
   */
  INIT("wait"),
  /** Before a build's first day: finds the times and columns of each file that is new. */
  SURVEY("survey"),
  /** Takes the rows of newly excluded keys out of the days that are kept. */
  PURGE("purge"),
  SCAN("scan"),
  /** Reads the ranges again whose start was guessed wrongly. There can be several. */
  RESCAN("scan"),
  CHECK("check"),
  /**
   * Sends a build's leader keys to the partitions. With the next, it runs once for each wave of
   * steps.
   */
  PROBE("match"),
  /**
   * Finds the pairs, which a later stage writes. A join that does not keep the leader's whole order
   * only counts them here, for {@code --require}.
   */
  MATCH("match"),
  /** Sends a large follower's rows to the ranges of the leader that cannot fetch them. */
  SEND("match"),
  /** Stands for all stages that a private join names itself, in which it finds its shared keys. */
  INTERSECT("intersect"),
  /** Writes a join's blocks. */
  JOIN("join"),
  /** Writes a build's blocks. */
  WRITE("write"),
  /**
   * Enters the blocks in the index once they are shown; with days, all of theirs as one dataset.
   */
  INDEX("write"),
  /** Between two parties: waits until the other one has finished too. */
  READY("wait");

  private final String nameInReport;

  StageKind(String nameInReport) {
    this.nameInReport = nameInReport;
  }

  public static StageKind of(String nameInTracker) {
    return Stream.of(values())
        .filter(stage -> stage.nameInTracker().equals(nameInTracker))
        .findFirst()
        .orElse(INTERSECT);
  }

  String nameInTracker() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Returns the name in the report of the last of some stages. The index counts as a part of the
   * writing.
   */
  static String nameInReport(List<String> stages) {
    StageKind last = of(stages.get(stages.size() - 1));
    return (last == INDEX && stages.contains(JOIN.nameInTracker()) ? JOIN : last).nameInReport;
  }
}
