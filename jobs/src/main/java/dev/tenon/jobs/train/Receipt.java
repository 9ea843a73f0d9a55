package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.formats.block.Digest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a training's or a scoring's folder was made from, so that the same command finds itself
 * done.
 *
 * @param inputs a hash of the options, and of the files' names, sizes and times
 * @param files how many files of scores there are
 * @param result null while the files are being put in place
 */
record Receipt(int version, String inputs, int files, Json result) {
  static final String FOLDER = "_tenon-state";

  static String hash(@Nullable Object... inputs) {
    return HexFormat.of()
        .formatHex(Digest.sha256().digest(Json.of(inputs).toString().getBytes(UTF_8)));
  }

  static Optional<Receipt> of(Work work) throws IOException {
    Optional<JsonNode> stored = work.storage().readJson(file(work), JsonNode.class);
    if (stored.isPresent() && stored.get().path("version").asInt() != Model.VERSION) {
      throw badInput(
          "%s was written by a newer Tenon; use that one, or another folder.", work.out());
    }
    return stored.map(json -> Json.of(json).as(Receipt.class));
  }

  boolean finished() {
    return !result.equals(Json.NULL);
  }

  void store(Work work) throws IOException {
    work.storage().createFolders(work.out().resolve(FOLDER));
    work.storage().replace(Json.of(this) + "\n", work.folder(), file(work));
  }

  private static Path file(Work work) {
    return work.out().resolve(FOLDER).resolve("receipt.json");
  }
}
