package dev.tenon.join.build;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.join.match.RowTimes;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Types;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a history can measure, over ranges of a column's values. Nulls never count. */
final class Statistics {
  private static final int MAX_DIGITS = 38;

  private Statistics() {}

  /** One statistic of one leader row, while ranges are added to it. */
  interface Running {
    void clear();

    /** The second place is left out. */
    void add(int from, int to);

    /** With {@link #restore}, how it passes from one table to the next. */
    void save(DataOutput out) throws IOException;

    void restore(DataInput in) throws IOException;

    /** Throws an {@link ArithmeticException} if its column cannot hold it. */
    @Nullable Object result();
  }

  /**
   * The type of a measure, or the refusal of its source's.
   *
   * @param ownTime whether the source is the step's time, which has an order however it is written
   */
  static Column result(Step.Measure measure, @Nullable Column source, boolean ownTime) {
    if (source == null || measure.statistic() == Step.Statistic.COUNT) {
      return new Column("", Column.Type.INT64);
    }
    Column.Type type = source.type();
    boolean number =
        type.isInteger()
            || type.isFloating()
            || Set.of(Column.Type.DECIMAL, Column.Type.BOOLEAN, Column.Type.NONE, Column.Type.NULL)
                .contains(type);
    boolean sums =
        measure.statistic() == Step.Statistic.SUM || measure.statistic() == Step.Statistic.MEAN;
    boolean time =
        ownTime
            || Set.of(
                    Column.Type.DATE,
                    Column.Type.TIMESTAMP,
                    Column.Type.TIMESTAMP_UTC,
                    Column.Type.INT96)
                .contains(type);
    if (!number && (sums || !time) && measure.statistic() != Step.Statistic.LAST) {
      throw badInput(
          "'%s' needs numbers%s, and '%s' is %s; name what stands for a missing one with null, or"
              + " give it a type.",
          measure.name(), sums ? "" : " or times", measure.source(), Types.name(source));
    }
    return !sums
        ? source
        : measure.statistic() == Step.Statistic.MEAN || type.isFloating()
            ? new Column("", Column.Type.DOUBLE)
            : type == Column.Type.DECIMAL || type == Column.Type.UINT64
                ? new Column(
                    "", Column.Type.DECIMAL, Math.max(MAX_DIGITS, source.size()), source.scale())
                : new Column("", Column.Type.INT64);
  }

  static Running rows() {
    return new Count(null);
  }

  static Running of(
      Step.Statistic statistic,
      Column source,
      @Nullable Object[] values,
      RowTimes times,
      boolean ownTime) {
    return switch (statistic) {
      case COUNT -> new Count(countsBefore(values, value -> true));
      case SUM, MEAN -> new Sum(source, values, statistic == Step.Statistic.MEAN);
      case MIN, MAX, LAST -> new Extreme(statistic, source, values, times, ownTime);
    };
  }

  /** For each place and the end, how many values before it pass a test. */
  static int[] countsBefore(@Nullable Object[] values, Predicate<Object> test) {
    int[] counts = new int[values.length + 1];
    for (int place = 0; place < values.length; place++) {
      Object value = values[place];
      counts[place + 1] = counts[place] + (value != null && test.test(value) ? 1 : 0);
    }
    return counts;
  }

  static void putSized(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] sized(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  static final class Count implements Running {
    private final int @Nullable [] before;
    long count;

    /** With no counts, every place counts. */
    Count(int @Nullable [] before) {
      this.before = before;
    }

    @Override
    public void clear() {
      count = 0;
    }

    @Override
    public void add(int from, int to) {
      count += before == null ? to - from : before[to] - before[from];
    }

    @Override
    public void save(DataOutput out) throws IOException {
      out.writeLong(count);
    }

    @Override
    public void restore(DataInput in) throws IOException {
      count = in.readLong();
    }

    @Override
    public Object result() {
      return count;
    }
  }
}
