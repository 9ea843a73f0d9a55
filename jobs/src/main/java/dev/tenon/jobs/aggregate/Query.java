package dev.tenon.jobs.aggregate;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.aggregate.AggregateSpec;
import dev.tenon.api.aggregate.Measure;
import dev.tenon.api.join.InputSpec;
import dev.tenon.api.spec.Specs;
import dev.tenon.api.spi.Context;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.input.RowCondition;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Numeral;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the rows of one file into their groups. */
final class Query {
  private static final int SHOWN_CHARS = 40;

  private final Rows rows;
  private final List<String> columns;
  final Numerals numerals;
  private final boolean records;
  private final @Nullable RowCondition filter;
  private final int[] keys;
  private final int[] measured;
  private final Exact[] numbers;
  private final boolean[] present;
  private final Bytes key = new Bytes();
  private final Bytes room = new Bytes();
  private final Slice view = new Slice();
  private final BitSet unseen;

  /** A row that cannot be used. The message is a phrase to follow its place. */
  static final class Invalid extends Exception {
    private static final long serialVersionUID = 1;

    /** Skipping numbers with the other decimal mark would leave a wrong sum of the rest. */
    final boolean doubtful;

    Invalid(String phrase) {
      this(phrase, false);
    }

    Invalid(String phrase, boolean doubtful) {
      super(phrase, null, false, false);
      this.doubtful = doubtful;
    }
  }

  /**
   * @param unseen the places of the columns that no row has had so far, which this clears
   */
  Query(AggregateSpec spec, Reading reading, Rows rows, BitSet unseen) {
    this.unseen = unseen;
    this.rows = rows;
    columns = columns(spec);
    numerals = new Numerals(DecimalMark.of(reading.spec(), rows));
    records = rows.format() != null && !rows.format().isText();
    String where = spec.reading().where();
    filter =
        where == null || reading.spec().where() != null
            ? null
            : new RowCondition(where, reading.spec(), rows, columns.size());
    keys = spec.groupBy().stream().mapToInt(columns::indexOf).toArray();
    measured = spec.measures().stream().map(Measure::column).mapToInt(columns::indexOf).toArray();
    numbers = Stream.generate(Exact::new).limit(measured.length).toArray(Exact[]::new);
    present = new boolean[measured.length];
    if (hasSchema(rows)) {
      unseen.clear();
    }
  }

  /** The columns that a spec reads. */
  static List<String> columns(AggregateSpec spec) {
    return Stream.concat(spec.groupBy().stream(), spec.measures().stream().map(Measure::column))
        .distinct()
        .toList();
  }

  static void checkUnchanged(Storage storage, InputFile file) throws IOException {
    if (!storage.describe(file.toPath()).equals(file)) {
      throw badInput(
          "%s has changed since the job began; run it again once the file is complete.",
          file.path());
    }
  }

  /** The job's spec, which a release may have stored. */
  static AggregateSpec of(Context job) {
    return AggregateSpec.from(Specs.migrated(AggregateSpec.TYPE, job.spec()));
  }

  /** The shape is null while it is not known. */
  static Reading reading(AggregateSpec spec, @Nullable Shape shape) {
    return reading(spec, spec.reading(), shape);
  }

  private static Reading reading(AggregateSpec spec, InputSpec input, @Nullable Shape shape) {
    List<String> wanted = columns(spec);
    return new Reading(
        input, wanted, wanted.size(), shape, Reading.Use.VALUES, spec.skipInvalid(), null);
  }

  /**
   * How a scan reads. Where each row names its own columns, a row that fails the condition may be
   * the only one to show that a column exists. So the reader leaves the condition to the query, and
   * offers the condition's columns after the query's.
   */
  static Reading scanning(AggregateSpec spec, @Nullable Shape shape) {
    InputSpec input = spec.reading();
    SqlCondition where = SqlCondition.where(input);
    return where == null || (shape != null && Formats.of(shape.format()).hasSchema())
        ? reading(spec, input, shape)
        : reading(spec, input.with("where", null), shape).plus(where.columns());
  }

  /** Refuses a file whose header lacks a column. */
  static void checkHeader(AggregateSpec spec, Rows rows) {
    for (String column : columns(spec)) {
      if (hasSchema(rows) && !rows.has(columns(spec).indexOf(column))) {
        throw badInput(
            "%s has no column '%s'; choose among %.600s.",
            rows.where(), column, String.join(", ", rows.names()));
      }
    }
  }

  private static boolean hasSchema(Rows rows) {
    RowFormat format = rows.format();
    return format != null && format.hasSchema();
  }

