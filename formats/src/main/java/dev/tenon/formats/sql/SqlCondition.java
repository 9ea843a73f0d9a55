package dev.tenon.formats.sql;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Values;
import dev.tenon.formats.sql.Expression.Relation;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A condition in SQL over a row's columns. One thread uses one instance. */
public final class SqlCondition {
  private static final int REMEMBERED = 64;
  private static final Set<SqlType.Family> TIMES =
      Set.of(SqlType.Family.DATE, SqlType.Family.TIMESTAMP, SqlType.Family.TIMESTAMPTZ);

  /**
   * Every file of an input asks for its condition, and parsing takes longer than reading a small
   * file.
   */
  private static final Map<Wording, Parsed> PARSED = new ConcurrentHashMap<>();

  private final Parsed parsed;
  private final Operands operands;

  /** The zone is part of it, since the parser works out constant times. */
  private record Wording(String text, @Nullable String zone) {}

  private record Parsed(Expression root, List<String> columns) {}

  /**
   * A value of another kind than the condition needs. The message is a phrase to follow a row's
   * place.
   */
  public static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unfit(Object value, String needed) {
      super(
          String.format("has '%.60s' where its condition needs %s", Values.text(value), needed),
          null,
          false,
          false);
    }
  }

  /** The flag is for messages, and the spec says how times are read. */
  public SqlCondition(String text, String flag, InputSpec spec) {
    this(text, flag, spec, Cast::number);
  }

  /** The function reads a row's value as a number, and gives null for one that is none. */
  public SqlCondition(
      String text, String flag, InputSpec spec, Function<Object, @Nullable Number> numbers) {
    if (PARSED.size() > REMEMBERED) {
      PARSED.clear();
    }
    operands = new Operands(spec, flag, numbers);
    parsed =
        PARSED.computeIfAbsent(
            new Wording(text, spec.zone()),
            wording -> {
              SqlParser parser = new SqlParser(text, flag, operands);
              return new Parsed(parser.parse(), List.copyOf(parser.columns));
            });
  }

  /** An input's {@code --where}, if it has one. */
  public static @Nullable SqlCondition where(InputSpec spec) {
    return spec.where() == null ? null : new SqlCondition(spec.where(), "--where", spec);
  }

  public List<String> columns() {
    return parsed.columns();
  }

  /**
   * The function gives a value by its place in {@link #columns}. An unknown result does not hold.
   */
  public boolean holds(IntFunction<@Nullable Object> row) {
    Object value = parsed.root().value(row, operands);
    return value != null && Operands.truth(value);
  }

  /** False only if it holds for no row within these bounds. */
  public boolean mayHold(Function<String, Bounds> bounds) {
    return mayBe(true, parsed.root(), columns().stream().map(bounds).toList());
  }

  private boolean mayBe(boolean truth, Expression part, List<Bounds> bounds) {
    try {
      if (isConstant(part, bounds)) {
        Object value =
            part.value(
                column -> bounds.get(column).mayHaveValue() ? bounds.get(column).least() : null,
                operands);
        return value != null && Operands.truth(value) == truth;
      }
      if (part instanceof Expression.Not not) {
        return mayBe(!truth, not.inner(), bounds);
      }
      if (part instanceof Expression.Is test) {
        return !truth || mayBe(test.truth(), test.inner(), bounds);
      }
      if (part instanceof Expression.Junction junction) {
        Predicate<Expression> may = inner -> mayBe(truth, inner, bounds);
        return junction.decisive() == truth
            ? junction.parts().stream().anyMatch(may)
            : junction.parts().stream().allMatch(may);
      }
      if (part instanceof Expression.IsNull test
          && test.inner() instanceof Expression.Field field) {
        return truth
            ? bounds.get(field.column()).mayBeNull()
            : bounds.get(field.column()).mayHaveValue();
      }
      return !(part instanceof Expression.Comparison comparison)
          || mayCompare(truth, comparison, bounds);
    } catch (Unfit e) {
      // Reading the rows will name one.
      return true;
    }
  }

  private static boolean isConstant(Expression part, List<Bounds> bounds) {
    return part instanceof Expression.Field field
        ? bounds.get(field.column()).isConstant()
        : part.parts().stream().allMatch(inner -> isConstant(inner, bounds));
  }

  private boolean mayCompare(boolean truth, Expression.Comparison comparison, List<Bounds> bounds) {
    if (!(comparison.right() instanceof Expression.Literal literal)) {
      return true;
    }
    Object constant = literal.constant();
    if (constant == null) {
      return false;
    }
    Bounds known = boundsOf(comparison.left(), bounds);
    if ((known.least() instanceof String || known.greatest() instanceof String)
        && constant instanceof Operands.Quoted quoted
        && SqlTimes.startsWithDate(quoted.text())) {
      known = operands.times.boundsOfTexts(known);
    }
    int least = order(known.least(), constant, comparison.relation(), -1);
    int greatest = order(known.greatest(), constant, comparison.relation(), 1);
    return IntStream.rangeClosed(least, greatest)
        .anyMatch(order -> comparison.relation().holds(order) == truth);
  }

  /** A cast from one kind of time to another keeps their order, unless clocks change. */
  private Bounds boundsOf(Expression part, List<Bounds> bounds) {
    if (part instanceof Expression.Field field) {
      return bounds.get(field.column());
    }
    if (!(part instanceof Expression.CastTo cast) || !TIMES.contains(cast.type().family())) {
      return Bounds.UNKNOWN;
    }
    Bounds inner = boundsOf(cast.inner(), bounds);
    boolean zoned = cast.type().family() == SqlType.Family.TIMESTAMPTZ;
    UnaryOperator<@Nullable Object> convert =
        bound ->
            bound != null
                    && SqlTimes.isTime(bound)
                    && (bound instanceof Instant == zoned || operands.times.hasFixedOffset())
                ? operands.cast(bound, false, cast.type())
                : null;
    return new Bounds(convert.apply(inner.least()), convert.apply(inner.greatest()), true, true);
  }

  /**
   * A bound says nothing where the condition orders values otherwise than their file does, as it
   * does texts beside a number.
   */
  private int order(@Nullable Object bound, Object constant, Relation relation, int unbounded) {
    if (bound == null) {
      return unbounded;
    }
    boolean alike;
    if (bound instanceof String) {
      alike = constant instanceof Operands.Quoted || constant instanceof Operands.CastText;
    } else if (bound instanceof Number) {
      alike = constant instanceof Number;
    } else if (SqlTimes.isTime(bound) && operands.times.findConstant(constant) == null) {
      // The rows may hold these times as texts, beside which any text is allowed.
      alike = false;
    } else if (bound instanceof LocalDateTime && !operands.times.hasFixedOffset()) {
      // A time in the hour that a clock change skips counts as later than the ones after it.
      alike = !(operands.times.findConstant(constant) instanceof Instant);
    } else {
      alike = constant instanceof Operands.Quoted || bound instanceof Temporal;
    }
    return alike ? Integer.signum(operands.order(bound, constant, true, relation)) : unbounded;
  }
}
