package dev.tenon.jobs.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.Json;
import dev.tenon.api.spi.Blobs;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.Plan;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import dev.tenon.records.storage.StoredBlobs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A job's folder of work files, which goes when the job ends. */
record Work(Storage storage, Path out, String run) {
  static final String FOLDER = "_tenon-work";

  static Work of(Context context, String out) {
    return new Work(
        new Storage(context.roots()),
        Path.of(out),
        UUID.nameUUIDFromBytes(context.jobKey().getBytes(UTF_8)).toString().substring(0, 13));
  }

  /** Clears what earlier jobs have left here. */
  void begin() throws IOException {
    storage.createFolders(folder());
    for (Path other : storage.list(out.resolve(FOLDER))) {
      if (!other.equals(folder())) {
        storage.deleteTree(other);
      }
    }
  }

  void end() throws IOException {
    storage.deleteTree(folder());
    storage.delete(out.resolve(FOLDER));
  }

  Path folder() {
    return out.resolve(FOLDER).resolve(run);
  }

  Blobs blobs() {
    return new StoredBlobs(storage, folder());
  }

  void put(String name, Object value) throws IOException {
    blobs().put(name + ".json", Json.of(value).toString().getBytes(UTF_8));
  }

  <T> T get(String name, Class<T> type) throws IOException {
    return Json.parse(new String(blobs().get(name + ".json"), UTF_8), type);
  }

  void putShares(List<List<InputFile>> shares) throws IOException {
    for (int share = 0; share < shares.size(); share++) {
      put("share-" + share, shares.get(share));
    }
  }

  List<InputFile> share(int number) throws IOException {
    return List.of(get("share-" + number, InputFile[].class));
  }

  static Plan stage(String name, int tasks) {
    return new Plan.Stage(name, IntStream.range(0, tasks).mapToObj(Plan.Task::of).toList());
  }
}
