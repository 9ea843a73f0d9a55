package dev.tenon.rest;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spec.Declared;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import java.util.List;
import java.util.Locale;

/**
 * One option, described for a form.
 *
 * @param choices as the spec has them, as is {@code usual}, its default
 * @param common whether the form shows it before the fold
 */
public record SpecField(
    String name,
    String flag,
    String description,
    Declared.Kind kind,
    List<String> choices,
    Json usual,
    boolean required,
    boolean common) {
  /** In the order of the help. A job type with no form has none. */
  static List<SpecField> all(String type) {
    return Specs.options(type)
        .filter(any -> List.of(JoinSpec.TYPE, TrainSpec.TYPE, ScoreSpec.TYPE).contains(type))
        .stream()
        .flatMap(options -> options.all().stream())
        .map(SpecField::of)
        .toList();
  }

  static SpecField of(Declared option) {
    Object usual = option.usual();
    boolean required = option.has(Option.Trait.REQUIRED);
    return new SpecField(
        option.name(),
        "--" + option.flag(),
        (option.isTwin() ? "Where the follower differs. " : "") + option.help(),
        option.kind(),
        option.choices().stream()
            .map(
                choice ->
                    option.option().choices().length > 0
                        ? choice
                        : choice.toUpperCase(Locale.ROOT).replace('-', '_'))
            .toList(),
        usual == null ? Json.NULL : Json.of(Notation.REST.json(usual)),
        required,
        required || option.has(Option.Trait.COMMON));
  }
}
