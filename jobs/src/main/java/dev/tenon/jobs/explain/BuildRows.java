package dev.tenon.jobs.explain;

import dev.tenon.engine.plan.Input;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.convert.Projector;
import dev.tenon.jobs.trainset.BuildRun;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a build's input again, for the rows that have some keys. */
record BuildRows(BuildRun run, BuildLayout layout) {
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
    Input options = layout.plan.input(input, layout.wiring);
    int columns = options.options().keys().stream().mapToInt(List::size).sum();
    Projector projector = new Projector(layout.taken(input));
    RowSearch<Found> search =
        new RowSearch<>(
            run.storage(), options, layout.reading(input), MAX_ROWS, layout.plan.name(input));
    for (InputFile file : run.manifest().files(input)) {
      Function<Boolean, RowSearch.Look<Found>> look =
          passes ->
              (rows, reader) -> {
                if (reader.read(rows) != null || reader.key.length == 0) {
                  return null;
                }
                List<String> key =
                    KeyParts.split(reader.key, columns).stream().map(Slice::toString).toList();
                if (!wanted.test(key)) {
                  return null;
                }
                Batch taken = passes && input > 0 ? projector.apply(rows) : null;
                return new Found(
                    file.path(), rows.number(), reader.micros, reader.nanos, key, taken, passes);
              };
      search.add(file, look.apply(true), look.apply(false));
    }
    search.found.sort(Comparator.comparingLong(Found::micros).thenComparingInt(Found::nanos));
    return search.found;
  }
}
