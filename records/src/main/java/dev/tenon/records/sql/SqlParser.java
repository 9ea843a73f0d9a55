package dev.tenon.records.sql;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.records.rows.Cast;
import dev.tenon.records.rows.Numeral;
import dev.tenon.records.rows.Types;
import dev.tenon.records.sql.Expression.Relation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/**
 * Turns JSqlParser's tree into an {@link Expression}, and refuses the SQL that Tenon does not
 * evaluate.
 */
final class SqlParser {
  private static final int MAX_DEPTH = 200;
  private static final Pattern BARE_DATE =
      Pattern.compile("\\d{4} ([-/]) \\d\\d? \\1 \\d\\d?|\\d\\d? / \\d\\d? / \\d{4}");
  private static final Pattern QUOTED_OR_NAME =
      Pattern.compile(
          "(?iU)'[^']*'|\"[^\"]*\"|`[^`]*`|[0-9][\\w.]*"
              + "|(?:and|or|not|in|between|i?like|escape|is|null|true|false)\\b|(?:date|timestamp)\\s*(?=')|\\w++(?=\\()|(\\w+)");
  private static final Map<String, Relation> RELATIONS =
      Map.of(
          "=",
          Relation.EQUAL,
          "<>",
          Relation.UNEQUAL,
          "!=",
          Relation.UNEQUAL,
          "<",
          Relation.LESS,
          "<=",
          Relation.AT_MOST,
          ">",
          Relation.GREATER,
          ">=",
          Relation.AT_LEAST);

  final List<String> columns = new ArrayList<>();
  private final String flag;
  private int depth;

  /** The flag is for messages. */
  SqlParser(String flag) {
    this.flag = flag;
  }

  Expression parse(String text) {
    // The parser's time grows steeply with nested brackets.
    if (CCJSqlParserUtil.getNestingDepth(text.replaceAll("'[^']*'", "")) > 10) {
      throw badInput("%s has brackets more than 10 deep; write it more simply.", flag);
    }
    try {
      return convert(CCJSqlParserUtil.parseCondExpression(quoteNames(text), false));
    } catch (JSQLParserException | net.sf.jsqlparser.parser.TokenMgrException e) {
      throw badInput(
          "%s is no condition in SQL: '%.200s'. Put texts and dates in single quotes, and a column"
              + " with an unusual name in double quotes.",
          flag, text);
    }
  }

