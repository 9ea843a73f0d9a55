package dev.tenon.records.storage;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import java.nio.file.Path;

/**
 * A file as it was when it was listed.
 *
 * @param modified epoch milliseconds
 */
public record InputFile(String path, long size, long modified) {
  public Path toPath() {
    return Path.of(path);
  }

  /** The refusal of a file that is no longer what was read. */
  public TenonException changed() {
    return badInput(
        "%s has changed since it was first read; run the job again with --overwrite once the file"
            + " is complete.",
        path);
  }
}
