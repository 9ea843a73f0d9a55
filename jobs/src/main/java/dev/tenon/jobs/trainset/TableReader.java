package dev.tenon.jobs.trainset;

import dev.tenon.api.Limits;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.steps.Places;
import dev.tenon.engine.steps.Step;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.sql.SqlCondition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the options of one input of a build, be it the leader or a step's.
 *
 * @param zone the whole build's, as is {@code skipInvalid}; an input may have its own
 */
record TableReader(Places places, String zone, boolean skipInvalid) {

  static final List<String> OPTIONS =
      List.of(
          "input",
          "time",
          "where",
          "select",
          "drop",
          "exclude-keys",
          "format",
          "encoding",
          "time-format",
          "zone",
          "clock-change",
          "header",
          "separator",
          "quote",
          "escape",
          "comment",
          "decimal",
          "null",
          "not-null",
          "type",
          "folder-columns",
          "skip-invalid");

  Step.Table read(Fields fields, @Nullable String time, List<String> select) {
    Map<String, String> types = new HashMap<>();
    if (fields.has("type") && !fields.node("type").isObject()) {
      throw fields.refusal("type", "'type' takes columns with their types, as in {price: double}.");
    }
    fields
        .node("type")
        .properties()
        .forEach(type -> types.put(type.getKey(), type.getValue().asText()));
    Format format =
        fields.has("format") ? fields.choice("format", Format.CSV, List.of(Format.values())) : null;
    List<String> header = fields.list("header");
    List<String> nulls = fields.list("null");
    List<String> notNulls = fields.list("not-null");
    InputSpec.Decimal decimal =
        fields.has("decimal")
            ? fields.choice("decimal", InputSpec.Decimal.POINT, List.of(InputSpec.Decimal.values()))
            : null;
    InputSpec.ClockChange clockChange =
        fields.has("clock-change")
            ? fields.choice(
                "clock-change",
                InputSpec.ClockChange.EARLIER,
                List.of(InputSpec.ClockChange.values()))
            : null;
    List<String> drop = fields.list("drop");
    boolean folderColumns = fields.flag("folder-columns", false);
    Map<String, String> texts = new HashMap<>(Map.of("zone", zone));
    Stream.of(
            "encoding",
            "time-format",
            "zone",
            "separator",
            "quote",
            "escape",
            "comment",
            "where",
            "exclude-keys")
        .filter(fields::has)
        .forEach(name -> texts.put(name, fields.text(name)));
    InputSpec spec =
        places.at(
            fields.path,
            () ->
                new InputSpec(
                    format,
                    texts.get("encoding"),
                    texts.get("time-format"),
                    texts.get("zone"),
                    clockChange,
                    header,
                    texts.get("separator"),
                    texts.get("quote"),
                    texts.get("escape"),
                    texts.get("comment"),
                    decimal,
                    nulls,
                    notNulls,
                    types,
                    folderColumns,
                    texts.get("where"),
                    select,
                    drop,
                    texts.get("exclude-keys")));
    places.at(fields.pathOf("type"), () -> Types.declared(spec));
    places.at(fields.pathOf("where"), () -> Optional.ofNullable(SqlCondition.where(spec)));
    places.at(fields.pathOf("time-format"), () -> new Times(zone, spec.timeFormat()));
    return new Step.Table(
        fields.path, path(fields, "input"), spec, time, fields.flag("skip-invalid", skipInvalid));
  }

  static String path(Fields fields, String name) {
    if (!Limits.isPath(fields.text(name))) {
      throw fields.refusal(name, "'" + name + "' needs a path.");
    }
    return fields.text(name);
  }
}
