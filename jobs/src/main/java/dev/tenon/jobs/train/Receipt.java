package dev.tenon.jobs.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.formats.block.Digest;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What a training's or a scoring's folder was made from, so that the same command finds itself
 * done.
 *
 * @param inputs a hash of the options, and of the files' names, sizes and times
 * @param files how many files of scores there are, which is 0 for a model
 * @param result null until the files are in place
 * @param run names the work folder of the job with the key that follows; a release noted neither
 */
public record Receipt(
    int version,
    String inputs,
    int files,
    Json result,
    @Nullable String run,
    @Nullable String jobKey) {
  /** Stands for files that have none. */
  static final Receipt UNKNOWN = new Receipt(Model.VERSION, "", 0, Json.NULL, null, null);

  static String hash(@Nullable Object... inputs) {
    return HexFormat.of()
        .formatHex(Digest.sha256().digest(Json.of(inputs).toString().getBytes(UTF_8)));
  }

  boolean finished() {
    return !result.equals(Json.NULL);
  }
}
