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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** A job's folder of work files, which goes when the job ends. */
record Work(Storage storage, Path out, String run) {
  static final String FOLDER = "_tenon-work";
  static final String READING = "reading";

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

  /** It wants the columns that the job's options or its model use. */
  Reading reading() throws IOException {
    return get(READING, Reading.class);
  }

  /** A job that version 1 began has stored no way of reading. */
  Reading reading(List<String> wanted) throws IOException {
    Reading stored =
        scratch()
            .findJson(READING + ".json", Reading.class)
            .orElse(Reading.of(InputSpec.USUAL, wanted));
    return Reading.of(stored.spec(), wanted).with(stored.shape());
  }

  /** Its portion comes first, so that no share of a cut file is ever taken for the whole file. */
  void putShare(int number, List<InputFile> files, Shares.Portion portion) throws IOException {
    if (!portion.equals(Shares.Portion.WHOLE)) {
      put("portion-" + number, portion);
    }
    put("share-" + number, files);
  }

  Shares.Portion portion(int share) throws IOException {
    return scratch()
        .findJson("portion-" + share + ".json", Shares.Portion.class)
        .orElse(Shares.Portion.WHOLE);
  }

  /** Returns the files of so many shares, as they were before any was cut. */
  List<List<InputFile>> wholeShares(int count) throws IOException {
    Set<List<InputFile>> all = new LinkedHashSet<>();
    for (int number = 0; number < count; number++) {
      all.add(share(number));
    }
    return List.copyOf(all);
  }

  List<InputFile> share(int number) throws IOException {
    return List.of(get("share-" + number, InputFile[].class));
  }

  static Plan stage(String name, int tasks) {
    return new Plan.Stage(name, IntStream.range(0, tasks).mapToObj(Plan.Task::of).toList());
  }
}
