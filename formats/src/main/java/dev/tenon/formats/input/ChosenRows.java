package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that pass a {@link Choice}, with its nulls and types. A row that it cannot judge has a
 * flaw.
 */
final class ChosenRows implements Rows {
  private static final Slice NULL = new Slice();

  private final Rows rows;
  private final Choice choice;
  private final Reading reading;
  private final Cast cast;

  /** By wanted column, the type that {@code --type} gives it. */
  private final @Nullable Column[] types;

  private final List<Slice> nulls;
  private final Bytes[] texts;

  private final @Nullable RowCondition where;
  private final DecimalMark mark;
  private @Nullable String flaw;
  private long filtered;

  ChosenRows(Rows rows, Choice choice) {
    this.rows = rows;
    this.choice = choice;
    reading = choice.reading();
    cast = new Cast(reading.spec());
    types = reading.wanted().stream().map(name -> declared(name)).toArray(Column[]::new);
    nulls = reading.spec().nulls().stream().<Slice>map(Bytes::of).toList();
    texts = Stream.generate(Bytes::new).limit(types.length).toArray(Bytes[]::new);
    String sql = reading.spec().where();
    where = sql == null ? null : new RowCondition(sql, reading.spec(), this, choice.whereFrom);
    mark = DecimalMark.of(reading.spec(), rows);
  }

  private @Nullable Column declared(String name) {
    RowFormat format = rows.format();
    int at =
        format == null
            ? -1
            : format.find(choice.declared.stream().map(Column::name).toList(), name);
    return at < 0 ? null : choice.declared.get(at);
  }

  @Override
  public boolean next() throws IOException {
    for (; rows.next(); filtered++) {
      if (isChosen()) {
        return true;
      }
    }
    return false;
  }

  /** Judges the current row, and notes its flaw. A row that has one is chosen. */
  private boolean isChosen() {
    flaw = rows.flaw();
    try {
      return flaw != null || passes();
    } catch (SqlCondition.Unfit | Cast.Misfit e) {
      flaw = e.getMessage();
      return true;
    }
  }

  @Override
  public @Nullable BatchRows batches() {
    BatchRows all = rows.batches();
    return all == null ? null : new ChosenBatches(all);
  }

  private final class ChosenBatches implements BatchRows {
    private static final byte PASSES = 1;
    private static final byte FAILS = 2;

    private final BatchRows all;
    private final Map<Integer, String> flaws = new HashMap<>();

    ChosenBatches(BatchRows all) {
      this.all = all;
    }

    @Override
    public int @Nullable [] nextBatch() throws IOException {
      int[] offered = all.nextBatch();
      if (offered == null) {
        return null;
      }
      flaws.clear();
      Vector deciding = decidingColumn();
      // The first is for a null, and the others are by the entry of that column's dictionary.
      byte[] verdicts = new byte[deciding == null ? 0 : deciding.store.size + 1];
      int count = 0;
      for (int row : offered) {
        byte verdict = deciding == null ? 0 : verdicts[deciding.entry(row) + 1];
        if (verdict == 0) {
          all.seek(row);
          verdict = isChosen() ? PASSES : FAILS;
          if (flaw != null) {
            flaws.put(row, flaw);
          } else if (deciding != null) {
            verdicts[deciding.entry(row) + 1] = verdict;
          }
        }
        offered[count] = row;
        count += verdict & PASSES;
      }
      filtered += offered.length - count;
      return Arrays.copyOf(offered, count);
    }

    /** Returns the one column on which the choice depends, if that has a dictionary. */
    private @Nullable Vector decidingColumn() {
      Plain column =
          types.length == choice.whereFrom + 1 && !all.hasFlaws()
              ? all.plain(choice.whereFrom)
              : null;
      return column != null && column.values().hasDictionary() ? column.values() : null;
    }

    @Override
    public Batch batch() {
      return all.batch();
    }

    @Override
    public void seek(int row) {
      all.seek(row);
      flaw = flaws.isEmpty() ? null : flaws.get(row);
    }

    @Override
    public int current() {
      return all.current();
    }

