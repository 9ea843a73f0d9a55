package dev.tenon.api;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job to submit.
 *
 * @param key requests with the same key make one job; null makes a new job
 * @param labels what a worker must have to take the job's tasks
 * @param maxAttempts how often one task may fail; 0 means 3
 * @param timeLimitMillis how long one attempt may run; 0 means no limit
 */
public record JobRequest(
    String type,
    Json spec,
    @Nullable String key,
    List<String> labels,
    int maxAttempts,
    long timeLimitMillis) {
  public JobRequest {
    labels = labels == null ? List.of() : labels;
    check(type, spec, key, labels)
        .need(
            "maxAttempts",
            maxAttempts >= 0 && maxAttempts <= 100,
            "A task can have up to 100 attempts.")
        .need("timeLimitMillis", timeLimitMillis >= 0, "A time limit cannot be negative.")
        .end();
    labels = List.copyOf(labels);
    maxAttempts = maxAttempts == 0 ? 3 : maxAttempts;
  }

  private static Checks check(String type, Json spec, @Nullable String key, List<String> labels) {
    return new Checks()
        .run("type", () -> Limits.name("job type", type))
        .run("spec", () -> Limits.size("A job's spec", spec, Limits.SPEC_CHARS))
        .run("key", () -> Limits.name("key", requireNonNullElse(key, "none")))
        .run("labels", () -> labels.forEach(label -> Limits.name("label", label)));
  }

  public static JobRequest of(String type, Object spec) {
    return new JobRequest(type, Json.of(spec), null, List.of(), 0, 0);
  }

  public JobRequest withSpec(Json spec) {
    return new JobRequest(type, spec, key, labels, maxAttempts, timeLimitMillis);
  }

  public JobRequest withKey(String key) {
    return new JobRequest(type, spec, key, labels, maxAttempts, timeLimitMillis);
  }

  public JobRequest withLabels(List<String> labels) {
    return new JobRequest(type, spec, key, labels, maxAttempts, timeLimitMillis);
  }

  public JobRequest withMaxAttempts(int maxAttempts) {
    return new JobRequest(type, spec, key, labels, maxAttempts, timeLimitMillis);
  }

  public JobRequest withTimeLimit(Duration limit) {
    return new JobRequest(type, spec, key, labels, maxAttempts, limit.toMillis());
  }
}
