package dev.tenon.api.trainset;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Options;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a message for a build. Joins and builds share their messages, which name options as
 * flags.
 */
public final class FieldWords {
  /** A join's follower has options of its own, and a build's step does not. */
  private static final Pattern FOLLOWER =
      Pattern.compile(" or --follower-[a-z-]+| \\(for a follower, --follower-[a-z-]+\\)");

  /**
   * A quotation, which may be a user's data; or a flag, with the verb that may offer it and the
   * word that may be its value.
   */
  private static final Pattern FLAG =
      Pattern.compile(
          "(?<!\\w)'.*?'(?!\\w)|"
              + "(?<![^\\s(])((?:[Pp]ass|[Gg]ive|[Aa]dd|or) )?--(?:follower-)?([a-z][a-z-]*)(?:"
              + " (?!--)('[^']*'|[^\\s;]*[^\\s;,.)]))?");

  /** After a verb, any other word is a value. */
  private static final Set<String> PROSE =
      Set.of("a", "and", "as", "for", "if", "in", "leaves", "left", "on", "or", "to", "with");

  private FieldWords() {}

  public static String of(String message) {
    return FLAG.matcher(FOLLOWER.matcher(message).replaceAll(""))
        .replaceAll(flag -> Matcher.quoteReplacement(field(flag)));
  }

  private static String field(MatchResult flag) {
    Declared option =
        flag.group(2) == null
            ? null
            : find(Options.of(BuildSpec.class), flag.group(2)).orElse(null);
    if (option == null) {
      return flag.group();
    }
    String verb = requireNonNullElse(flag.group(1), "");
    String next = requireNonNullElse(flag.group(3), "");
    String rest = next.isEmpty() ? "" : " " + next;
    String name = option.flag();
    if (option.kind() == Declared.Kind.SWITCH && !verb.isEmpty()) {
      return verb + name + ": true" + rest;
    }
    boolean isValue =
        switch (option.kind()) {
          case SWITCH -> false;
          case CHOICE -> option.choices().contains(next);
          case PAIRS -> next.contains("=");
          default ->
              !next.isEmpty()
                  && (!next.matches("[a-z]+")
                      || next.matches("none|all")
                      || (!verb.isEmpty() && !PROSE.contains(next)));
        };
    if (!isValue) {
      return verb + "'" + name + "'" + rest;
    }
    return verb
        + name
        + ": "
        + (option.kind() == Declared.Kind.PAIRS
            ? "{" + next.replace("=", ": ") + "}"
            : option.kind() == Declared.Kind.NAMES && next.contains(",")
                ? "[" + next.replace(",", ", ") + "]"
                : next);
  }

  private static Optional<Declared> find(Options options, String flag) {
    return Optional.ofNullable(options.find(flag))
        .or(
            () ->
                options.all().stream()
                    .flatMap(option -> option.inner().values().stream())
                    .flatMap(inner -> find(inner, flag).stream())
                    .findFirst());
  }
}
