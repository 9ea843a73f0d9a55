package dev.tenon.join.scan;

import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.rows.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What was read.
 *
 * @param rows invalid and late ones included
 * @param columns empty unless the output needs them
 */
public record ScanSummary(
    long rows,
    long invalid,
    long late,
    @Nullable String firstFlaw,
    long unreadableTimes,
    TimeSpan times,
    List<Column> columns) {
  public static final ScanSummary NONE = valid(0, TimeSpan.EMPTY);

  public static ScanSummary valid(long rows, TimeSpan times) {
    return new ScanSummary(rows, 0, 0, null, 0, times, List.of());
  }

  /** The sum has no columns. */
  public ScanSummary plus(ScanSummary more) {
    return new ScanSummary(
        rows + more.rows,
        invalid + more.invalid,
        late + more.late,
        firstFlaw == null ? more.firstFlaw : firstFlaw,
        unreadableTimes + more.unreadableTimes,
        times.plus(more.times),
        List.of());
  }
}
