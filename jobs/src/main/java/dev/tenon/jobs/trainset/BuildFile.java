package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.join.Compression;
import dev.tenon.api.spec.Places;
import dev.tenon.api.trainset.BuildSpec;
import dev.tenon.api.trainset.DaySpec;
import dev.tenon.api.trainset.RowSpec;
import dev.tenon.api.trainset.TableSpec;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Step;
import dev.tenon.engine.write.Conversion;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.output.Recent;
import java.nio.file.Path;
import java.util.List;

/**
 * Translates the public {@link BuildSpec} into the plan that the engine works with. It refuses the
 * mistakes that no declaration can show.
 */
final class BuildFile {
  private static final Recent<Json, BuildPlan> PLANS =
      new Recent<>(spec -> plan(BuildSpec.from(spec)));

  private BuildFile() {}

  static BuildPlan read(Json spec) {
    return PLANS.of(spec);
  }

  static BuildPlan plan(BuildSpec spec) {
    Places places = requireNonNullElse(spec.places(), Places.NONE);
    DaySpec days = spec.days();
    RowSpec rows = spec.rows();
    TableSpec leader = spec.leader();
    String zone = requireNonNullElse(days.zone(), "UTC");
    String time = requireNonNullElse(leader.time(), InputOptions.USUAL_TIME);
    StepReader reader = new StepReader(spec, places, zone);
    List<Step> steps = reader.steps(time);
    long from =
        days.from() == null
            ? Long.MIN_VALUE
            : places.at("from", () -> Times.micros(requireNonNull(days.from()), zone));
    long to =
        days.to() == null
            ? Long.MAX_VALUE
            : places.at("to", () -> Times.micros(requireNonNull(days.to()), zone) - 1);
    if (from > to) {
      throw places.refusal("to", "'to' must be later than 'from'; the end itself is left out.");
    }
    boolean columnar = Formats.of(rows.outFormat()).isColumnar();
    Compression compression =
        requireNonNullElse(rows.compression(), columnar ? Compression.SNAPPY : Compression.NONE);
    places.at(
        "compression",
        () -> {
          Conversion.refuseCompression(Formats.of(rows.outFormat()), compression);
          return compression;
        });
    boolean timed =
        days.each() != null
            || days.from() != null
            || days.to() != null
            || leader.time() != null
            || steps.stream().anyMatch(step -> step.table().time() != null);
    if (List.of().equals(leader.select())) {
      throw places.refusal("leader/select", "The leader needs at least one column.");
    }
    return new BuildPlan(
        new BuildPlan.Recipe(
            reader.table(
                "leader",
                leader,
                timed ? time : null,
                requireNonNullElse(leader.select(), List.of())),
            steps,
            rows.negativeRate() == null
                ? null
                : new JoinPlan.Negatives(rows.negativeRate(), requireNonNullElse(rows.seed(), 0L)),
            requireNonNullElse(rows.weightColumn(), "weight"),
            rows.outFormat(),
            compression,
            requireNonNullElse(rows.blockRows(), columnar ? 1_000_000 : 4096),
            zone,
            rows.excludeKeys()),
        new TimeSpan(from, to),
        Path.of(spec.out()),
        days.each() != null,
        days.keepFinished(),
        days.refresh(),
        spec.run().overwrite(),
        spec.run().require(),
        spec.run().memory(),
        places);
  }
}
