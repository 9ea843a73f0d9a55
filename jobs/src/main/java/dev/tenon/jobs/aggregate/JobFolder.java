package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.UUID;

/**
 * One job's folder: its scratch files and, where there are too many groups for the job's result,
 * the file that keeps them.
 */
record JobFolder(Storage storage, String path) {
  /** Makes a new folder, whose name keeps it out of any listing of input. */
  static JobFolder make(Storage storage, Path parent) throws IOException {
    JobFolder folder =
        new JobFolder(storage, parent.resolve("_tenon-aggregate-" + UUID.randomUUID()).toString());
    try {
      folder.scratch().create();
    } catch (TenonException | FileSystemException e) {
      throw badInput(
          "No folder for partial results can be made in %s; name one that all workers may write"
              + " with --scratch.",
          parent);
    }
    return folder;
  }

  Scratch scratch() {
    return new Scratch(storage, Path.of(path, "work"));
  }

  /** Returns the name of a new scratch file with this value. */
  String save(Object value) throws IOException {
    String name = UUID.randomUUID().toString();
    scratch().putJson(name, value);
    return name;
  }

  /** Makes a scratch file the one that outlasts the job. A second call changes nothing. */
  Path keep(String name) throws IOException {
    Path kept = Path.of(path, "groups.jsonl");
    if (!storage.exists(kept)) {
      storage.publish(scratch().path(name), kept);
    }
    return kept;
  }

  void delete(boolean keptToo) throws IOException {
    scratch().delete();
    if (keptToo) {
      storage.deleteTree(Path.of(path));
    }
  }
}
