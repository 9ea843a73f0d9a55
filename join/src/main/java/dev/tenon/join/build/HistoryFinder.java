package dev.tenon.join.build;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Format;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.time.TimeWindow;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Span;
import dev.tenon.records.rows.Types;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Measures the rows in each window before a leader row, in a time that does not grow with their
 * number.
 */
final class HistoryFinder implements Finder {
  private final Step step;
  private final Timeline table;
  private final Statistics.Running[] statistics;
  private final List<Column> columns;
  private final RowFormat.ValueWriter writer;
  private final List<@Nullable Object> results = new ArrayList<>();

  /** Of the leader row in hand. */
  private final Slice key = new Slice();

  private long nans;

  HistoryFinder(BuildLayout layout, int number, Timeline table) throws IOException {
    this.table = table;
    step = layout.plan.steps().get(number);
    columns = layout.added(number);
    writer = BuildLayout.PACKED.valueWriter(columns);
    List<Column> sources = layout.taken(number + 1).columns();
    RowFormat.ValueReader reader =
        BuildLayout.PACKED.valueReader(new Shape(Format.PARQUET, sources));
    Reading reading = layout.reading(number + 1);
    @Nullable Object[][] values = new Object[sources.size()][table.rows];
    for (int place = 0; !sources.isEmpty() && place < table.rows; place++) {
      List<@Nullable Object> row = reader.read(table.value(place));
      for (int source = 0; source < values.length; source++) {
        Object value = reading.isNull(row.get(source)) ? null : row.get(source);
        boolean nan =
            (value instanceof Double real && real.isNaN())
                || (value instanceof Float small && small.isNaN());
        nans += nan ? 1 : 0;
        values[source][place] = nan ? null : value;
      }
    }
    statistics =
        step.measures().stream()
            .map(
                measure -> {
                  int source = layout.sourceOf(number, measure);
                  return source < 0
                      ? Statistics.rows()
                      : Statistics.of(
                          measure.statistic(),
                          sources.get(source),
                          values[source],
                          table.times,
                          layout.measuresTime(number, measure));
                })
            .toArray(Statistics.Running[]::new);
  }

  @Override
  public void find(KeyRow leader, int group, Answer answer) throws IOException {
    key.set(leader.key.array, leader.key.offset, leader.key.length);
    DataInput earlier =
        answer.rows == 0
            ? null
            : new DataInputStream(
                new ByteArrayInputStream(
                    answer.value.array, answer.value.offset, answer.value.length));
    for (Statistics.Running statistic : statistics) {
      statistic.clear();
      if (earlier != null) {
        statistic.restore(earlier);
      }
    }
    if (group == BytesTable.ABSENT) {
      return;
    }
    TimeWindow window = step.window();
    long until = window.end(leader.micros);
    int end = table.firstFrom(group, until, leader.nanos);
    if (end == table.start(group)
        || table.times.compare(end - 1, window.start(leader.micros), leader.nanos) < 0) {
      return;
    }
    long newest = table.times.micros(end - 1);
    answer.time = answer.rows == 0 ? newest : Math.max(answer.time, newest);
    answer.rows = 1;
    Span span = null;
    for (int at = 0, from = 0; at < statistics.length; at++) {
      if (!step.measures().get(at).window().equals(span)) {
        span = step.measures().get(at).window();
        from = table.firstFrom(group, span.before(until, window.zone()), leader.nanos);
      }
      statistics[at].add(from, end);
    }
  }

  @Override
  public long nans() {
    return nans;
  }

  @Override
  public void write(Answer answer, Bytes out) throws IOException {
    if (!table.last) {
      DataOutput saved = new DataOutputStream(out.asStream());
      for (Statistics.Running statistic : statistics) {
        statistic.save(saved);
      }
      return;
    }
    results.clear();
    try {
      for (Statistics.Running statistic : statistics) {
        results.add(statistic.result());
      }
    } catch (ArithmeticException e) {
      Column column = columns.get(results.size());
      throw badInput(
          "For the key '%.200s', '%s' is too large for %s; give what it sums a wider type, such as"
              + " decimal(38,0) or double.",
          key, column.name(), Types.name(column));
    }
    writer.append(results, out);
  }
}
