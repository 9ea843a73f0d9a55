package dev.tenon.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A job's folder of work files, which all its workers share. A file is staged by one attempt, and
 * appears whole or not at all; the first to publish a name wins. Only a planner makes the folder,
 * so deleting it ends the attempts that linger.
 */
public record Scratch(Storage storage, Path folder) {
  /** Writes a file's content. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public void create() throws IOException {
    storage.createFolders(folder);
  }

  public void delete() throws IOException {
    storage.revoke(folder);
  }

  public Path path(String name) {
    return folder.resolve(name);
  }

  public boolean has(String name) throws IOException {
    return storage.find(path(name)).isPresent();
  }

  /** A place for one attempt's staged files. */
  public Staging staging() throws IOException {
    return new Staging(storage, storage.createFolder(path("attempt-" + UUID.randomUUID())));
  }

  /** Gives staged files their names here, in the order of the map, and durably. */
  public void publish(Map<Path, String> staged) throws IOException {
    for (Path file : staged.keySet()) {
      storage.force(file);
    }
    for (Map.Entry<Path, String> file : staged.entrySet()) {
      storage.publish(file.getKey(), path(file.getValue()));
      storage.delete(file.getKey());
    }
    storage.force(folder);
  }

  /** A name may have one folder in front. */
  public void put(String name, Content content) throws IOException {
    Path staged = path(UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = storage.create(staged)) {
        content.writeTo(out);
      }
      if (name.contains("/")) {
        storage.createFolder(requireNonNull(path(name).getParent()));
      }
      publish(Map.of(staged, name));
      if (name.contains("/")) {
        storage.force(requireNonNull(path(name).getParent()));
      }
    } finally {
      storage.delete(staged);
    }
  }

  public void putJson(String name, Object value) throws IOException {
    put(name, out -> out.write(Json.of(value).toString().getBytes(UTF_8)));
  }

  public <T> Optional<T> findJson(String name, Class<T> type) throws IOException {
    return storage.readJson(path(name), type);
  }

  public <T> T json(String name, Class<T> type) throws IOException {
    return findJson(name, type).orElseThrow(() -> gone(name));
  }

  public byte[] bytes(String name) throws IOException {
    try {
      return storage.readAll(path(name));
    } catch (NoSuchFileException e) {
      throw gone(name);
    }
  }

  private TenonException gone(String name) {
    return new TenonException(
        ErrorCode.CONFLICT,
        path(name)
            + " is gone: the output was taken over by a later job, or not every worker sees the"
            + " same folder there.");
  }

  /** Files that only their attempt sees, and that go when it ends. */
  public record Staging(Storage storage, Path folder) implements Closeable {
    public Path newFile() {
      return folder.resolve(UUID.randomUUID().toString());
    }

    @Override
    public void close() throws IOException {
      storage.deleteTree(folder);
    }
  }
}
