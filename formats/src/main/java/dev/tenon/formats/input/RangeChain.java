package dev.tenon.formats.input;

import static java.util.Objects.requireNonNull;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the readings of ranges in their order, and holds each one's start against the end of
 * the one before. Past a wrong guess it goes on by what is likeliest, so that all the ranges in
 * doubt can be read again at once. The first of those always has a certain start.
 */
public final class RangeChain {
  private RangeReader.@Nullable Start next;
  private boolean rowNamed;

  /** Where the next range starts as far as is known, or null. */
  public RangeReader.@Nullable Start startOf(boolean beginsFile) {
    return beginsFile ? RangeReader.Start.BEGINNING : next;
  }

  /**
   * Moves past a range, and returns where it must be read again, or null if that is not needed or
   * not yet known.
   *
   * @param namesRow whether its result names a row by number. The first such result must have true
   *     numbers.
   */
  public RangeReader.@Nullable Start pass(
      boolean beginsFile, RangeReader.Trace trace, boolean namesRow) {
    RangeReader.Start start = startOf(beginsFile);
    RangeReader.Crossing read = trace.read();
    RangeReader.Crossing fitting =
        Stream.concat(Stream.ofNullable(read), trace.others().stream())
            .filter(crossing -> start != null && crossing.start() == start.offset())
            .findFirst()
            .orElse(null);
    RangeReader.Crossing taken = fitting != null ? fitting : read;
    next =
        taken == null
            ? null
            : new RangeReader.Start(
                taken.end(),
                (start == null ? 0 : start.rowsBefore()) + taken.rows(),
                start != null && start.certain() && fitting != null);
    boolean stands = read != null && read.equals(fitting);
    boolean misnumbered = stands && namesRow && !rowNamed && !trace.numbered();
    rowNamed |= stands && namesRow;
    return stands && !(misnumbered && requireNonNull(start).certain()) ? null : start;
  }
}
