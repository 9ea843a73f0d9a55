package dev.tenon.records.storage;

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
}
