package dev.tenon.jobs.trainset;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.Projector;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a build's input again, for the rows that have some keys. */
record InputSearch(BuildRun run, BuildLayout layout) {
  private static final int MAX_ROWS = 200_000;

  /**
   * One row.
   *
   * @param key its value in each key column
   * @param taken the columns that a step takes of it, unless it is a leader row or filtered
   * @param passes whether its input's filter lets it through
   */
  record Found(
      String file,
      long row,
      long micros,
      int nanos,
      List<String> key,
      @Nullable Batch taken,
      boolean passes) {
    int compareTime(Found other) {
      return TimeWindow.compare(micros, nanos, other.micros, other.nanos);
    }

    boolean isSameRow(Found other) {
      return row == other.row
          && Storage.real(Path.of(file)).equals(Storage.real(Path.of(other.file)));
    }
  }

  /** In the order of time, and then of the input. */
  List<Found> find(int input, Predicate<List<String>> wanted) throws IOException {
    Reading reading = layout.reading(input);
    List<Found> found = read(input, reading, wanted, true);
    if (reading.filters()) {
      Map<List<Object>, Found> passing = new HashMap<>();
      found.forEach(row -> passing.put(List.of(row.file, row.row), row));
      found = read(input, reading.unfiltered(), wanted, false);
      found.replaceAll(row -> passing.getOrDefault(List.of(row.file, row.row), row));
    }
    found.sort(Comparator.comparingLong(Found::micros).thenComparingInt(Found::nanos));
    return found;
  }

  private List<Found> read(
      int input, Reading reading, Predicate<List<String>> wanted, boolean passes)
      throws IOException {
    Input options = layout.plan.input(input, layout.wiring);
    int columns = options.options().keys().stream().mapToInt(List::size).sum();
    KeyReader reader = new KeyReader(options);
    Projector projector = new Projector(layout.taken(input));
    List<Found> found = new ArrayList<>();
    for (InputFile file : run.manifest().files(input)) {
      run.storage().checkUnchanged(file);
      try (Rows rows = reader.open(run.storage(), file.toPath(), reading)) {
        while (rows.next()) {
          if (reader.read(rows) != null || reader.key.length == 0) {
            continue;
          }
          List<String> key =
              KeyParts.split(reader.key, columns).stream().map(Slice::toString).toList();
          if (wanted.test(key)) {
            Batch taken = passes && input > 0 ? projector.apply(rows) : null;
            found.add(
                new Found(
                    file.path(), rows.number(), reader.micros, reader.nanos, key, taken, passes));
          }
          if (found.size() > MAX_ROWS) {
            throw badInput(
                "%s has more than %,d rows with that key; choose another row.",
                layout.plan.name(input), MAX_ROWS);
          }
        }
      }
    }
    return found;
  }
}
