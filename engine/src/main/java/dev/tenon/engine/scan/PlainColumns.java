package dev.tenon.engine.scan;

import dev.tenon.api.join.Dates;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Texts;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.BatchRows;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.KeyValues;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.bytes.Slice;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes keys and times from a batch's columns in bulk, where a {@link KeyReader} would leave each
 * as it is. That reader is still shown every row of which it would take note.
 */
final class PlainColumns {
  private static final long DAY = 86_400 * Times.MICROS_PER_SECOND;

  private final InputOptions options;
  private final KeyReader reader;
  private final KeyValues values;
  private final int keyColumns;

  /** By key column, whether the reader has been shown an integer in it. */
  private final boolean[] shownInteger;

  PlainColumns(InputOptions options, KeyReader reader) {
    this.options = options;
    this.reader = reader;
    values = new KeyValues(options.spec());
    keyColumns = options.keys().stream().mapToInt(List::size).sum();
    shownInteger = new boolean[keyColumns];
  }

  private static Vector chosen(Vector all, int[] rows) {
    return rows.length == all.size ? all : all.pick(rows);
  }

  /** Returns the key columns of some rows, or null if any key needs more than that. */
  @Nullable Batch keys(Rows rows, BatchRows batches, int[] chosen) {
    List<Vector> columns = new ArrayList<>();
    BitSet shown = new BitSet();
    for (int number = 0; number < keyColumns; number++) {
      BatchRows.Plain column = options.keyAs().isEmpty() ? batches.plain(number) : null;
      Column.Type type = column == null ? Column.Type.NONE : column.column().type();
      if (column == null
          || !(type == Column.Type.TEXT || (type.isInteger() && type != Column.Type.UINT64))) {
        return null;
      }
      columns.add(chosen(column.values(), chosen));
      if (!arePlain(columns.get(number), number, shown)) {
        return null;
      }
    }
    for (int row = shown.nextSetBit(0); row >= 0; row = shown.nextSetBit(row + 1)) {
      batches.seek(chosen[row]);
      reader.readKey(rows);
    }
    return new Batch(columns, chosen.length);
  }

  private boolean arePlain(Vector keys, int number, BitSet shown) {
    Texts texts = keys.store instanceof Texts store ? store : null;
    if (texts == null && shownInteger[number] && !keys.hasNulls()) {
      return true;
    }
    Slice key = new Slice();
    for (int row = 0;
        (row = texts == null ? row : nextUnusual(keys, texts, row)) < keys.size;
        row++) {
      int entry = keys.entry(row);
      if (entry >= 0
          && texts != null
          && (texts.view(entry, key).length == 0
              || StandInKeys.has(key)
              || values.of(key).length != key.length)) {
        return false;
      }
      if (entry < 0) {
        shown.set(row);
      } else if (!shownInteger[number] && (texts == null || KeyValues.isInteger(key, key.length))) {
        shown.set(row);
        shownInteger[number] = true;
      }
    }
    return true;
  }

  private static int nextUnusual(Vector keys, Texts texts, int from) {
    for (int row = from; row < keys.size; row++) {
      int entry = keys.entry(row);
      if (entry < 0
          || !OrdinaryKeys.has(
              texts.bytes,
              texts.starts[entry] + Texts.HEAD,
              texts.starts[entry + 1] - texts.starts[entry] - Texts.HEAD)) {
        return row;
      }
    }
    return keys.size;
  }

  /**
   * Returns the times of some rows and fills in their stamps, or returns null if a row is invalid.
   */
  @Nullable Moments times(Rows rows, BatchRows batches, int[] chosen, long[] stamps) {
    InputOptions.TimeUse use = options.time().use();
    if (use == InputOptions.TimeUse.IGNORED
        || (use == InputOptions.TimeUse.OPTIONAL && !rows.has(keyColumns))) {
      Arrays.fill(stamps, Times.NONE);
      return new Moments(stamps, null);
    }
    Moments typed =
        options.time().use() == InputOptions.TimeUse.REQUIRED
            ? timestamps(rows, batches, chosen)
            : null;
    if (typed != null) {
      for (int at = 0; at < chosen.length; at++) {
        stamps[at] = Math.floorDiv(typed.micros[at], Times.MICROS_PER_SECOND);
      }
      return typed;
    }
    long[] micros = new long[chosen.length];
    long[] nanos = new long[chosen.length];
    boolean fine = false;
    for (int at = 0; at < chosen.length; at++) {
      batches.seek(chosen[at]);
      if (reader.readTime(rows) != null) {
        return null;
      }
      stamps[at] = reader.stamp;
      micros[at] = reader.micros;
      nanos[at] = reader.nanos;
      fine |= nanos[at] != 0;
    }
    return new Moments(micros, fine ? nanos : null);
  }

  /** Ordinary timestamps under one offset need only their unit changed. Any others give null. */
  private @Nullable Moments timestamps(Rows rows, BatchRows batches, int[] chosen) {
    BatchRows.Plain column = batches.plain(keyColumns);
    Column.Type type = column == null ? Column.Type.NONE : column.column().type();
    ZoneId zone =
        type == Column.Type.TIMESTAMP_UTC ? ZoneOffset.UTC : ZoneId.of(options.zone()).normalized();
    if (column == null
        || !(type == Column.Type.TIMESTAMP || type == Column.Type.TIMESTAMP_UTC)
        || !(zone instanceof ZoneOffset offset)
        || options.time().dates() == Dates.END
        || column.values().hasNulls()) {
      return null;
    }
    long[] stored = chosen(column.values(), chosen).longs();
    TimeSpan span = TimeSpan.of(stored);
    int scale = column.column().scale();
    long most = scale == 9 ? Long.MAX_VALUE : (Times.NEVER - DAY) / (scale == 3 ? 1000 : 1);
    if (span.to() >= most || span.from() <= -most / (scale == 9 ? 1 : 4)) {
      return null;
    }
    Moments local = inMicros(stored, scale);
    showForms(rows, batches, chosen, local);
    long ahead = offset.getTotalSeconds() * Times.MICROS_PER_SECOND;
    return ahead == 0
        ? local
        : local.with(Arrays.stream(local.micros).map(time -> time - ahead).toArray());
  }

  private static Moments inMicros(long[] stored, int scale) {
    if (scale == 6) {
      return new Moments(stored, null);
    }
    long[] micros = new long[stored.length];
    long[] nanos = new long[stored.length];
    long any = 0;
    for (int at = 0; at < stored.length; at++) {
      micros[at] = scale == 3 ? stored[at] * 1000 : Math.floorDiv(stored[at], 1000);
      nanos[at] = scale == 3 ? 0 : stored[at] - micros[at] * 1000;
      any |= nanos[at];
    }
    return new Moments(micros, any == 0 ? null : nanos);
  }

  /** Such times have one form if they are midnights, and another if not. */
  private void showForms(Rows rows, BatchRows batches, int[] chosen, Moments local) {
    boolean[] shown = new boolean[2];
    for (int at = 0; at < chosen.length; at++) {
      int form = local.micros[at] % DAY == 0 && local.nanos(at) == 0 ? 1 : 0;
      if (!shown[form]) {
        shown[form] = true;
        batches.seek(chosen[at]);
        reader.readTime(rows);
      }
    }
  }
}
