package dev.tenon.records.sql;

import dev.tenon.api.join.InputSpec;
import dev.tenon.records.rows.Bounds;
import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Values;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A condition in SQL over a row's columns. One thread uses one instance. */
public final class SqlCondition {
  private static final int REMEMBERED = 64;

  /**
   * Every file of an input asks for its condition, and parsing takes longer than reading a small
   * file.
   */
  private static final Map<String, Parsed> PARSED = new ConcurrentHashMap<>();

  private final Parsed parsed;
  private final Operands operands;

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
    parsed =
        PARSED.computeIfAbsent(
            text,
            sql -> {
              SqlParser parser = new SqlParser(flag);
              return new Parsed(parser.parse(sql), List.copyOf(parser.columns));
            });
    operands = new Operands(spec, numbers);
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
    boolean leftField = comparison.left() instanceof Expression.Field;
    if (!((leftField ? comparison.left() : comparison.right()) instanceof Expression.Field field)
        || !((leftField ? comparison.right() : comparison.left())
            instanceof Expression.Literal literal)) {
      return true;
    }
    Object constant = literal.constant();
    if (constant == null) {
      return false;
    }
    int least = order(bounds.get(field.column()).least(), constant, -1);
    int greatest = order(bounds.get(field.column()).greatest(), constant, 1);
    return IntStream.rangeClosed(least, greatest)
        .anyMatch(order -> comparison.relation().holds(leftField ? order : -order) == truth);
  }

  /**
   * A bound says nothing where the condition orders values otherwise than their file does, as it
   * does texts beside a number.
   */
  private int order(@Nullable Object bound, Object constant, int unbounded) {
    boolean alike =
        bound instanceof String
            ? constant instanceof Operands.Quoted && !Operands.isTime(constant)
            : bound instanceof Number
                ? constant instanceof Number
                : constant instanceof Operands.Quoted;
    return bound == null || !alike ? unbounded : Integer.signum(operands.order(bound, constant));
  }
}
