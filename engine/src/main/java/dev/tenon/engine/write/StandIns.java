package dev.tenon.engine.write;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.convert.ColumnsBuilder;
import dev.tenon.formats.convert.InputRows;
import dev.tenon.formats.rows.Cast;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Spans;
import dev.tenon.formats.rows.Times;
import dev.tenon.formats.rows.Untyped;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import dev.tenon.storage.bytes.Utf8Check;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Makes the follower's row of a negative, where each side has blocks of its own: the leader's key,
 * and the label 0.
 */
final class StandIns {
  private final Rule rule;
  private final InputOptions options;
  private final RowFormat format;
  private final Shape shape;
  private final Cast cast;

  /**
   * Fedlearner's formats also get the leader's time, as a number in no set unit, which a typed
   * column would misread.
   */
  private final boolean withTime;

  /** The key columns whose type might change a key. */
  private final Map<String, Column> typedKeys = new HashMap<>();

  private final Bytes row = new Bytes();
  private final Utf8Check utf8 = new Utf8Check();

  StandIns(JoinPlan plan, Layout layout) {
    rule = plan.rule();
    options = plan.options(Side.FOLLOWER);
    format = layout.format(Side.FOLLOWER);
    shape = layout.follower();
    cast = new Cast(InputSpec.USUAL);
    Set<Format> untyped = EnumSet.of(Format.CSV, Format.TFRECORD);
    Predicate<String> typed =
        column ->
            !untyped.contains(format.name())
                || format.find(List.copyOf(options.spec().types().keySet()), column) >= 0;
    withTime =
        !typed.test(options.time().column())
            && untyped.contains(layout.outFormat(plan, Side.FOLLOWER).name());
    options.keys().stream()
        .flatMap(List::stream)
        .filter(typed)
        .forEach(
            name ->
                Column.find(shape.columns(), format.spelling(shape.names(), name))
                    .ifPresent(column -> typedKeys.put(name, column)));
  }

  /**
   * Returns these rows with a stand-in for each record that has none. The keys are texts, by
   * record.
   */
  InputRows among(InputRows found, Vector keys, long[] stamps) {
    if (!Vector.hasNulls(found.present)) {
      return found;
    }
    return new InputRows(new int[found.present.length]) {
      private final Slice key = new Slice();

      @Override
      public int endAt(int from, int bytes) {
        return found.endAt(from, bytes);
      }

      @Override
      public Spans spans(int from, int to) throws IOException {
        Spans real = found.spans(from, to);

        Slice view = new Slice();
        return Spans.gather(
            to - from, at -> found.present[from + at] >= 0 ? real.view(at, view) : make(from + at));
      }

      private Slice make(int record) {
        ((RecordFormat) format)
            .makeRow(shape, values(keys.view(record, key), stamps[record]), row.clear());
        return row;
      }

      @Override
      public Batch columns(List<Column> types, int from, int to) throws IOException {
        Batch real = found.columns(types, from, to);
        ColumnsBuilder made = new ColumnsBuilder(types);
        int[] picks = Vector.range(0, real.size);
        int next = real.size;
        for (int record = from; record < to; record++) {
          if (found.present[record] < 0) {
            made.add(cast.row(types, values(keys.view(record, key), stamps[record])));
            picks[record - from] = next++;
          }
        }
        return next == real.size ? real : Batch.concat(List.of(real, made.finish())).pick(picks);
      }
    };
  }

  private Map<String, Slice> values(Slice keys, long stamp) {
    Map<String, Slice> values = new LinkedHashMap<>();
    values.put("label", Bytes.of("0"));
    if (withTime && stamp != Times.NONE) {
      values.put(options.time().column(), new Bytes().putDecimal(stamp));
    }
    for (int number = 0; number < rule.keys(); number++) {
      List<String> columns = options.keys().get(number);
      Slice key = rule.key(keys, number, new Slice());
      List<Slice> parts = key.length == 0 ? List.of() : KeyParts.split(key, columns.size());
      for (int at = 0; at < parts.size(); at++) {
        values.put(
            columns.get(at), holds(columns.get(at), parts.get(at)) ? parts.get(at) : new Slice());
      }
      if (keys.length == 0) {
        columns.forEach(column -> values.put(column, keys));
      }
    }
    return values;
  }

  /**
   * Whether the key reads back the same, as 007 does not from a column of integers, nor a hash from
   * one that is hashed.
   */
  private boolean holds(String name, Slice key) {
    if (!KeySteps.ofColumn(options.keyAs(), name).isEmpty()) {
      return false;
    }
    Column column = typedKeys.get(name);
    if (column == null) {
      // A TFRecord's key may be any bytes.
      return !format.isText() || utf8.holds(key);
    }
    if (column.type() == Column.Type.BINARY) {
      return true;
    }
    try {
      Slice back = Values.key(cast.to(column, new Untyped(key.toString())), new Bytes());
      return back != null && back.order(key) == 0;
    } catch (Cast.Misfit e) {
      return false;
    }
  }
}
