package dev.tenon.join;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.Bytes;
import dev.tenon.records.Column;
import dev.tenon.records.Examples;
import dev.tenon.records.Reading;
import dev.tenon.records.RowFiles;
import dev.tenon.records.Rows;
import dev.tenon.records.Shape;
import dev.tenon.records.Slice;
import dev.tenon.records.Times;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes the keys, the time and the tags out of one side's rows. */
public final class KeyReader {
  private static final int LISTED_COLUMNS = 40;
  private static final Slice PASSES = Bytes.of("y");
  private static final Slice NOTHING = new Slice();

  public final KeyRow row = new KeyRow();

  private final JoinSpec spec;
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

  public KeyReader(JoinSpec spec, Side side) {
    this.spec = spec;
    this.side = side;
    keys = Stream.concat(Stream.of(side.key(spec)), spec.orKeys().stream()).toList();
    keys.forEach(wanted::addAll);
    timeColumn = wanted.size();
    wanted.add(side.time(spec));
    wanted.addAll(spec.stats());
    String[] filter =
        side == Side.LEADER && spec.negativeFilter() != null
            ? spec.negativeFilter().split("=", 2)
            : null;
    if (filter != null) {
      wanted.add(filter[0]);
    }
    filterValue = filter == null ? null : Bytes.of(filter[1]);
    times = new Times(spec.zone(), spec.timeFormat());
  }

  /** Opens a file that must have the shape of its side's first. */
  public Rows open(Storage storage, InputFile file, Shape shape) throws IOException {
    Rows rows =
        open(storage, file.toPath(), shape.format() == Format.CSV ? shape.names() : List.of());
    if (rows.format() != null && rows.format() != shape.format()) {
      rows.close();
      throw badInput(
          "%s is %s, but the %s's first file is %s; keep one format on a side.",
          file.path(), rows.format(), side.word(), shape.format());
    }
    return rows;
  }

  /** Opens a file of this side, with CSV columns in the given order. */
  public Rows open(Storage storage, Path file, List<String> order) throws IOException {
    return open(
        storage,
        file,
        order,
        spec.joiner().timed() || (side == Side.FOLLOWER && side.namedTime(spec) != null));
  }

  public Rows open(Storage storage, Path file, List<String> order, boolean needsTime)
      throws IOException {
    Rows rows =
        RowFiles.open(
            storage,
            file,
            new Reading(spec.format(), spec.encoding(), wanted, keys.get(0).size(), order));
    if (rows.format() == Format.CSV) {
      try {
        keys.get(0).forEach(column -> needColumn(rows, file, column, side.flag("key")));
        wanted.subList(0, timeColumn).forEach(column -> needColumn(rows, file, column, "--or-key"));
        if (needsTime) {
          needColumn(rows, file, side.time(spec), side.flag("time"));
        }
        if (filterValue != null) {
          needColumn(rows, file, wanted.get(wanted.size() - 1), "--negative-filter");
        }
      } catch (TenonException e) {
        rows.close();
        throw e;
      }
    }
    return rows;
  }

  /** The shape of the first file with content. A first row that is invalid is refused at once. */
  public Optional<Shape> firstShape(Storage storage, List<InputFile> files) throws IOException {
    for (InputFile file : files) {
      try (Rows rows = open(storage, file.toPath(), List.of())) {
        Format format = rows.format();
        if (format != null) {
          List<String> names = format == Format.CSV ? rows.names() : List.of();
          if (rows.next()) {
            accept(rows);
          }
          return Optional.of(
              new Shape(
                  format, names.stream().map(name -> new Column(name, Column.Type.NONE)).toList()));
        }
      }
    }
    return Optional.empty();
  }

  private static void needColumn(Rows rows, Path file, String column, String flag) {
    if (Column.find(Format.CSV, rows.names(), column) < 0) {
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
    if (flaw != null && !spec.skipInvalid()) {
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
    boolean read = times.read(rows, timeColumn);
    row.stamp = read && spec.joiner() != JoinSpec.Joiner.SORT_RUN ? times.stamp : Times.NONE;
    row.micros = read && spec.joiner().timed() ? times.micros : Times.NONE;
    if (read) {
      return null;
    }
    Slice time = rows.value(timeColumn);
    boolean blank = time != null && time.length == 0;
    if (!spec.joiner().timed()) {
      unreadableTimes += blank || spec.joiner() == JoinSpec.Joiner.SORT_RUN ? 0 : 1;
      return null;
    }
    return blank
        ? noValue(rows, "time", side.time(spec))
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
    for (int column = 0; column < spec.stats().size(); column++) {
      KeyParts.append(text(rows, timeColumn + 1 + column), tags);
    }
    row.tags.set(tags.array, 0, tags.length);
  }

  private Slice text(Rows rows, int column) {
    Slice value = rows.value(column);
    return value != null ? value : Bytes.of(Examples.cell(rows.fields().get(wanted.get(column))));
  }

  static boolean passesFilter(KeyRow row) {
    return row.tags.length == 0 || row.tags.array[row.tags.offset] != '0';
  }

  private String noValue(Rows rows, String option, String column) {
    return rows.names().contains(column) || rows.format() == Format.CSV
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