  /** Adds the current row, whole or not at all. Returns false if the condition leaves it out. */
  boolean addRow(GroupTable table) throws IOException, Invalid {
    String flaw = rows.flaw();
    if (flaw != null) {
      throw new Invalid(flaw + "; mend it");
    }
    for (int column = unseen.nextSetBit(0); column >= 0; column = unseen.nextSetBit(column + 1)) {
      Slice value = rows.value(column);
      unseen.set(column, value != null && value.length == 0);
    }
    if (!passes()) {
      return false;
    }
    for (int at = 0; at < measured.length; at++) {
      present[at] = readNumber(measured[at], numbers[at]);
    }
    key.clear();
    for (int column : keys) {
      GroupKeys.put(keyCell(column), key);
    }
    add(table.of(key));
    return true;
  }

  private void add(Group group) {
    group.rows++;
    for (int at = 0; at < measured.length; at++) {
      if (present[at]) {
        group.add(at, numbers[at], 1);
      }
    }
  }

  /**
   * Adds the next rows if they can be taken together, as far as their numbers are plain ones.
   * Returns how many those were.
   */
  int addRun(GroupTable table) throws IOException {
    PlainRun run = filter == null && unseen.isEmpty() ? rows.peek(PlainRun.ROWS) : null;
    if (run == null) {
      return 0;
    }
    Group group = null;
    int row = 0;
    for (; row < run.size && readNumbers(run, row); row++) {
      // In a log, a row is often in the group of the one before.
      if (group == null || !repeatsKey(run, row)) {
        if (!readKey(run, row)) {
          break;
        }
        group = table.of(key);
      }
      add(group);
    }
    run.keep(row);
    rows.skip(run);
    return row;
  }

  private boolean readNumbers(PlainRun run, int row) {
    for (int at = 0; at < measured.length; at++) {
      long whole = run.wholeNumber(measured[at], row);
      present[at] = whole >= 0 || run.value(measured[at], row, view, room).length > 0;
      if (whole >= 0) {
        numbers[at].set(whole, 0);
      } else if (present[at]
          && !numerals.readPlain(run.value(measured[at], row, view, room), numbers[at])) {
        return false;
      }
    }
    return true;
  }

  private boolean repeatsKey(PlainRun run, int row) {
    for (int column : keys) {
      if (!run.repeats(column, row, view)) {
        return false;
      }
    }
    return true;
  }

  private boolean readKey(PlainRun run, int row) {
    key.clear();
    for (int column : keys) {
      Slice cell = run.value(column, row, view, room);
      if (records && !isText(cell)) {
        return false;
      }
      GroupKeys.put(cell, key);
    }
    return true;
  }

  /** Whether {@link #addRow} would add the current row, which has no flaw. */
  boolean counts() {
    try {
      if (!passes()) {
        return false;
      }
      for (int at = 0; at < measured.length; at++) {
        readNumber(measured[at], numbers[at]);
      }
      return true;
    } catch (Invalid skipped) {
      return false;
    }
  }

  private boolean passes() throws Invalid {
    try {
      return filter == null || filter.holds();
    } catch (SqlCondition.Unfit | Cast.Misfit e) {
      throw new Invalid(e.getMessage() + "; mend it");
    }
  }

  /** False for a blank. */
  private boolean readNumber(int column, Exact into) throws Invalid {
    long integer = rows.integer(column);
    if (integer != Rows.NO_INTEGER) {
      into.set(integer, 0);
      return true;
    }
    Slice cell = rows.value(column);
    Object other = cell == null ? rows.get(column) : null;
    if (other instanceof Number real
        && !(real instanceof Numeral)
        && Double.isFinite(real.doubleValue())) {
      // The digits that were written, such as 0.1, rather than the binary fraction nearest to them.
      into.set(new BigDecimal(real.toString()));
      return true;
    }
    cell = cell == null ? text(column) : cell;
    if (cell.length == 0) {
      return false;
    }
    String refusal = numerals.read(cell, into);
    if (refusal == null) {
      return true;
    }
    String text = cell.toString();
    if (text.isBlank()) {
      return false;
    }
    String shown = text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text;
    throw new Invalid(
        "has '" + shown + "' in " + columns.get(column) + ", which " + refusal,
        numerals.doubts(cell));
  }

  private Slice text(int column) throws Invalid {
    Slice cell = rows.value(column);
    if (cell != null) {
      return cell;
    }
    if (!(rows.get(column) instanceof Number real)) {
      throw new Invalid(
          "has a list in " + columns.get(column) + "; choose a feature with one value");
    }
    return Bytes.of(real.toString());
  }

  /** Two keys that are no text would be printed alike. CSV was checked when it was read. */
  private Slice keyCell(int column) throws Invalid {
    Slice cell = text(column);
    if (records && !isText(cell)) {
      throw new Invalid(
          "has bytes that are no UTF-8 text in "
              + columns.get(column)
              + "; group by another feature");
    }
    return cell;
  }

  private static boolean isText(Slice cell) {
    for (int at = 0; at < cell.length; at++) {
      if (cell.array[cell.offset + at] < 0) {
        return Bytes.of(cell.toString()).order(cell) == 0;
      }
    }
    return true;
  }
}
