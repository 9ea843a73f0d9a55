package dev.tenon.engine.scan;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.TenonException;
import dev.tenon.api.join.Dates;
import dev.tenon.api.join.Format;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.DayRows;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.formats.input.ColumnNames;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Reach;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Takes the keys, the time and the tags out of one side's rows. */
public final class KeyReader {

  private static final Slice PASSES = Bytes.of("y");
  private static final Slice NOTHING = new Slice();

  /** Files state a date as its start, which lies up to this long before its end. */
  public static final long LONGEST_DAY = 26 * 3600 * Times.MICROS_PER_SECOND;

  // These are of the latest row, and are as RowKeys describes them. The key is empty for a null.
  public final Slice key = new Slice();
  public final Bytes tags = new Bytes();
  public long stamp = Times.NONE;
  public long micros = Times.NONE;
  public int nanos;

  private final InputOptions options;
  private final InputOptions.TimeUse timeUse;
  private final Side side;
  final FileCheck files;

  /** The key, then each one to try after it. */
  private final List<List<String>> keys;

  /** Their columns, then the time, the columns of {@code --stats}, the filter's, and the mark. */
  private final List<String> wanted = new ArrayList<>();

  /** By key column; empty where no key is rewritten. */
  private final KeySteps[] steps;

  private final int timeColumn;
  private final int filterColumn;
  private final int markColumn;
  private final Notes notes = new Notes();
  private final Set<Note.Kind> notedOnce = EnumSet.noneOf(Note.Kind.class);
  private final @Nullable Slice filterValue;
  private final Times times;
  private final KeyValues values;
  final Lookout lookout;

  /** Set where a date stands for the end of its day. */
  private final @Nullable LocalDays dayEnds;

