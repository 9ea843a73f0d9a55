package dev.tenon.formats.sql;

import dev.tenon.formats.rows.Values;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A part of a condition. Its value is one of the {@link Values}, and null is SQL's unknown. */
sealed interface Expression {
  /** Columns are asked for by their place in {@link SqlCondition#columns}. */
  @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands);

  List<Expression> parts();

  enum Relation {
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST;

    boolean holds(int order) {
      return switch (this) {
        case EQUAL -> order == 0;
        case UNEQUAL -> order != 0;
        case LESS -> order < 0;
        case AT_MOST -> order <= 0;
        case GREATER -> order > 0;
        case AT_LEAST -> order >= 0;
      };
    }

    /** The relation that holds when the two sides change places. */
    Relation mirrored() {
      return switch (this) {
        case EQUAL, UNEQUAL -> this;
        case LESS -> GREATER;
        case AT_MOST -> AT_LEAST;
        case GREATER -> LESS;
        case AT_LEAST -> AT_MOST;
      };
    }
  }

  record Literal(@Nullable Object constant) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      return constant;
    }

    @Override
    public List<Expression> parts() {
      return List.of();
    }
  }

  record Field(int column) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      return row.apply(column);
    }

    @Override
    public List<Expression> parts() {
      return List.of();
    }
  }

  /** If only one side is a constant, it is the right one. */
  record Comparison(Expression left, Relation relation, Expression right) implements Expression {
    public Comparison {
      if (left instanceof Literal && !(right instanceof Literal)) {
        Expression constant = left;
        left = right;
        right = constant;
        relation = relation.mirrored();
      }
    }

    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object one = left.value(row, operands);
      Object other = right.value(row, operands);
      return (one == null || other == null)
          ? null
          : relation.holds(operands.order(one, other, right instanceof Literal, relation));
    }

    @Override
    public List<Expression> parts() {
      return List.of(left, right);
    }
  }

  /** An {@code or} if {@code decisive} is true, and else an {@code and}. */
  record Junction(boolean decisive, List<Expression> parts) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      boolean unknown = false;
      for (Expression part : parts) {
        Object value = part.value(row, operands);
        if (value != null && Operands.truth(value) == decisive) {
          return decisive;
        }
        unknown |= value == null;
      }
      return unknown ? null : !decisive;
    }
  }

  record Not(Expression inner) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object value = inner.value(row, operands);
      return value == null ? null : !Operands.truth(value);
    }

    @Override
    public List<Expression> parts() {
      return List.of(inner);
    }
  }

  record IsNull(Expression inner) implements Expression {
    @Override
    public Object value(IntFunction<@Nullable Object> row, Operands operands) {
      return inner.value(row, operands) == null;
    }

    @Override
    public List<Expression> parts() {
      return List.of(inner);
    }
  }

  /** An {@code is true} or an {@code is false}, which is never unknown. */
  record Is(Expression inner, boolean truth) implements Expression {
    @Override
    public Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object value = inner.value(row, operands);
      return value != null && Operands.truth(value) == truth;
    }

    @Override
    public List<Expression> parts() {
      return List.of(inner);
    }
  }

  /** A lenient cast gives null for a value that does not fit. */
  record CastTo(Expression inner, SqlType type, boolean lenient) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object value = inner.value(row, operands);
      try {
        return value == null ? null : operands.cast(value, inner instanceof Literal, type);
      } catch (SqlCondition.Unfit e) {
        if (lenient) {
          return null;
        }
        throw e;
      }
    }

    @Override
    public List<Expression> parts() {
      return List.of(inner);
    }
  }

  record Like(Expression inner, LikePattern pattern) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object value = inner.value(row, operands);
      if (value == null) {
        return null;
      }
      // Tenon prints a timestamp with a T and SQL with a space, and a pattern may follow either.
      return pattern.matches(Values.text(value))
          || (SqlTimes.isTime(value) && pattern.matches(operands.text(value)));
    }

    @Override
    public List<Expression> parts() {
      return List.of(inner);
    }
  }

  record Arithmetic(Expression left, char operator, Expression right) implements Expression {
    @Override
    public @Nullable Object value(IntFunction<@Nullable Object> row, Operands operands) {
      Object one = left.value(row, operands);
      Object other = right.value(row, operands);
      return one == null || other == null ? null : operands.calculate(one, operator, other);
    }

    @Override
    public List<Expression> parts() {
      return List.of(left, right);
    }
  }
}
