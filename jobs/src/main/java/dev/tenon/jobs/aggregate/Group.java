package dev.tenon.jobs.aggregate;

import dev.tenon.api.aggregate.Measure;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Comparator;

/** The totals of the rows with one key. Adding groups up in any order gives the same totals. */
final class Group {
  static final Comparator<Group> BY_KEY =
      (one, other) -> Arrays.compareUnsigned(one.key, other.key);

  final byte[] key;
  long rows;
  private final Measure.Kind[] kinds;

  /** By measure, the cells that were not blank. */
  private final long[] counts;

  private final Exact[] values;

  Group(byte[] key, Measure.Kind[] kinds) {
    this.key = key;
    this.kinds = kinds;
    counts = new long[kinds.length];
    values = new Exact[kinds.length];
    for (int at = 0; at < values.length; at++) {
      values[at] = new Exact();
    }
  }

  /**
   * Roughly its share of the heap, with its place in a table that doubles and a big number each.
   */
  long weight() {
    return 200 + 3L * key.length + 160L * kinds.length;
  }

  void add(int measure, Exact value, long count) {
    Exact own = values[measure];
    Measure.Kind kind = kinds[measure];
    if (kind == Measure.Kind.SUM || kind == Measure.Kind.MEAN) {
      own.add(value);
    } else if (counts[measure] == 0
        || (kind == Measure.Kind.MIN ? value.order(own) < 0 : value.order(own) > 0)) {
      own.set(value);
    }
    counts[measure] += count;
  }

  void add(Group other) {
    rows += other.rows;
    for (int at = 0; at < kinds.length; at++) {
      if (other.counts[at] > 0) {
        add(at, other.values[at], other.counts[at]);
      }
    }
  }

  /** A measure as JSON, which is null if all its cells were blank. */
  String result(int measure) {
    if (counts[measure] == 0) {
      return "null";
    }
    BigDecimal value = values[measure].value();
    if (kinds[measure] == Measure.Kind.MEAN) {
      value = value.divide(BigDecimal.valueOf(counts[measure]), MathContext.DECIMAL64);
    }
    return (value.scale() > 0 ? value.stripTrailingZeros() : value).toPlainString();
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(key.length);
    out.write(key);
    out.writeLong(rows);
    for (int at = 0; at < kinds.length; at++) {
      out.writeLong(counts[at]);
      values[at].write(out);
    }
  }

  static Group read(DataInput in, Measure.Kind[] kinds) throws IOException {
    Group group = new Group(new byte[in.readInt()], kinds);
    in.readFully(group.key);
    group.rows = in.readLong();
    for (int at = 0; at < kinds.length; at++) {
      group.counts[at] = in.readLong();
      group.values[at].read(in);
    }
    return group;
  }
}
