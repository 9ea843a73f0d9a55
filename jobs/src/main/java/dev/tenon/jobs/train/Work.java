package dev.tenon.jobs.train;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spi.Context;
import dev.tenon.api.spi.Plan;
import dev.tenon.formats.rows.Reading;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** A job's folder of work files, which goes when the job ends. */
record Work(Storage storage, Path out, String run) {
  static final String FOLDER = "_tenon-work";
  private static final String READING = "reading";

  static Work of(Context context, String out) {
    return new Work(
        new Storage(context.roots()),
        Path.of(out),
        UUID.nameUUIDFromBytes(
                (context.jobKey() + (context.restarts() == 0 ? "" : "/" + context.restarts()))
                    .getBytes(UTF_8))
            .toString()
            .substring(0, 13));
  }

  void end() throws IOException {
    scratch().delete();
    storage.delete(out.resolve(FOLDER));
  }

  Path folder() {
    return out.resolve(FOLDER).resolve(run);
  }

  Scratch scratch() {
    return new Scratch(storage, folder());
  }

  void putBytes(String name, byte[] bytes) throws IOException {
    scratch().put(name, out -> out.write(bytes));
  }

  void put(String name, Object value) throws IOException {
    scratch().putJson(name + ".json", value);
  }

  <T> T get(String name, Class<T> type) throws IOException {
    return scratch().json(name + ".json", type);
  }

  /** A job that version 1 began has stored no way of reading. */
  Reading reading(List<String> wanted) throws IOException {
    Reading stored =
        scratch()
            .findJson(READING + ".json", Reading.class)
            .orElse(Reading.of(InputSpec.USUAL, wanted));
    return Reading.of(stored.spec(), wanted).with(stored.shape());
  }

  void putShares(Shares input) throws IOException {
    put(READING, input.reading());
    List<List<InputFile>> shares = input.files();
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
