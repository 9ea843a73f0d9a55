package dev.tenon.examples.trips;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Checks;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.TenonException;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.JobType;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.Plan;
import dev.tenon.api.spi.PlanContext;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Cuts a file of trips into ranges, tallies each in a task, and adds the tallies up. */
public final class TripReportJob implements JobType {
  public static final String TYPE = "trip-report";
  private static final Json DEFAULTS = Json.of(Map.of("rangeBytes", 16 << 20));

  /** What the user submits. */
  public record Spec(String input, long rangeBytes) {
    public Spec {
      new Checks()
          .need("input", input != null && !input.isEmpty(), "A trip report needs the path input.")
          .need("rangeBytes", rangeBytes > 0, "rangeBytes must be positive.")
          .end();
    }
  }

  /** A task's payload: the lines that start from this byte and before that one. */
  record Range(String file, long from, long to) {}

  @Override
  public String name() {
    return TYPE;
  }

  @Override
  public Plan plan(PlanContext context) throws IOException {
    if (context.stages().isEmpty()) {
      return new Plan.Stage("tally", cut(context));
    }
    Tally total = new Tally();
    for (Json name : context.results()) {
      total.append(shelf(context, name.as(String.class)).get().value().as(Tally.Saved.class));
    }
    return new Plan.Done(Json.of(total.report()));
  }

  @Override
  public Outcome run(TaskContext context) throws IOException {
    Range range = context.payload().as(Range.class);
    Tally tally = new Tally();
    try (Lines lines = new Lines(allowed(context, range.file()), range.from(), range.to())) {
      for (String line = lines.next(); line != null; line = lines.next()) {
        tally.add(line);
        context.progress(lines.fraction(), tally.lines());
      }
    }
    // A result holds too few drivers, so it names a reference. A second attempt sets the same
    // value again, where adding to a counter would count the range twice.
    String name = "range-" + range.from();
    shelf(context, name).set(tally.save());
    return Outcome.done(name);
  }

  private static List<Plan.Task> cut(PlanContext context) throws IOException {
    Spec spec = Checks.read(DEFAULTS, context.spec(), Spec.class);
    Path file = allowed(context, spec.input());
    long size = Files.size(file);
    long step = Math.max(spec.rangeBytes(), size / Limits.STAGE_TASKS + 1);
    return LongStream.iterate(0, from -> from == 0 || from < size, from -> from + step)
        .mapToObj(
            from -> Plan.Task.of(new Range(file.toString(), from, Math.min(size, from + step))))
        .toList();
  }

  private static Reference shelf(Context context, String name) {
    return context.state().ofJob(context.job()).reference(name);
  }

  /** A job type has the worker's rights, so it is the one to keep to the worker's roots. */
  private static Path allowed(Context context, String path) throws IOException {
    Path file = Path.of(path);
    Path real = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath().normalize();
    for (Path root : context.roots()) {
      if (Files.exists(root) && real.startsWith(root.toRealPath())) {
        if (!Files.isRegularFile(real)) {
          throw badInput("%s is no file; check the path.", real);
        }
        return real;
      }
    }
    throw new TenonException(
        ErrorCode.FORBIDDEN,
        path + " lies outside the worker's roots; start it with a --root that holds it.");
  }
}
