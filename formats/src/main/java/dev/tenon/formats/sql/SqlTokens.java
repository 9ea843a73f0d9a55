package dev.tenon.formats.sql;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The words, numbers, texts and signs of a condition, which a parser takes one by one. */
final class SqlTokens {
  private static final Pattern BLANK =
      Pattern.compile("(?U)\\s+|--[^\\n]*|/\\*.*?\\*/", Pattern.DOTALL);

  enum Kind {
    NUMBER("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?+(?![\\p{L}\\d_.])"),
    WORD("(?U)[\\p{L}_][\\w$]*"),
    TEXT("('[^']*+')++"),
    QUOTED_NAME("(\"[^\"]*+\")++|(`[^`]*+`)++"),
    SIGN("<=|>=|<>|!=|==|::|[-+*/%<>=(),.]");

    private final Pattern form;

    Kind(String form) {
      this.form = Pattern.compile(form);
    }
  }

  private record Token(Kind kind, int start, int end) {}

  private final String sql;
  private final String flag;
  private final List<Token> tokens = new ArrayList<>();
  private int next;

  /** The flag is for messages. */
  SqlTokens(String sql, String flag) {
    this.sql = sql;
    this.flag = flag;
    Matcher blank = BLANK.matcher(sql);
    for (int at = 0; at < sql.length(); ) {
      at = blank.region(at, sql.length()).lookingAt() ? blank.end() : read(at);
    }
  }

  private int read(int start) {
    for (Kind kind : Kind.values()) {
      Matcher form = kind.form.matcher(sql).region(start, sql.length());
      if (form.lookingAt()) {
        tokens.add(new Token(kind, start, form.end()));
        return form.end();
      }
    }
    throw unexpected(start);
  }

  boolean atEnd() {
    return next == tokens.size();
  }

  /** Whether the token that many places ahead is of this kind. */
  boolean sees(int ahead, Kind kind) {
    return next + ahead < tokens.size() && tokens.get(next + ahead).kind() == kind;
  }

  /** Whether the token that many places ahead is this word or sign, in any letter case. */
  boolean sees(int ahead, String word) {
    return next + ahead < tokens.size() && text(tokens.get(next + ahead)).equalsIgnoreCase(word);
  }

  /** Takes these words or signs if they all come next. */
  boolean take(String... words) {
    for (int at = 0; at < words.length; at++) {
      if (!sees(at, words[at])) {
        return false;
      }
    }
    next += words.length;
    return true;
  }

  /** Takes a token of this kind if one comes next, and gives it without its quotes. */
  @Nullable String take(Kind kind) {
    if (!sees(0, kind)) {
      return null;
    }
    String text = text(tokens.get(next++));
    String quote = text.substring(0, 1);
    return kind == Kind.TEXT || kind == Kind.QUOTED_NAME
        ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
        : text;
  }

  void need(String word) {
    if (!take(word)) {
      throw unexpected();
    }
  }

  String need(Kind kind) {
    String text = take(kind);
    if (text == null) {
      throw unexpected();
    }
    return text;
  }

  /** The next tokens, up to this many, as they were written but with nothing between them. */
  String upcoming(int count) {
    return String.join(
        "",
        tokens.subList(next, Math.min(tokens.size(), next + count)).stream()
            .map(this::text)
            .toList());
  }

  private String text(Token token) {
    return sql.substring(token.start(), token.end());
  }

  TenonException unexpected() {
    return unexpected(atEnd() ? sql.length() : tokens.get(next).start());
  }

  private TenonException unexpected(int at) {
    return badInput(
        "%s is no condition in SQL: '%.200s' %s. Put texts and dates in single quotes, and a column"
            + " with an unusual name in double quotes.",
        flag,
        sql,
        at == sql.length()
            ? "ends too soon"
            : String.format("cannot be read from '%.40s' on", sql.substring(at)));
  }
}
