package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.sql.SqlCondition;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code --where} to the rows of one file, whose numbers are read by its decimal mark. A
 * row whose fate depends on a mark that is in doubt is refused, even where invalid rows are
 * skipped, since skipping would keep just the whole numbers.
 */
public final class RowCondition {
  private final SqlCondition condition;
  private final Rows rows;
  private final IntFunction<@Nullable Object> values;
  private final DecimalMark own;
  private DecimalMark mark;
  private @Nullable String doubt;

  /**
   * @param firstColumn the place of the condition's first column among those that the rows offer
   */
  public RowCondition(String sql, InputSpec spec, Rows rows, int firstColumn) {
    this.rows = rows;
    own = DecimalMark.of(spec, rows);
    mark = own;
    condition = new SqlCondition(sql, "--where", spec, this::number);
    values = column -> rows.get(firstColumn + column);
  }

  /** Judges the current row. It throws what {@link SqlCondition} and {@link Cast} throw. */
  public boolean holds() {
    doubt = null;
    try {
      boolean holds = holdsWith(own);
      if (doubt == null
          || own.stated() != null
          || (holds == holdsWith(new DecimalMark(InputSpec.Decimal.POINT, false))
              && holds == holdsWith(new DecimalMark(InputSpec.Decimal.COMMA, false)))) {
        return holds;
      }
    } catch (SqlCondition.Unfit e) {
      if (doubt == null) {
        throw e;
      }
    }
    throw badInput("%s %s.", rows.where(), doubt);
  }

  private boolean holdsWith(DecimalMark tried) {
    mark = tried;
    return condition.holds(values);
  }

  private @Nullable Number number(Object value) {
    if (doubt == null && (value instanceof Untyped || value instanceof String)) {
      String why = own.doubt(value.toString());
      doubt = why == null ? null : "has '" + value + "' for --where, which " + why;
    }
    return mark.number(value);
  }
}
