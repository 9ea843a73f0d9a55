package dev.tenon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Failure;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.JobType;
import dev.tenon.jobs.join.JoinJob;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A job that has run to its end in this JVM. Options are names and values of its spec in turn, or
 * lists of those.
 */
public record JobRun(Json result, Failure failure) {
  public static JobRun join(Object leader, Object follower, Path out, Object... options) {
    return of(
        new JoinJob(),
        spec -> JoinSpec.from(spec).request(),
        "leader",
        leader,
        "follower",
        follower,
        "out",
        out,
        List.of(options));
  }

  public static JobRun of(JobType type, Function<Json, JobRequest> request, Object... options) {
    Map<String, Object> spec = new HashMap<>();
    put(spec, List.of(options));
    try (JobRunner runner = new JobRunner(type, Path.of("/"), 2, 64 << 20)) {
      JobView job = runner.run(request.apply(Json.of(spec)));
      return new JobRun(job.result(), job.failure());
    } catch (TenonException refusal) {
      return new JobRun(null, Failure.of(refusal));
    }
  }

  private static void put(Map<String, Object> spec, List<?> options) {
    for (Iterator<?> each = options.iterator(); each.hasNext(); ) {
      Object next = each.next();
      if (next instanceof List<?> more) {
        put(spec, more);
      } else {
        Object value = each.next();
        spec.put((String) next, value instanceof Path ? value.toString() : value);
      }
    }
  }

  public JobRun ok() {
    assertThat(failure).isNull();
    return this;
  }

  public JoinReport report() {
    return ok().result.as(JoinReport.class).withStages(List.of());
  }

  /** As the user's mistake, with a message that has these parts. */
  public void refused(String... parts) {
    assertThat(failure).as("%s", result).isNotNull();
    assertThat(failure.message()).contains(parts);
    assertThat(failure.code().exitStatus()).isEqualTo(2);
  }
}
