package dev.tenon.jobs.join;

import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.Origin;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.scan.Share;
import dev.tenon.records.storage.InputFile;
import java.util.List;

/**
 * How far one side of a partition has been read, and which of its files still matter.
 *
 * @param next the number of the next publication
 * @param rows the index of the next row
 * @param declared the latest time that the publisher has declared complete
 */
record InputState(int next, long rows, long declared, ScanSummary read, List<Live> live) {
  static final InputState START = new InputState(0, 0, Long.MIN_VALUE, ScanSummary.NONE, List.of());

  /** A file as one partition took it. This is kept, to explain a row's fate later. */
  record Taken(int number, InputFile file, Share share, long base) {}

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
   * No row that is still to come, and not late, is older. Plain files promise no order. It depends
   * on the order of publishing alone.
   */
  long watermark(Input input) {
    return read.times().none() || !(input.origin() instanceof Origin.Source source)
        ? declared
        : Math.max(declared, read.times().to() - source.latenessMicros());
  }

  InputState with(List<Live> files) {
    return new InputState(next, rows, declared, read, files);
  }
}
