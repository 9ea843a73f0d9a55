package dev.tenon.jobs.join.state;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.storage.InputFile;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How far one side of a partition has been read, and which of its files still matter.
 *
 * @param next the number of the next publication
 * @param rows the index of the next row
 * @param declared the latest time that the publisher has declared complete
 * @param history null unless the side is a source, and in version 1
 */
public record InputState(
    int next,
    long rows,
    long declared,
    ScanSummary read,
    List<Live> live,
    @Nullable History history) {
  public static final InputState START =
      new InputState(0, 0, Long.MIN_VALUE, ScanSummary.NONE, List.of(), null);

  /**
   * By which a partition notices that a source no longer has the publications that it has read.
   *
   * @param hash of them all, as far as they concern the partition
   * @param request of the last one. While it and the number of withdrawals are as they were, the
   *     hash needs no check.
   */
  public record History(long hash, String request, int withdrawals) {}

  /**
   * A file as one partition took it.
   *
   * @param base the index of its first row
   * @param shared null where the partition has scanned the file for itself, as it always did in
   *     version 1
   */
  public record Taken(
      int number, InputFile file, Share share, long base, @Nullable Shared shared) {}

  /**
   * How a partition uses one of the {@link SharedScans}.
   *
   * @param ownKeys whether it has copied its keys out, since it leaves some out or sends them on
   */
  public record Shared(boolean shuffled, boolean ownKeys) {}

  /**
   * A file whose keys are at hand.
   *
   * @param lastKey in hexadecimal, which sorts as the bytes do; for {@code sort-run} only
   * @param fates the {@link dev.tenon.engine.write.FollowerMarks} of a follower's rows so far
   */
  public record Live(Taken taken, long span, TimeSpan times, String lastKey, List<String> fates) {
    public long end() {
      return taken.base() + span;
    }
  }

  /**
   * No row that is still to come, and not late, is older. Plain files promise no order. It depends
   * on the order of publishing alone.
   */
  public long watermark(Input input) {
    return read.times().none() || !(input.origin() instanceof Origin.Source source)
        ? declared
        : Math.max(declared, read.times().to() - source.latenessMicros());
  }

  public InputState with(List<Live> files) {
    return new InputState(next, rows, declared, read, files, history);
  }

  /** This state with only those files that have a row at or after an index. */
  public InputState from(long index) {
    return with(live.stream().filter(file -> file.end() > index).toList());
  }

  /** The files that this state has and a later one has not. */
  public List<Taken> retiredBy(InputState later) {
    Set<Taken> kept = later.live.stream().map(Live::taken).collect(Collectors.toSet());
    return live.stream().map(Live::taken).filter(file -> !kept.contains(file)).toList();
  }
}
