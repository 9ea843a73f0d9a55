package dev.tenon.jobs.join;

import dev.tenon.jobs.join.driver.Role;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of stage that a join has. */
enum JoinStage {
  /**
   * Waits for the peer, if there is one, and for a source's first rows. Over sources it takes the
   * place of the scan.
   */
  INIT("wait"),
  SCAN("scan"),

  /** Reads the ranges again whose start was guessed wrongly. There can be several. */
  RESCAN("scan"),
  CHECK("check"),
  /**
   * Where the output keeps the leader's whole order: finds the pairs, which the next stage then
   * writes. Elsewhere it only counts them, for {@code --require}.
   */
  MATCH("match"),
  /** Sends a large follower's rows to the ranges of the leader that cannot fetch them. */
  SEND("match"),

  /**
   * Stands for all stages that the {@link Role} names: those in which a private join finds its
   * shared keys.
   */
  INTERSECT("intersect"),
  JOIN("join"),
  /** Enters the blocks in the index, where they were staged and have now been shown. */
  INDEX("join"),
  /** Between two parties: waits until the other one has finished too. */
  READY("wait");

  /** In the report. */
  final String shownAs;

  JoinStage(String shownAs) {
    this.shownAs = shownAs;
  }

  static JoinStage of(String name) {
    return Stream.of(values())
        .filter(stage -> stage.nameInTracker().equals(name))
        .findFirst()
        .orElse(INTERSECT);
  }

  String nameInTracker() {
    return name().toLowerCase(Locale.ROOT);
  }
}
