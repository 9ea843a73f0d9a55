package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Indexer;
import dev.tenon.join.TimeSpan;
import dev.tenon.records.storage.InputFile;
import java.util.List;

/**
 * How far one side of a partition has been read, and which of its files still matter.
 *
 * @param next the number of the next publication
 * @param rows the index of the next row
 * @param declared the latest time that the publisher has declared complete
 */
record Intake(int next, long rows, long declared, Indexer.Summary read, List<Live> live) {
  static final Intake START = new Intake(0, 0, Long.MIN_VALUE, Indexer.Summary.NONE, List.of());

  /** A file as one partition took it. This is kept, to explain a row's fate later. */
  record Taken(int number, InputFile file, Indexer.Share share, long base) {}

  /**
   * A file whose keys are at hand.
   *
   * @param lastKey in hexadecimal, which sorts as the bytes do; for {@code sort-run} only
   * @param fates of a follower's rows so far
   */
  record Live(Taken taken, long span, TimeSpan times, String lastKey, List<String> fates) {
    long end() {
      return taken.base() + span;
    }
  }

  /**
   * No row that is still to come, and not late, is older. It depends on the order of publishing
   * alone.
   */
  long watermark(JoinSpec spec) {
    return read.times().none()
        ? declared
        : Math.max(declared, read.times().to() - spec.lateness() * 1000);
  }

  Intake with(List<Live> files) {
    return new Intake(next, rows, declared, read, files);
  }
}
