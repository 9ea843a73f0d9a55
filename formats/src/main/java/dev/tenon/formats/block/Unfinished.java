package dev.tenon.formats.block;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Tells from a folder's files whether its job has finished, so that no reader takes a part for the
 * whole.
 */
public final class Unfinished {
  /**
   * Lies in a folder while its files change one by one. Its name has no underscore and it is no
   * table, so other programs fail on it rather than read the files that happen to be there.
   */
  public static final String MARKER = "TENON_UNFINISHED";

  private record Marker(String type, String jobKey) {}

  private Unfinished() {}

  /** The staging folder must exist, so an attempt whose folder has been revoked marks nothing. */
  public static void mark(Storage storage, Path folder, Path staging, String type, String jobKey)
      throws IOException {
    storage.createFolder(folder);
    storage.publish(Json.of(new Marker(type, jobKey)) + "\n", staging, folder.resolve(MARKER));
  }

  public static void unmark(Storage storage, Path folder) throws IOException {
    if (isMarked(storage, folder)) {
      storage.delete(folder.resolve(MARKER));
      storage.force(folder);
    }
  }

  public static boolean isMarked(Storage storage, Path folder) {
    return storage.exists(folder.resolve(MARKER));
  }

  /**
   * Refuses a folder whose job has not finished, unless that job reads a source. The folder is an
   * output, one of its sides or days, or a folder of blocks in those. It need not exist yet.
   *
   * @return whether a source is still adding blocks to it
   */
  public static boolean refuse(Storage storage, Path folder) throws IOException {
    Path side = BlockFolder.sideOf(Storage.real(folder));
    if (!storage.reaches(side) || (storage.exists(side) && !storage.isFolder(side))) {
      return false;
    }
    if (isMarked(storage, side)) {
      throw refusal(storage, side);
    }
    Path home =
        Output.SIDES.contains(String.valueOf(side.getFileName()))
                && !storage.exists(side.resolve(Output.STATE))
            ? requireNonNull(side.getParent())
            : side;
    if (!storage.reaches(home)
        || !storage.isFolder(home.resolve(Output.STATE))
        || storage.exists(home.resolve(Output.REPORT))
        || storage.exists(home.resolve("_" + Output.REPORT))) {
      return false;
    }
    for (String type : Output.KINDS) {
      Optional<JsonNode> manifest =
          storage.readJson(new Output(home).manifest(type), JsonNode.class);
      if (manifest.isPresent() && manifest.get().path("sources").isEmpty()) {
        throw refusal(folder, new Marker(type, manifest.get().path("jobKey").asText()));
      }
      if (manifest.isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** For a folder in which the marker has been seen. */
  public static TenonException refusal(Storage storage, Path folder) throws IOException {
    return storage
        .readJson(folder.resolve(MARKER), Marker.class)
        .map(job -> refusal(folder, job))
        .orElseGet(() -> badInput("%s has changed while it was listed; run this again.", folder));
  }

  private static TenonException refusal(Path folder, Marker job) {
    return badInput(
        "%s is not whole: the %s that writes it%s has not finished; wait for it, or run it again.",
        folder, job.type(), job.jobKey().isEmpty() ? "" : " (job key " + job.jobKey() + ")");
  }
}
