package dev.tenon.join.scan;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;

import dev.tenon.api.TenonException;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.plan.Input;
import dev.tenon.join.plan.InputOptions;
import dev.tenon.join.plan.Side;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.input.Formats;
import dev.tenon.records.input.RowFiles;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Times;
import dev.tenon.records.rows.Values;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes the keys, the time and the tags out of one side's rows. */
public final class KeyReader {
  private static final int LISTED_COLUMNS = 40;
  private static final Slice PASSES = Bytes.of("y");
  private static final Slice NOTHING = new Slice();

  public final KeyRow row = new KeyRow();

  private final InputOptions options;
  private final InputOptions.TimeUse timeUse;
  private final Side side;

  /** The key, then each one to try after it. */
  private final List<List<String>> keys;

  /** Their columns, then the time, the columns of {@code --stats}, and the filter's. */
  private final List<String> wanted = new ArrayList<>();

  private final int timeColumn;
  private final @Nullable Slice filterValue;
  private final Times times;
  private final Bytes composite = new Bytes();
  private final Bytes alternatives = new Bytes();
  private final Bytes tags = new Bytes();
  private long unreadableTimes;

  public KeyReader(Input input) {
    this(input.side(), input.options());
  }

  public KeyReader(Side side, InputOptions options) {
    this.side = side;
    this.options = options;
    timeUse = options.time().use();
    keys = options.keys();
    keys.forEach(wanted::addAll);
    timeColumn = wanted.size();
    wanted.add(options.time().column());
    wanted.addAll(options.stats());
    InputOptions.Filter filter = options.negativeFilter();
    if (filter != null) {
      wanted.add(filter.column());
    }
    filterValue = filter == null ? null : Bytes.of(filter.value());
    times = new Times(options.time().zone(), options.time().format());
  }

  /** How to read this side's files: with the first file's order of columns, if that is known. */
  public Reading reading(@Nullable Shape shape) {
    return new Reading(
        options.format(),
        options.encoding(),
        wanted,
        keys.get(0).size(),
        shape != null && Formats.of(shape.format()).hasHeader() ? shape.names() : List.of());
  }

  public Rows open(Storage storage, Path file) throws IOException {
    Rows rows = RowFiles.open(storage, file, reading(null));
    try {
      check(rows, file, null);
    } catch (TenonException e) {
      rows.close();
      throw e;
    }
    return rows;
  }

  /**
   * Refuses a file whose header lacks a column, or whose format is not that of its side's first.
   */
  void check(Rows rows, Path file, @Nullable Shape shape) {
    RowFormat format = rows.format();
    if (format != null && format.hasHeader()) {
      keys.get(0).forEach(column -> needColumn(rows, file, column, side.flag("key")));
      wanted.subList(0, timeColumn).forEach(column -> needColumn(rows, file, column, "--or-key"));
      if (timeUse == InputOptions.TimeUse.NAMED || timeUse == InputOptions.TimeUse.REQUIRED) {
        needColumn(rows, file, options.time().column(), side.flag("time"));
      }
      if (filterValue != null) {
        needColumn(rows, file, wanted.get(wanted.size() - 1), "--negative-filter");
      }
    }
    if (format != null && shape != null && format.name() != shape.format()) {
      throw badInput(
          "%s is %s, but the %s's first file is %s; keep one format on a side.",
          file, format.name(), side.word(), shape.format());
    }
  }

  /** The shape of the first file with content. A first row that is invalid is refused at once. */
  public Optional<Shape> firstShape(Storage storage, List<InputFile> files) throws IOException {
    for (InputFile file : files) {
      try (Rows rows = open(storage, file.toPath())) {
        RowFormat format = rows.format();
        if (format != null) {
          List<String> names = format.hasHeader() ? rows.names() : List.of();
          if (rows.next()) {
            accept(rows);
          }
          return Optional.of(
              new Shape(
                  format.name(),
                  names.stream().map(name -> new Column(name, Column.Type.NONE)).toList()));
        }
      }
    }
    return Optional.empty();
  }

  private static void needColumn(Rows rows, Path file, String column, String flag) {
    if (requireNonNull(rows.format()).find(rows.names(), column) < 0) {
      throw badInput(
          "%s has no column '%s', only %s; name the right one with %s.",
          file, column, listed(rows.names()), flag);
    }
  }

