package dev.tenon.jobs.aggregate;

import dev.tenon.api.join.InputSpec;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Untyped;
import dev.tenon.records.sql.SqlCondition;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code --where} with the numbers that the sums see. A reader knows no decimal comma, and
 * would take a German 1.234 for a little more than one.
 */
final class Filter {
  private final SqlCondition condition;
  private final Numerals numerals;
  private final IntFunction<@Nullable Object> values;
  private final Exact number = new Exact();
  private Query.@Nullable Invalid doubt;

  /**
   * @param firstColumn the place of the condition's first column among those that the rows offer
   */
  Filter(String sql, InputSpec input, Numerals numerals, Rows rows, int firstColumn) {
    this.numerals = numerals;
    condition = new SqlCondition(sql, "--where", input, this::number);
    values = column -> rows.get(firstColumn + column);
  }

  /** Judges the current row. */
  boolean passes() throws Query.Invalid {
    doubt = null;
    try {
      boolean holds = condition.holds(values);
      if (doubt == null) {
        return holds;
      }
    } catch (SqlCondition.Unfit | Cast.Misfit e) {
      if (doubt == null) {
        throw new Query.Invalid(e.getMessage() + "; mend it");
      }
    }
    throw doubt;
  }

  private @Nullable Number number(Object value) {
    if (!(value instanceof Untyped || value instanceof String)) {
      return Cast.number(value);
    }
    Slice cell = Bytes.of(value.toString());
    String refusal = numerals.read(cell, number);
    if (refusal == null) {
      return number.value();
    }
    if (!Numerals.resembles(cell)) {
      return Cast.number(value);
    }
    doubt = new Query.Invalid("has '" + value + "' for --where, which " + refusal, true);
    return null;
  }
}
