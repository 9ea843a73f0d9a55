package dev.tenon.engine.scan;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at a side before any work: finds its shape, and refuses what its names and first rows
 * already show.
 */
public record InputShapes(Storage storage, Input input) {
  private static final int SAMPLED_TIMES = 1000;

  /** The root is the folder below which names can be columns. */
  public Table table(List<InputFile> files, @Nullable Path root) throws IOException {
    KeyReader reader = new KeyReader(input);
    InputOptions options = input.options();
    List<String> named = new ArrayList<>(options.keys().stream().flatMap(List::stream).toList());
    named.addAll(options.stats());
    Stream.ofNullable(options.negativeFilter()).forEach(filter -> named.add(filter.column()));
    if (options.time().use() == InputOptions.TimeUse.REQUIRED
        || !options.time().column().equals(InputOptions.USUAL_TIME)) {
      named.add(options.time().column());
    }
    Table table = Table.of(storage, files, root, reader.reading(null), named);
    Shape shape = table.shape();
    if (shape != null && shape.format() != Format.TFRECORD) {
      ColumnNames names = names(table);
      for (Map.Entry<String, String> column : reader.files.needed().entrySet()) {
        names.check(List.of(column.getKey()), column.getValue());
      }
    }
    return table;
  }

  public ColumnNames names(Table table) {
    return new ColumnNames(storage, table.files(), new KeyReader(input).reading(table.shape()));
  }

  /**
   * Refuses a first row that is invalid, and times that have two readings.
   *
   * @return a warning, where such times only name blocks
   */
  public Optional<String> checkFirstRows(Table table) throws IOException {
    KeyReader reader = new KeyReader(input);
    InputOptions.Time time = input.options().time();
    boolean sampling =
        time.use() != InputOptions.TimeUse.IGNORED && input.options().spec().timeFormat() == null;
    Set<String> patterns = new HashSet<>();
    String first = null;
    boolean allDates = true;
    int rowsRead = 0;
    for (Iterator<InputFile> files = table.files().iterator();
        files.hasNext() && rowsRead < SAMPLED_TIMES; ) {
      // Without the filter, which could send this search through the whole input.
      try (Rows rows =
          reader.open(
              storage,
              files.next().toPath(),
              reader.reading(table.shape()).with(Reading.Use.VALUES).unfiltered())) {
        for (; rowsRead < SAMPLED_TIMES && rows.next(); rowsRead++) {
          if (rowsRead == 0 && !reader.reading(table.shape()).filters()) {
            reader.accept(rows);
          }
          Slice text = rows.flaw() == null ? reader.timeText(rows) : new Slice();
          if (!sampling || text == null) {
            return Optional.empty();
          }
          if (text.length > 0) {
            String pattern = Times.hourStamp(text);
            if (pattern == null || (patterns.add(pattern) && patterns.size() > 1)) {
              return Optional.empty();
            }
            first = first == null ? text.toString() : first;
            Times usual = new Times("UTC", null);
            allDates &= usual.read(text) && usual.is(TimeForm.CALENDAR_DIGITS);
          }
        }
      }
    }
    return first == null || allDates
        ? Optional.empty()
        : Optional.of(bothReadings(first, patterns.iterator().next()));
  }

  private String bothReadings(String value, String pattern) {
    InputOptions options = input.options();
    Times hours = new Times(options.zone(), pattern);
    Times epoch = new Times(options.zone(), value.length() == 12 ? "millis" : "seconds");
    hours.read(Bytes.of(value));
    epoch.read(Bytes.of(value));
    String both =
        String.format(
            "The %s's '%s' has times such as %s, which is %s as %s, and %s as epoch %s; say which"
                + " with %s %s or %s.",
            input.side().word(),
            options.time().column(),
            value,
            Times.text(hours.micros),
            pattern,
            Times.text(epoch.micros),
            value.length() == 12 ? "milliseconds" : "seconds",
            input.side().flag("time-format"),
            pattern,
            value.length() == 12 ? "millis" : "seconds");
    if (options.time().use() == InputOptions.TimeUse.REQUIRED) {
      throw badInput("%s", both);
    }
    return both;
  }
}
