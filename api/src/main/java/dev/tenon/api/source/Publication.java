package dev.tenon.api.source;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.Limits;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One step in a source's life: a file, a promise about what is still to come, or both.
 *
 * @param request publications with the same one take effect once
 * @param partition null for a file that is split by key, or a promise about all partitions
 * @param timestamp epoch seconds; by default the time of publishing
 * @param size with {@code modified} in epoch milliseconds, what the file must still be when it is
 *     read
 * @param completeThrough epoch microseconds; later files' rows before it are late
 * @param tag the ETag of an object on S3, with no quotes, which then counts in place of {@code
 *     modified}
 */
public record Publication(
    String request,
    @Nullable String path,
    @Nullable Integer partition,
    @Nullable Long timestamp,
    @Nullable Long size,
    @Nullable Long modified,
    @Nullable Long completeThrough,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String tag) {
  public Publication {
    request = request == null ? UUID.randomUUID().toString() : Limits.name("request", request);
    if (path == null
        ? completeThrough == null
        : path.length() > 4096 || path.indexOf(0) >= 0 || !Limits.isAbsolute(path)) {
      throw badInput(
          "A publication needs a file's absolute path, a completeThrough time, or both.");
    }
    if (tag != null && tag.length() > 256) {
      throw badInput("A publication's tag has at most 256 characters.");
    }
    path = path == null ? null : Path.of(path).normalize().toString();
  }

  public static Publication of(Path file, @Nullable Integer partition) {
    return new Publication(
        UUID.randomUUID().toString(),
        file.toAbsolutePath().toString(),
        partition,
        null,
        null,
        null,
        null,
        null);
  }

  public static Publication completeThrough(Instant time, @Nullable Integer partition) {
    return new Publication(
        UUID.randomUUID().toString(),
        null,
        partition,
        null,
        null,
        null,
        time.toEpochMilli() * 1000,
        null);
  }

  public boolean concerns(int number) {
    return partition == null || partition == number;
  }
}
