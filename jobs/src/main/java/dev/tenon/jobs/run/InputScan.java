package dev.tenon.jobs.run;

import dev.tenon.engine.plan.Side;
import dev.tenon.formats.input.FileRange;
import dev.tenon.formats.input.RangeReader;
import dev.tenon.storage.InputFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one task reads: some files, or a range of one.
 *
 * @param partition the folder that they lie in, or -1 for flat input
 * @param cutsBefore how often the side's files are cut before this scan's start, or at it
 */
public record InputScan(
    Side side, int first, int count, int partition, int cutsBefore, @Nullable Range range) {
  /** The number by which rows name its first file. Each range counts as a file. */
  public int piece() {
    return first + cutsBefore;
  }

  public boolean beginsFile() {
    return range == null || range.from() == 0;
  }

  /** Returns where its first row starts if that needs no guess, and else null. */
  public RangeReader.@Nullable Start knownStart() {
    return range == null || range.rowsBefore() == null
        ? null
        : new RangeReader.Start(range.from(), range.rowsBefore(), true);
  }

  /** The files are all of its side. */
  public List<FileRange> ranges(List<InputFile> files) {
    return files.subList(first, first + count).stream()
        .map(
            file ->
                range == null
                    ? FileRange.whole(file)
                    : new FileRange(file, range.from(), range.to()))
        .toList();
  }

  public String name() {
    return side.word() + "-" + piece();
  }

  /**
   * The rows that start between two offsets.
   *
   * @param rowsBefore null unless a row is known to start just there
   */
  public record Range(long from, long to, @Nullable Long rowsBefore) {}
}
