package dev.tenon.api.trainset;

import static dev.tenon.api.TenonException.badInput;
import static dev.tenon.api.spec.Option.Content.DIR;
import static dev.tenon.api.spec.Option.Trait.REQUIRED;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Checks;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.RunSpec;
import dev.tenon.api.spec.Checked;
import dev.tenon.api.spec.Group;
import dev.tenon.api.spec.Notation;
import dev.tenon.api.spec.Option;
import dev.tenon.api.spec.Places;
import dev.tenon.api.spec.SpecReader;
import dev.tenon.api.spec.WithBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to build. Start from {@link #builder}, or from the content of a file of {@code tenon build}.
 *
 * @param places where its fields stood, if it came from a file
 */
@WithBuilder
public record BuildSpec(
    @Option(traits = REQUIRED, help = "The table whose rows the output has.") TableSpec leader,
    @Option(max = 100, traits = REQUIRED, help = "The steps, each of which adds columns.")
        List<StepSpec> add,
    @Option(value = DIR, traits = REQUIRED, help = "Where the rows and report.json go.") String out,
    @Group DaySpec days,
    @Group RowSpec rows,
    @Group(without = "stats") RunSpec run,
    @Nullable Places places)
    implements Checked {
  public static final String TYPE = "build";

  /** The field that has the places. */
  public static final String PLACES = "places";

  /** Reads a file's content as JSON. */
  public BuildSpec(Json fields) {
    this(from(fields));
  }

  private BuildSpec(BuildSpec read) {
    this(read.leader, read.add, read.out, read.days, read.rows, read.run, read.places);
  }

  public static BuildSpecBuilder builder(TableSpec leader, List<StepSpec> add, String out) {
    return BuildSpecBuilder.builder(
        SpecReader.with(BuildSpec.class, "leader", leader, "add", List.copyOf(add), "out", out));
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static BuildSpec from(Json given) {
    if (!(given.as(JsonNode.class) instanceof ObjectNode fields)) {
      throw badInput("A build is an object with leader, add and out.");
    }
    JsonNode lines = fields.remove(PLACES);
    Places places =
        lines == null || lines.isNull() ? null : Checks.read(Json.of(lines), Places.class);
    try {
      BuildSpec read = SpecReader.read(BuildSpec.class, fields, Notation.FILE);
      return places == null ? read : BuildSpecBuilder.builder(read).places(places).build();
    } catch (TenonException e) {
      throw requireNonNullElse(places, Places.NONE).locate(e.reworded(FieldWords::of));
    }
  }

  /** In the normal form, which is that of the file. */
  @JsonValue
  public Json json() {
    ObjectNode fields = Notation.FILE.write(this);
    return Json.of(places == null ? fields : fields.putPOJO(PLACES, places));
  }

  /**
   * It refuses a spec that breaks a rule. What depends on the inputs is checked by the job, before
   * any work.
   */
  public JobRequest request() {
    return JobRequest.of(TYPE, from(json()));
  }

  @Override
  public void check(Checks checks) {
    Double rate = rows.negativeRate();
    checks
        .need(
            "each",
            days.each() == null || rows.outFormat() == Format.PARQUET,
            "'each' writes Parquet.")
        .need(
            "refresh",
            days.each() != null || !days.refresh(),
            "'refresh' redoes days, and needs 'each'; otherwise take 'overwrite'.")
        .need(
            "keepFinished",
            !days.keepFinished() || (days.each() != null && !days.refresh() && !run.overwrite()),
            "'keep-finished' freezes the days of 'each', so it needs that, and goes with neither"
                + " 'refresh' nor 'overwrite'.")
        .need(
            "negativeRate",
            rate == null || (rate > 0 && add.stream().anyMatch(StepSpec.Label.class::isInstance)),
            "'negative-rate' lies above 0, up to 1, and needs a label.")
        .need("seed", rate != null || rows.seed() == null, "'seed' needs 'negative-rate'.")
        .need(
            "weightColumn",
            rate != null || rows.weightColumn() == null,
            "'weight-column' needs 'negative-rate'.");
  }
}