  /**
   * So that a column can be named {@code day} or {@code order}, which the parser has other uses
   * for.
   */
  private static String quoteNames(String text) {
    return QUOTED_OR_NAME
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null ? found.group() : '"' + found.group() + '"'));
  }

  private Expression convert(net.sf.jsqlparser.expression.Expression node) {
    if (++depth > MAX_DEPTH) {
      throw badInput("%s is too long a chain; write it more simply.", flag);
    }
    Expression converted = condition(node);
    converted = converted != null ? converted : term(node);
    depth--;
    return converted;
  }

  private @Nullable Expression condition(net.sf.jsqlparser.expression.Expression node) {
    if (node instanceof AndExpression || node instanceof OrExpression) {
      Deque<Expression> parts = new ArrayDeque<>();
      net.sf.jsqlparser.expression.Expression rest = node;
      for (;
          rest.getClass() == node.getClass();
          rest = ((BinaryExpression) rest).getLeftExpression()) {
        parts.push(convert(((BinaryExpression) rest).getRightExpression()));
      }
      parts.push(convert(rest));
      return new Expression.Junction(node instanceof OrExpression, List.copyOf(parts));
    }
    if (node instanceof NotExpression not) {
      return new Expression.Not(convert(not.getExpression()));
    }
    if (node instanceof IsNullExpression test) {
      return negated(
          test.isNot() || test.isUseNotNull(),
          new Expression.IsNull(convert(test.getLeftExpression())));
    }
    if (node instanceof IsBooleanExpression test) {
      Expression inner = convert(test.getLeftExpression());
      return negated(
          test.isNot(),
          new Expression.Junction(
              false,
              List.of(
                  negated(true, new Expression.IsNull(inner)), negated(!test.isTrue(), inner))));
    }
    if (node instanceof Between between) {
      Expression inner = convert(between.getLeftExpression());
      return negated(
          between.isNot(),
          new Expression.Junction(
              false,
              List.of(
                  new Expression.Comparison(
                      inner, Relation.AT_LEAST, convert(between.getBetweenExpressionStart())),
                  new Expression.Comparison(
                      inner, Relation.AT_MOST, convert(between.getBetweenExpressionEnd())))));
    }
    if (node instanceof InExpression in
        && in.getRightExpression() instanceof ExpressionList<?> items) {
      Expression inner = convert(in.getLeftExpression());
      return negated(
          in.isNot(),
          new Expression.Junction(
              true,
              items.stream()
                  .<Expression>map(
                      item -> new Expression.Comparison(inner, Relation.EQUAL, convert(item)))
                  .toList()));
    }
    if (node instanceof LikeExpression like) {
      return negated(like.isNot(), like(like));
    }
    return node instanceof BinaryExpression both
            && RELATIONS.containsKey(both.getStringExpression())
        ? new Expression.Comparison(
            convert(both.getLeftExpression()),
            RELATIONS.get(both.getStringExpression()),
            convert(both.getRightExpression()))
        : null;
  }

  private static Expression negated(boolean not, Expression inner) {
    return not ? new Expression.Not(inner) : inner;
  }

  private Expression like(LikeExpression like) {
    boolean ignoresCase = like.getLikeKeyWord() == LikeExpression.KeyWord.ILIKE;
    if (!(like.getRightExpression() instanceof StringValue pattern)
        || !(ignoresCase || like.getLikeKeyWord() == LikeExpression.KeyWord.LIKE)) {
      throw unknown(like);
    }
    int escape =
        like.getEscape() instanceof StringValue given && !given.getValue().isEmpty()
            ? given.getValue().codePointAt(0)
            : -1;
    return new Expression.Like(
        convert(like.getLeftExpression()), new LikePattern(text(pattern), escape, ignoresCase));
  }

  private static String text(StringValue quoted) {
    return quoted.getValue().replace("''", "'");
  }

  private Expression term(net.sf.jsqlparser.expression.Expression node) {
    if (node instanceof ExpressionList<?> brackets && brackets.size() == 1) {
      return convert(brackets.get(0));
    }
    if (node instanceof Column column && column.getArrayConstructor() == null) {
      String name =
          column.getFullyQualifiedName().replaceAll("(?<!\")\"(?!\")|`", "").replace("\"\"", "\"");
      if (!columns.contains(name)) {
        columns.add(name);
      }
      return new Expression.Field(columns.indexOf(name));
    }
    if (node instanceof SignedExpression signed && signed.getSign() != '~') {
      return calculation(
          new Expression.Literal(0L), signed.getSign(), convert(signed.getExpression()));
    }
    if (node instanceof BinaryExpression both && both.getStringExpression().matches("[-+*/%]")) {
      if (BARE_DATE.matcher(node.toString()).matches()) {
        throw badInput(
            "%s has the date %s without quotes, which SQL would calculate; put it in single"
                + " quotes.",
            flag, node.toString().replace(" ", ""));
      }
      return calculation(
          convert(both.getLeftExpression()),
          both.getStringExpression().charAt(0),
          convert(both.getRightExpression()));
    }
    return new Expression.Literal(node instanceof NullValue ? null : constant(node));
  }

  /** Of two numbers it is worked out at once, so that statistics can be held against it. */
  private static Expression calculation(Expression left, char operator, Expression right) {
    return left instanceof Expression.Literal one
            && one.constant() instanceof Number first
            && right instanceof Expression.Literal other
            && other.constant() instanceof Number second
        ? new Expression.Literal(
            new Operands(InputSpec.USUAL, Cast::number).calculate(first, operator, second))
        : new Expression.Arithmetic(left, operator, right);
  }

  private Object constant(net.sf.jsqlparser.expression.Expression node) {
    Numeral number =
        node instanceof LongValue || node instanceof DoubleValue
            ? Numeral.of(node.toString())
            : null;
    if (number != null) {
      return Types.ofText(number.toString()) == dev.tenon.records.rows.Column.Type.INT64
          ? (Object) Long.valueOf(number.toString())
          : number;
    }
    if (node instanceof BooleanValue truth) {
      return truth.getValue();
    }
    if (node instanceof StringValue quoted && quoted.getPrefix() == null) {
      return new Operands.Quoted(text(quoted), false);
    }
    if (node instanceof CastExpression cast
        && cast.getLeftExpression() instanceof StringValue quoted
        && cast.getColDataType().getDataType().matches("(?i)date|timestamp.*")) {
      return new Operands.Quoted(text(quoted), true);
    }
    if (node instanceof DateTimeLiteralExpression time
        && time.getType() != DateTimeLiteralExpression.DateTime.TIME) {
      return new Operands.Quoted(time.getValue().replace("'", ""), true);
    }
    throw unknown(node);
  }

  private TenonException unknown(Object node) {
    return badInput(
        "%s cannot use '%.100s'; it takes comparisons, and, or, not, in, between, like, is null,"
            + " and + - * / %%.",
        flag, node);
  }
}