    @Override
    public boolean hasFlaws() {
      return !flaws.isEmpty();
    }

    @Override
    public @Nullable Plain plain(int wanted) {
      return nulls.isEmpty() && types[wanted] == null ? all.plain(wanted) : null;
    }
  }

  private boolean passes() {
    if (where != null && !where.holds()) {
      return false;
    }
    for (Choice.Excluded list : choice.excluded) {
      if (!list.forms().take(this, list.from())) {
        flaw =
            "has a fraction or a list in "
                + list.keys().columns
                + ", which --exclude-keys cannot compare";
      } else if (list.keys().contains(list.forms())) {
        return false;
      }
    }
    // Only the rows that are used must fit their types.
    for (int column = choice.declaredFrom; column < types.length; column++) {
      refuseDoubtfulNumber(column);
      get(column);
    }
    return true;
  }

  /** Skipping such rows as invalid would keep just the whole numbers. */
  private void refuseDoubtfulNumber(int column) {
    Column type = types[column];
    if (type == null || !type.type().isNumber() || isNull(column)) {
      return;
    }
    Object value = rows.get(column);
    String doubt =
        value instanceof Untyped || value instanceof String ? mark.doubt(value.toString()) : null;
    if (doubt != null) {
      throw badInput("%s has '%s' in '%s', which %s.", where(), value, type.name(), doubt);
    }
  }

  private boolean isNull(int column) {
    Slice value = nulls.isEmpty() ? null : rows.value(column);
    if (value == null) {
      return !nulls.isEmpty() && reading.isNull(rows.get(column));
    }
    for (Slice spelling : nulls) {
      if (spelling.order(value) == 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public @Nullable Object get(int column) {
    Column type = types[column];
    return isNull(column)
        ? null
        : type == null ? rows.get(column) : cast.to(type, rows.get(column));
  }

  @Override
  public @Nullable Slice value(int column) {
    return isNull(column)
        ? NULL
        : types[column] == null ? rows.value(column) : Values.key(get(column), texts[column]);
  }

  @Override
  public long integer(int column) {
    return isNull(column) || types[column] != null ? NO_INTEGER : rows.integer(column);
  }

  @Override
  public boolean time(int column, Times times) {
    return !isNull(column)
        && (types[column] == null ? rows.time(column, times) : times.read(get(column)));
  }

  @Override
  public Map<String, @Nullable Object> fields() {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    rows.fields()
        .forEach(
            (name, value) -> {
              Column type = declared(name);
              fields.put(
                  name,
                  type != null
                      ? get(choice.declaredFrom + choice.declared.indexOf(type))
                      : reading.isNull(value) ? null : value);
            });
    Map<String, @Nullable Object> all = fields;
    for (int at = 0; at < choice.declared.size(); at++) {
      String path = choice.declared.get(at).name();
      all =
          fields.containsKey(path) ? all : Values.replace(all, path, get(choice.declaredFrom + at));
    }
    return all;
  }

  @Override
  public List<Note> notes() {
    return filtered == 0
        ? rows.notes()
        : new Notes()
            .addAll(rows.notes())
            .addAll(List.of(new Note(Note.Kind.FILTERED, "", filtered, file().toString(), 0, "")))
            .list();
  }

  @Override
  public @Nullable String flaw() {
    return flaw;
  }

  @Override
  public @Nullable RowFormat format() {
    return rows.format();
  }

  @Override
  public Path file() {
    return rows.file();
  }

  @Override
  public long number() {
    return rows.number();
  }

  @Override
  public String where() {
    return rows.where();
  }

  @Override
  public Slice row() {
    return rows.row();
  }

  @Override
  public long position() {
    return rows.position();
  }

  @Override
  public long offset() {
    return rows.offset();
  }

  @Override
  public boolean has(int column) {
    return rows.has(column);
  }

  @Override
  public List<String> names() {
    return rows.names();
  }

  @Override
  public List<Column> schema() {
    return rows.schema();
  }

  @Override
  public boolean suggestsDecimalComma() {
    return rows.suggestsDecimalComma();
  }

  @Override
  public void describe(Survey survey) {
    rows.describe(survey);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
