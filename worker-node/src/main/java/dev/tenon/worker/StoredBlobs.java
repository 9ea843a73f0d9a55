package dev.tenon.worker;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.spi.Blobs;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Blobs as files under a folder.
 *
 * @param mayWrite throws once the writer has lost its right. Storage knows no tokens, so it is
 *     asked just before each change.
 */
record StoredBlobs(Storage storage, Path folder, Runnable mayWrite) implements Blobs {
  @Override
  public void put(String name, byte[] bytes) throws IOException {
    Path file = folder.resolve(name);
    Slice content = new Slice();
    content.set(bytes, 0, bytes.length);
    mayWrite.run();
    storage.createFolders(requireNonNull(file.getParent()));
    storage.publish(content, folder, file);
  }

  @Override
  public byte[] get(String name) throws IOException {
    return storage.readAll(folder.resolve(name));
  }

  @Override
  public void delete(String name) throws IOException {
    mayWrite.run();
    storage.deleteTree(folder.resolve(name));
  }

  @Override
  public String pathOf(String name) {
    return folder.resolve(name).toString();
  }
}
