package dev.tenon.engine.steps;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Types;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The types of what a history can measure. */
final class Statistics {
  private static final int MAX_DIGITS = 38;

  private Statistics() {}

  /**
   * The type of a measure, or the refusal of its source's.
   *
   * @param ownTime whether the source is the step's time, which has an order however it is written
   */
  static Column result(Step.Measure measure, @Nullable Column source, boolean ownTime) {
    if (source == null || measure.statistic() == Step.Statistic.COUNT) {
      return new Column("", Column.Type.INT64);
    }
    Column.Type type = source.type();
    boolean number =
        type.isInteger()
            || type.isFloating()
            || Set.of(Column.Type.DECIMAL, Column.Type.BOOLEAN, Column.Type.NONE, Column.Type.NULL)
                .contains(type);
    boolean sums =
        measure.statistic() == Step.Statistic.SUM || measure.statistic() == Step.Statistic.MEAN;
    boolean time =
        ownTime
            || Set.of(
                    Column.Type.DATE,
                    Column.Type.TIMESTAMP,
                    Column.Type.TIMESTAMP_UTC,
                    Column.Type.INT96)
                .contains(type);
    if (!number && (sums || !time) && measure.statistic() != Step.Statistic.LAST) {
      throw badInput(
          "'%s' needs numbers%s, and '%s' is %s; name what stands for a missing one with null, or"
              + " give it a type.",
          measure.name(), sums ? "" : " or times", measure.source(), Types.name(source));
    }
    return !sums
        ? source
        : measure.statistic() == Step.Statistic.MEAN || type.isFloating()
            ? new Column("", Column.Type.DOUBLE)
            : type == Column.Type.DECIMAL || type == Column.Type.UINT64
                ? new Column(
                    "", Column.Type.DECIMAL, Math.max(MAX_DIGITS, source.size()), source.scale())
                : new Column("", Column.Type.INT64);
  }
}
