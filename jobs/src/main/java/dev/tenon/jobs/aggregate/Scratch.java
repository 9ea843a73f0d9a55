package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.TenonException;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.UUID;

/** One job's folder. Only the planner makes it, so deleting it fences attempts that linger. */
final class Scratch {
  private final Storage storage;
  private final Path folder;
  private final Path work;

  Scratch(Storage storage, String folder) {
    this.storage = storage;
    this.folder = Path.of(folder);
    work = this.folder.resolve("work");
  }

  /** Makes a new folder, whose name keeps it out of any listing of input. */
  static String make(Storage storage, Path parent) throws IOException {
    Path folder = parent.resolve("_tenon-aggregate-" + newName());
    try {
      storage.createFolders(folder.resolve("work"));
    } catch (TenonException | FileSystemException e) {
      throw badInput(
          "No folder for partial results can be made in %s; name one that all workers may write"
              + " with --scratch.",
          parent);
    }
    return folder.toString();
  }

  static String newName() {
    return UUID.randomUUID().toString();
  }

  OutputStream create(String name) throws IOException {
    return storage.create(work.resolve(name));
  }

  InputStream read(String name) throws IOException {
    return storage.read(work.resolve(name));
  }

  /** -1 for a file that is not there. */
  long size(String name) throws IOException {
    return storage.exists(work.resolve(name)) ? storage.describe(work.resolve(name)).size() : -1;
  }

  /** Returns the name of a new file with this text. */
  String save(String text) throws IOException {
    String name = newName();
    try (OutputStream out = create(name)) {
      out.write(text.getBytes(UTF_8));
    }
    return name;
  }

  String load(String name) throws IOException {
    try (InputStream in = read(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** Makes a file the one that outlasts the job. A second call changes nothing. */
  Path keep(String name) throws IOException {
    Path kept = folder.resolve("groups.jsonl");
    if (!storage.exists(kept)) {
      storage.publish(work.resolve(name), kept);
    }
    return kept;
  }

  void delete(boolean keptToo) throws IOException {
    storage.revoke(work);
    if (keptToo) {
      storage.deleteTree(folder);
    }
  }
}
