package dev.tenon.engine.scan;

import dev.tenon.api.join.Dates;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes keys and times from a {@link PlainRun}, if a {@link KeyReader} would leave each as it is.
 * Other rows are left for that reader.
 */
final class PlainRuns {
  private final InputOptions options;
  private final Lookout lookout;
  private final List<String> keyColumns;
  private final KeyValues values;
  private final Times times;
  private final Slice view = new Slice();
  private final Slice previous = new Slice();
  private final Bytes room = new Bytes();

  /** So many of the latest times that it has read have said that they are in UTC. */
  private int inUtc;

  PlainRuns(InputOptions options, Lookout lookout) {
    this.options = options;
    this.lookout = lookout;
    keyColumns = options.keys().stream().flatMap(List::stream).toList();
    values = new KeyValues(options.spec());
    times = new Times(options.spec());
  }

  /** Whether any run can do under these options. */
  boolean serves() {
    return options.keyAs().isEmpty() && options.time().dates() != Dates.END;
  }

  /** The rows have yet to move past the run. */
  @Nullable Batch keys(Rows rows, PlainRun run) {
    List<Vector> columns = new ArrayList<>();
    for (int column = 0; column < keyColumns.size(); column++) {
      Spans spans = run.texts[column];
      boolean stored = false;
      for (int row = 0; (row = nextUnusual(spans, row, run.size)) < run.size; row++) {
        if (!isPlain(rows, row, keyColumns.get(column), run.value(column, row, view, room))) {
          return null;
        }
        stored |= run.integers[column][row] != Rows.NO_INTEGER;
      }
      columns.add(stored ? withIntegers(run, column) : new Vector(spans.copy(run.size), null));
    }
    return new Batch(columns, run.size);
  }

  private static int nextUnusual(Spans keys, int from, int to) {
    int row = from;
    while (row < to
        && OrdinaryKeys.has(keys.bytes, keys.starts[row], keys.ends[row] - keys.starts[row])) {
      row++;
    }
    return row;
  }

  private boolean isPlain(Rows rows, int row, String column, Slice key) {
    if (!lookout.hasSeenInteger(column) && KeyValues.isInteger(key, key.length)) {
      lookout.integer(rows, row + 1, column, key);
    }
    return key.length > 0
        && !StandInKeys.has(key)
        && values.of(key).length == key.length
        && KeyValues.beforePoint(key) == 0;
  }

  private Vector withIntegers(PlainRun run, int column) {
    TextsBuilder keys = new TextsBuilder(run.size, Long.BYTES);
    for (int row = 0; row < run.size; row++) {
      keys.add(run.value(column, row, view, room));
    }
    return keys.finish();
  }

  /** Fills in the stamps too. */
  @Nullable Moments times(PlainRun run, long[] stamps) {
    boolean required = options.time().use() == InputOptions.TimeUse.REQUIRED;
    inUtc = 0;
    long[] micros = new long[run.size];
    Arrays.fill(micros, Times.NONE);
    if (options.time().use() == InputOptions.TimeUse.IGNORED) {
      Arrays.fill(stamps, Times.NONE);
      return new Moments(micros, null);
    }
    boolean read =
        readEpochs(run, required, micros, stamps) || readTimes(run, required, micros, stamps);
    return read && areInReach(micros) ? new Moments(micros, null) : null;
  }

  /** Follows {@link #times}, once it is certain that the run's rows will not be read again. */
  void noteTaken() {
    lookout.timesInUtc(inUtc);
  }

  private boolean areInReach(long[] micros) {
    for (int row = 0; options.time().limits() != null && row < micros.length; row++) {
      if (!options.time().uses(micros[row])) {
        return false;
      }
    }
    return true;
  }

  /** Returns false unless all times are numbers in one unit, of which the first tells all. */
  private boolean readEpochs(PlainRun run, boolean required, long[] micros, long[] stamps) {
    if (!takeNumbers(run, keyColumns.size(), stamps)) {
      return false;
    }
    TimeSpan span = TimeSpan.of(stamps);
    long unit = times.microsOfUnit(span.from(), span.to());
    if (unit == 0 || !times.read(stamps[0]) || (required && !lookout.isIdle(times))) {
      return false;
    }
    for (int row = 0; required && row < micros.length; row++) {
      micros[row] = stamps[row] * unit;
    }
    return true;
  }

  private static boolean takeNumbers(PlainRun run, int column, long[] numbers) {
    for (int row = 0; row < numbers.length; row++) {
      numbers[row] = run.wholeNumber(column, row);
      if (numbers[row] < 0) {
        return false;
      }
    }
    return true;
  }

  private boolean readTimes(PlainRun run, boolean required, long[] micros, long[] stamps) {
    long[] integers = run.integers[keyColumns.size()];
    Spans texts = run.texts[keyColumns.size()];
    for (int row = 0; row < run.size; row++) {
      boolean isText = integers[row] == Rows.NO_INTEGER;
      if (isText && texts.view(row, view).length == 0) {
        if (required) {
          return false;
        }
        stamps[row] = Times.NONE;
        continue;
      }
      // In a log, most rows have the time of the one before.
      boolean known = row > 0 && run.repeats(keyColumns.size(), row, previous);
      if (!known
          && (!(isText ? times.read(view) : times.read(integers[row]))
              || (required
                  && (times.nanos != 0
                      || !lookout.isIdle(times)
                      || !options.time().uses(times.micros))))) {
        return false;
      }
      inUtc += required && times.is(TimeForm.UTC) ? 1 : 0;
      stamps[row] = times.stamp;
      micros[row] = required ? times.micros : Times.NONE;
    }
    return true;
  }
}