  private final Bytes composite = new Bytes();
  private final Bytes alternatives = new Bytes();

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
    steps =
        options.keyAs().isEmpty()
            ? new KeySteps[0]
            : wanted.stream()
                .map(column -> new KeySteps(KeySteps.ofColumn(options.keyAs(), column)))
                .toArray(KeySteps[]::new);
    timeColumn = wanted.size();
    wanted.add(options.time().column());
    wanted.addAll(options.stats());
    InputOptions.Filter filter = options.negativeFilter();
    filterColumn = filter == null ? -1 : wanted.size();
    if (filter != null) {
      wanted.add(filter.column());
    }
    markColumn = options.mark() == null ? -1 : wanted.size();
    if (options.mark() != null) {
      wanted.add(options.mark());
    }
    files = new FileCheck(side, options, wanted);
    filterValue = filter == null ? null : Bytes.of(filter.value());
    times = new Times(options.spec());
    values = new KeyValues(options.spec());
    lookout = new Lookout(options.spec());
    dayEnds = options.time().dates() == Dates.END ? new LocalDays(ZoneId.of(options.zone())) : null;
  }

  /** How to read this side's files, whose shape is null while it is not known. */
  public Reading reading(@Nullable Shape shape) {
    InputOptions.Limits limits = options.time().limits();
    return new Reading(
        options.spec(),
        wanted,
        keys.get(0).size(),
        shape,
        Reading.Use.BYTES,
        options.skipInvalid(),
        limits == null ? null : reach(limits.sought()),
        options.exclusions());
  }

  /** What a reader must not skip, for rows of these times. */
  public Reach reach(TimeSpan times) {
    return new Reach(
        options.time().column(),
        times.widened(dayEnds == null ? 0 : LONGEST_DAY, 0).from(),
        times.to());
  }

  /** The reading is one of {@link #reading}. */
  public Rows open(Storage storage, Path file, Reading reading) throws IOException {
    Rows rows = RowFiles.open(storage, file, reading);
    try {
      files.check(rows, reading.shape());
    } catch (TenonException e) {
      rows.close();
      throw e;
    }
    return rows;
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

  /** Fills in the row's key, time and tags. Returns what makes it invalid, or null. */
  public @Nullable String read(Rows rows) {
    String flaw = rows.flaw() != null ? rows.flaw() : readKey(rows);
    flaw = flaw != null ? flaw : readTime(rows);
    if (flaw == null && (filterColumn >= 0 || !options.stats().isEmpty())) {
      readTags(rows);
    }
    if (flaw == null && hasOwnMark(rows)) {
      noteOnce(Note.Kind.OWN_MARK, rows, markColumn);
      if (!text(rows, markColumn).toString().equals("1")) {
        noteOnce(Note.Kind.MARK_NOT_ONE, rows, markColumn);
      }
    }
    return flaw;
  }

  /** Whether this file has a column with the mark's name, at which {@link #read} must look. */
  boolean hasOwnMark(Rows rows) {
    return markColumn >= 0 && rows.has(markColumn);
  }

  /** The same for any row of the file. Without a schema, each row has columns of its own. */
  boolean mayNoteMark(Rows rows) {
    return markColumn >= 0 && (!requireNonNull(rows.format()).hasSchema() || rows.has(markColumn));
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
        Slice written = keyValue(rows, column);
        if (written == null) {
          return String.format(
              "has a list, a fraction or too large a float as its key '%s' (give it the type text,"
                  + " or a decimal one)",
              wanted.get(column));
        }
        Slice value = steps.length == 0 ? written : rewritten(rows, column, written);
        lookout.key(rows, wanted.get(column), written, value);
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
      this.key.set(key.array, key.offset, key.length);
    }
    return any ? null : takeAsNull(rows, lacking);
  }

  private @Nullable Slice keyValue(Rows rows, int column) {
    Slice value = rows.value(column);
    Format format = requireNonNull(rows.format()).name();
    // Fedlearner compares the bytes of a TFRecord's key as they are.
    return value == null
        ? values.ofFloat(rows.get(column))
        : format == Format.TFRECORD && value.length != KeyValues.UUID_LENGTH
            ? value
            : values.of(value);
  }

  private Slice rewritten(Rows rows, int column, Slice value) {
    Slice key = steps[column].apply(value);
    if (key == null) {
      notes.add(Note.Kind.UNREADABLE_KEY, wanted.get(column), rows, "");
    }
    return requireNonNullElse(key, NOTHING);
  }

  private @Nullable String takeAsNull(Rows rows, int column) {
    key.length = 0;
    String name = wanted.get(column);
    Format format = requireNonNull(rows.format()).name();
    // TFRecord has no nulls, so a feature that is not there at all is more likely misspelt.
    if ((format == Format.TFRECORD && !rows.has(column))
        || (options.skipInvalid()
            && (format == Format.TFRECORD || format == Format.CSV)
            && isBlank(rows, name))) {
      return noValue(rows, "key", name);
    }
    notes.add(Note.Kind.NULL_KEY, name, rows, "");
    return null;
  }

  private static boolean isBlank(Rows rows, String column) {
    Object cell = rows.fields().get(requireNonNull(rows.format()).spelling(rows.names(), column));
    return cell instanceof String text ? text.isBlank() : List.of().equals(cell);
  }

  private void noteOnce(Note.Kind kind, Rows rows, int column) {
    if (notedOnce.add(kind)) {
      notes.add(kind, wanted.get(column), rows, text(rows, column).toString());
    }
  }

  /** Of the current row; null for a float or a list. */
  @Nullable Slice timeText(Rows rows) {
    return rows.value(timeColumn);
  }

  private void noteTime(Rows rows) {
    lookout.time(rows, timeColumn, wanted.get(timeColumn), times);

    if (dayEnds != null
        && (times.is(TimeForm.DATE)
            || (times.is(TimeForm.MIDNIGHT) && options.time().ownDates()))) {
      micros = dayEnds.bounds(dayEnds.dayOf(micros)).to();
      nanos = Moments.MAX_NANOS;
    }
  }

  /** Fills in the time alone, of a row with no flaw. */
  public @Nullable String readTime(Rows rows) {
    boolean required = timeUse == InputOptions.TimeUse.REQUIRED;
    if (timeUse == InputOptions.TimeUse.IGNORED) {
      return null;
    }
    boolean read = rows.time(timeColumn, times);
    stamp = read ? times.stamp : Times.NONE;
    micros = read && required ? times.micros : Times.NONE;
    nanos = read && required ? times.nanos : 0;
    if (read && required) {
      noteTime(rows);
    }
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
                + " --time-format, such as dd/MM/yyyy or excel)",
            time == null ? "a float or a list" : time);
  }

  /**
   * The first tag says whether the row passes the filter. Then come its values for {@code --stats}.
   */
  private void readTags(Rows rows) {
    KeyParts.append(
        filterValue == null || filterValue.order(text(rows, filterColumn)) == 0 ? PASSES : NOTHING,
        tags.clear());
    for (int column = 0; column < options.stats().size(); column++) {
      KeyParts.append(text(rows, timeColumn + 1 + column), tags);
    }
  }

  private Slice text(Rows rows, int column) {
    Slice value = rows.value(column);
    return value != null ? value : Bytes.of(Values.text(rows.get(column)));
  }

  public static boolean passesFilter(Slice tags) {
    return tags.length == 0 || tags.array[tags.offset] != '0';
  }

  private String noValue(Rows rows, String option, String column) {
    return rows.names().contains(column) || requireNonNull(rows.format()).name() != Format.TFRECORD
        ? "has no value for its " + option + " '" + column + "'"
        : "has no feature '"
            + column
            + "' (see "
            + side.flag(option)
            + "), only "
            + ColumnNames.listed(rows.names());
  }

  /** How many rows had something in the time column that is no time, where none was needed. */
  long unreadableTimes() {
    return unreadableTimes;
  }

  List<Note> notes() {
    return notes.list();
  }

  Sightings sightings(SortedMap<Long, DayRows> days) {
    return lookout.sightings(days);
  }
}
