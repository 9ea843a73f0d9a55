package dev.tenon.formats.sql;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.sql.Expression.Relation;
import dev.tenon.formats.sql.SqlTokens.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Reads a condition with DuckDB's order of operators. Each method takes one level of that order,
 * from the loosest to the tightest.
 */
final class SqlParser {
  /** Parsing and evaluating both recurse, so neither may go deeper than this. */
  private static final int MAX_DEPTH = 200;

  /** A list evaluates its left side for each item, so lists within lists would multiply. */
  private static final int MAX_PARTS = 1_000_000;

  private static final Pattern BARE_DATE =
      Pattern.compile("\\d{4}([-/])\\d\\d?\\1\\d\\d?|\\d\\d?/\\d\\d?/\\d{4}");
  private static final Set<String> RESERVED =
      Set.of("and", "or", "not", "in", "between", "like", "ilike", "escape", "is");
  private static final Map<String, Relation> RELATIONS =
      Map.of(
          "=", Relation.EQUAL,
          "==", Relation.EQUAL,
          "<>", Relation.UNEQUAL,
          "!=", Relation.UNEQUAL,
          "<", Relation.LESS,
          "<=", Relation.AT_MOST,
          ">", Relation.GREATER,
          ">=", Relation.AT_LEAST);

  final List<String> columns = new ArrayList<>();
  private final SqlTokens tokens;
  private final String flag;
  private final Operands operands;
  private int depth;

  /** The flag is for messages, and the operands work out what is constant. */
  SqlParser(String text, String flag, Operands operands) {
    tokens = new SqlTokens(text, flag);
    this.flag = flag;
    this.operands = operands;
  }

  Expression parse() {
    Expression whole = or();
    if (!tokens.atEnd()) {
      throw tokens.unexpected();
    }
    countParts(whole, 0, 0);
    return whole;
  }

  private int countParts(Expression expression, int level, int before) {
    if (level > MAX_DEPTH || before > MAX_PARTS) {
      throw tooComplex();
    }
    int count = before + 1;
    for (Expression part : expression.parts()) {
      count = countParts(part, level + 1, count);
    }
    return count;
  }

  private TenonException tooComplex() {
    return badInput("%s is too long a chain, or too deep; write it more simply.", flag);
  }

  private Expression nested(Supplier<Expression> level) {
    // One pair of brackets passes through every level, and so takes a dozen frames of the stack.
    if (++depth > MAX_DEPTH / 4) {
      throw tooComplex();
    }
    Expression inner = level.get();
    depth--;
    return inner;
  }

  private Expression or() {
    return junction("or", this::and);
  }

  private Expression and() {
    return junction("and", this::not);
  }

  private Expression junction(String word, Supplier<Expression> level) {
    List<Expression> parts = new ArrayList<>();
    do {
      parts.add(level.get());
    } while (tokens.take(word));
    return parts.size() == 1
        ? parts.get(0)
        : new Expression.Junction(word.equals("or"), List.copyOf(parts));
  }

  private Expression not() {
    return tokens.take("not") ? new Expression.Not(nested(this::not)) : is();
  }

  private Expression is() {
    Expression left = comparison();
    while (true) {
      if (tokens.take("is")) {
        boolean not = tokens.take("not");
        left = negated(not, test(left));
      } else if (tokens.take("isnull")) {
        left = new Expression.IsNull(left);
      } else if (tokens.take("notnull")) {
        left = new Expression.Not(new Expression.IsNull(left));
      } else {
        return left;
      }
      left = comparedWithNext(left);
    }
  }

  private Expression test(Expression left) {
    if (tokens.take("null") || tokens.take("unknown")) {
      return new Expression.IsNull(left);
    }
    if (tokens.take("distinct", "from")) {
      Expression right = comparison();
      Expression equal = new Expression.Comparison(left, Relation.EQUAL, right);
      List<Expression> nulls = List.of(new Expression.IsNull(left), new Expression.IsNull(right));
      return new Expression.Not(
          new Expression.Junction(
              true,
              List.of(new Expression.Is(equal, true), new Expression.Junction(false, nulls))));
    }
    boolean truth = tokens.take("true");
    if (!truth) {
      tokens.need("false");
    }
    return new Expression.Is(left, truth);
  }

  private Expression comparison() {
    return comparedWithNext(membership());
  }

  private Expression comparedWithNext(Expression left) {
    Relation relation = RELATIONS.get(tokens.upcoming(1));
    if (relation == null) {
      return left;
    }
    tokens.need(Kind.SIGN);
    return new Expression.Comparison(left, relation, membership());
  }