  private static String listed(List<String> names) {
    return names.stream()
            .limit(LISTED_COLUMNS)
            .map(name -> name.length() > 40 ? name.substring(0, 40) + "..." : name)
            .collect(Collectors.joining(", "))
        + (names.size() > LISTED_COLUMNS
            ? " and " + (names.size() - LISTED_COLUMNS) + " more"
            : "");
  }

  /** As {@link #read}, but refuses an invalid row unless the user chose to skip those. */
  public @Nullable String accept(Rows rows) {
    String flaw = read(rows);
    if (flaw != null && !options.skipInvalid()) {
      throw badInput(
          "%s %s; mend it, or pass --skip-invalid to count such rows and go on.",
          rows.where(), flaw);
    }
    return flaw;
  }

  /**
   * Fills in {@link #row} as far as the row itself says. Returns what makes it invalid, or null.
   */
  public @Nullable String read(Rows rows) {
    String flaw = rows.flaw() != null ? rows.flaw() : readKey(rows);
    flaw = flaw != null ? flaw : readTime(rows);
    if (flaw == null && wanted.size() > timeColumn + 1) {
      readTags(rows);
    }
    return flaw;
  }

  /** Fills in the key alone, of a row with no flaw. */
  public @Nullable String readKey(Rows rows) {
    alternatives.clear();
    int lacking = -1;
    boolean any = false;
    for (int number = 0, column = 0; number < keys.size(); number++) {
      int parts = keys.get(number).size();
      boolean whole = true;
      Slice key = composite.clear();
      for (int end = column + parts; column < end; column++) {
        Slice value = rows.value(column);
        if (value == null) {
          return "has a float or a list as its key '" + wanted.get(column) + "'";
        }
        whole &= value.length > 0;
        lacking = lacking < 0 && !whole ? column : lacking;
        if (parts > 1) {
          KeyParts.append(value, composite);
        } else {
          key = value;
        }
      }
      any |= whole;
      if (keys.size() > 1) {
        KeyParts.append(whole ? key : NOTHING, alternatives);
        key = alternatives;
      }
      row.key.set(key.array, key.offset, key.length);
    }
    return any ? null : noValue(rows, "key", wanted.get(lacking));
  }

  private @Nullable String readTime(Rows rows) {
    boolean required = timeUse == InputOptions.TimeUse.REQUIRED;
    if (timeUse == InputOptions.TimeUse.IGNORED) {
      return null;
    }
    boolean read = times.read(rows, timeColumn);
    row.stamp = read ? times.stamp : Times.NONE;
    row.micros = read && required ? times.micros : Times.NONE;
    if (read) {
      return null;
    }
    Slice time = rows.value(timeColumn);
    boolean blank = time != null && time.length == 0;
    if (!required) {
      unreadableTimes += blank ? 0 : 1;
      return null;
    }
    return blank
        ? noValue(rows, "time", options.time().column())
        : String.format(
            "has the time '%.60s', which is ambiguous or in no known form (describe it with"
                + " --time-format, such as dd/MM/yyyy)",
            time == null ? "a float or a list" : time);
  }

  /**
   * The first tag says whether the row passes the filter. Then come its values for {@code --stats}.
   */
  private void readTags(Rows rows) {
    KeyParts.append(
        filterValue == null || filterValue.order(text(rows, wanted.size() - 1)) == 0
            ? PASSES
            : NOTHING,
        tags.clear());
    for (int column = 0; column < options.stats().size(); column++) {
      KeyParts.append(text(rows, timeColumn + 1 + column), tags);
    }
    row.tags.set(tags.array, 0, tags.length);
  }

  private Slice text(Rows rows, int column) {
    Slice value = rows.value(column);
    return value != null ? value : Bytes.of(Values.text(rows.fields().get(wanted.get(column))));
  }

  public static boolean passesFilter(KeyRow row) {
    return row.tags.length == 0 || row.tags.array[row.tags.offset] != '0';
  }

  private String noValue(Rows rows, String option, String column) {
    return rows.names().contains(column) || requireNonNull(rows.format()).hasHeader()
        ? "has no value for its " + option + " '" + column + "'"
        : "has no feature '"
            + column
            + "' (see "
            + side.flag(option)
            + "), only "
            + listed(rows.names());
  }

  /** How many rows had something in the time column that is no time, where none was needed. */
  long unreadableTimes() {
    return unreadableTimes;
  }
}
