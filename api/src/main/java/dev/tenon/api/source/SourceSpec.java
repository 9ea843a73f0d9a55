package dev.tenon.api.source;

import dev.tenon.api.Checks;
import dev.tenon.api.Limits;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A source's settings. Times are epoch seconds.
 *
 * @param key what a file with no partition is split by
 * @param startTime with {@code endTime}, the range that a file's timestamp must lie in
 * @param watch a folder whose files are published as they appear
 * @param settleMillis how long such a file must stay unchanged first
 */
public record SourceSpec(
    String name,
    int partitions,
    List<String> key,
    @Nullable Long startTime,
    @Nullable Long endTime,
    @Nullable String watch,
    long settleMillis) {
  /** The job type that watches a folder. Its spec is the source's name. */
  public static final String WATCH = "watch";

  public static final int MAX_PARTITIONS = 1024;

  public SourceSpec {
    new Checks()
        .run("name", () -> Limits.name("source name", name))
        .need(
            "key",
            key == null || key.stream().allMatch(Objects::nonNull),
            "A key needs the names of columns.")
        .need(
            "partitions",
            partitions >= 1 && partitions <= MAX_PARTITIONS,
            "A source has 1 to 1,024 partitions.")
        .need(
            "endTime",
            startTime == null || endTime == null || startTime <= endTime,
            "A source's time range ends before it starts.")
        .end();
    key = key == null || key.isEmpty() ? List.of("example_id") : List.copyOf(key);
    settleMillis = settleMillis > 0 ? settleMillis : 10_000;
  }

  public static SourceSpec of(String name, int partitions) {
    return new SourceSpec(name, partitions, List.of(), null, null, null, 0);
  }
}