  private Expression membership() {
    Expression left = sum();
    boolean not = tokens.take("not");
    if (tokens.take("between")) {
      Expression least = new Expression.Comparison(left, Relation.AT_LEAST, sum());
      tokens.need("and");
      Expression greatest = new Expression.Comparison(left, Relation.AT_MOST, sum());
      return negated(not, new Expression.Junction(false, List.of(least, greatest)));
    }
    if (tokens.take("in")) {
      tokens.need("(");
      List<Expression> items = new ArrayList<>();
      do {
        items.add(new Expression.Comparison(left, Relation.EQUAL, nested(this::or)));
      } while (tokens.take(",") && !tokens.sees(0, ")"));
      tokens.need(")");
      return negated(not, new Expression.Junction(true, List.copyOf(items)));
    }
    boolean ignoresCase = tokens.take("ilike");
    if (ignoresCase || tokens.take("like")) {
      String pattern = tokens.need(Kind.TEXT);
      String escape = tokens.take("escape") ? tokens.need(Kind.TEXT) : "";
      if (escape.codePoints().count() > 1) {
        throw badInput("%s takes one character after 'escape'.", flag);
      }
      int character = escape.isEmpty() ? -1 : escape.codePointAt(0);
      return negated(
          not, new Expression.Like(left, new LikePattern(pattern, character, ignoresCase)));
    }
    if (not) {
      tokens.need("null");
      return new Expression.Not(new Expression.IsNull(left));
    }
    return left;
  }

  private static Expression negated(boolean not, Expression inner) {
    return not ? new Expression.Not(inner) : inner;
  }

  private Expression sum() {
    if (BARE_DATE.matcher(tokens.upcoming(5)).matches()) {
      throw badInput(
          "%s has the date %s without quotes, which SQL would calculate; put it in single quotes.",
          flag, tokens.upcoming(5));
    }
    return chain(Set.of("+", "-"), () -> chain(Set.of("*", "/", "%"), this::signed));
  }

  private Expression chain(Set<String> signs, Supplier<Expression> level) {
    Expression left = level.get();
    while (signs.contains(tokens.upcoming(1))) {
      char sign = tokens.need(Kind.SIGN).charAt(0);
      left = folded(new Expression.Arithmetic(left, sign, level.get()));
    }
    return left;
  }

  private Expression signed() {
    if (tokens.sees(0, "-") || tokens.sees(0, "+")) {
      Expression sign = new Expression.Literal(tokens.need(Kind.SIGN).equals("-") ? -1L : 1L);
      return folded(new Expression.Arithmetic(sign, '*', nested(this::signed)));
    }
    Expression term = term();
    while (tokens.take("::")) {
      term = folded(new Expression.CastTo(term, SqlType.read(tokens, flag), false));
    }
    return term;
  }

  /**
   * What is constant is worked out at once, so that statistics can be held against it, and so that
   * a mistake in it is not blamed on a row.
   */
  private Expression folded(Expression expression) {
    if (!expression.parts().stream().allMatch(Expression.Literal.class::isInstance)) {
      return expression;
    }
    try {
      return new Expression.Literal(expression.value(column -> null, operands));
    } catch (SqlCondition.Unfit e) {
      throw badInput("%s %s.", flag, e.getMessage());
    }
  }

  private Expression term() {
    if (tokens.take("(")) {
      Expression inner = nested(this::or);
      tokens.need(")");
      return inner;
    }
    if (tokens.sees(0, Kind.NUMBER)) {
      return new Expression.Literal(number(tokens.need(Kind.NUMBER)));
    }
    if (tokens.sees(0, Kind.TEXT)) {
      return quoted();
    }
    boolean lenient = tokens.take("try_cast", "(");
    if (lenient || tokens.take("cast", "(")) {
      Expression inner = nested(this::or);
      tokens.need("as");
      SqlType type = SqlType.read(tokens, flag);
      tokens.need(")");
      return folded(new Expression.CastTo(inner, type, lenient));
    }
    String word = tokens.upcoming(1).toLowerCase(Locale.ROOT);
    if (RESERVED.contains(word)) {
      throw tokens.unexpected();
    }
    if (tokens.sees(0, Kind.WORD) && (tokens.sees(1, Kind.TEXT) || tokens.sees(1, "with"))) {
      SqlType type = SqlType.read(tokens, flag);
      return folded(new Expression.CastTo(quoted(), type, false));
    }
    if (tokens.sees(0, Kind.WORD) && tokens.sees(1, "(")) {
      throw badInput(
          "%s cannot use the function '%.100s'; it takes comparisons, and, or, not, in, between,"
              + " like, is null, cast, and + - * / %%.",
          flag, word);
    }
    if (tokens.take("null") || tokens.take("true") || tokens.take("false")) {
      return new Expression.Literal(word.equals("null") ? null : word.equals("true"));
    }
    return field();
  }

  private Expression quoted() {
    return new Expression.Literal(new Operands.Quoted(tokens.need(Kind.TEXT)));
  }

  /** With an exponent a number is a double, and otherwise it is exact. */
  private Number number(String text) {
    if (Numeral.of(text) == null) {
      throw badInput("%s has a number that is too long: '%.40s'.", flag, text);
    }
    if (text.toLowerCase(Locale.ROOT).contains("e")) {
      return Double.valueOf(text);
    }
    BigDecimal exact = new BigDecimal(text);
    return exact.scale() == 0 ? SqlNumbers.whole(exact.toBigInteger()) : exact;
  }

  private Expression field() {
    List<String> path = new ArrayList<>();
    do {
      String quoted = tokens.take(Kind.QUOTED_NAME);
      path.add(quoted != null ? quoted : tokens.need(Kind.WORD));
    } while (tokens.take("."));
    String name = String.join(".", path);
    if (!columns.contains(name)) {
      columns.add(name);
    }
    return new Expression.Field(columns.indexOf(name));
  }
}
