package dev.tenon.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CaseFormat;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.train.ScoreSpec;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.rest.Installation.SpecField;
import dev.tenon.rest.Installation.SpecField.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * A job type's options as its command describes them, so that the dashboard's form cannot drift
 * from the command.
 */
final class SpecFields {
  private static final Map<String, String> RENAMED =
      Map.of(
          "null",
          "nulls",
          "notNull",
          "notNulls",
          "followerNotNull",
          "followerNotNulls",
          "type",
          "types",
          "orKey",
          "orKeys",
          "followerNull",
          "followerNulls",
          "followerType",
          "followerTypes");

  /** They say where a job runs, or give a side in another way. */
  private static final Set<String> NOT_IN_SPEC =
      Set.of(
          "--role", "--listen", "--peer", "--config", "--json", "--help", "--version", "--verbose");

  private SpecFields() {}

  static List<SpecField> of(String type) {
    Json paths = Json.of(Map.of("input", "-", "out", "-"));
    Object usual =
        switch (type) {
          case JoinSpec.TYPE -> JoinSpec.of("-", "-", "-");
          case TrainSpec.TYPE -> TrainSpec.from(paths.with(Json.of(Map.of("label", "-"))));
          case ScoreSpec.TYPE -> ScoreSpec.from(paths.with(Json.of(Map.of("model", "-"))));
          default -> null;
        };
    if (usual == null) {
      return List.of();
    }
    Set<String> leftOut = new HashSet<>(NOT_IN_SPEC);
    Stream.of(new JobOptions(), new PeerOptions(), new S3Options())
        .forEach(
            mixin -> leftOut.addAll(CommandSpec.forAnnotatedObject(mixin).optionsMap().keySet()));
    if (type.equals(JoinSpec.TYPE)) {
      leftOut.add("--input");
    }
    JsonNode defaults = Json.of(usual).as(JsonNode.class);
    return requireNonNull(Main.commandLine(type).getSubcommands().get(type))
        .getCommandSpec()
        .options()
        .stream()
        .filter(option -> !leftOut.contains(option.longestName()))
        .map(option -> describe(option, defaults))
        .toList();
  }

  private static SpecField describe(OptionSpec option, JsonNode defaults) {
    String camel =
        CaseFormat.LOWER_HYPHEN.to(CaseFormat.LOWER_CAMEL, option.longestName().substring(2));
    String name = RENAMED.getOrDefault(camel, camel);
    JsonNode usual = defaults.path(name);
    String description = String.join(" ", option.description());
    return new SpecField(
        name,
        option.longestName(),
        option.hidden() ? "Where the follower differs. " + description : description,
        kindOf(option, name),
        option.type().isEnum()
            ? Stream.of(option.type().getEnumConstants()).map(Object::toString).toList()
            : List.of(),
        usual.isMissingNode() || usual.asText().equals("-") ? Json.NULL : Json.of(usual));
  }

  private static Kind kindOf(OptionSpec option, String name) {
    if (option.converters().length > 0) {
      return option.converters()[0] instanceof Units.Span ? Kind.SPAN : Kind.SIZE;
    }
    if (option.typeInfo().isMap()) {
      return Kind.PAIRS;
    }
    if (option.isMultiValue()) {
      return name.equals("orKeys")
          ? Kind.LINES_OF_NAMES
          : option.splitRegex().isEmpty() ? Kind.LINES : Kind.NAMES;
    }
    if (option.typeInfo().isBoolean()) {
      return Kind.SWITCH;
    }
    return option.type().isEnum()
        ? Kind.CHOICE
        : option.type() == String.class ? Kind.TEXT : Kind.NUMBER;
  }
}
