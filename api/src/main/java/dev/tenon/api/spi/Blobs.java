package dev.tenon.api.spi;

import java.io.IOException;

/**
 * Files of a job's own under one folder, for what is too large for the tracker. A name may have
 * slashes.
 */
public interface Blobs {
  /** Stores the bytes durably and whole. If the name is taken, the first content stays. */
  void put(String name, byte[] bytes) throws IOException;

  byte[] get(String name) throws IOException;

  /** Deletes a blob, or all under a name; with the empty name, the folder too. */
  void delete(String name) throws IOException;

  String pathOf(String name);
}
