package dev.tenon.join.build;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.time.TimeWindow;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A step's rule over one {@link Timeline}. An input that is larger than memory makes several, in
 * the input's order, and each goes on from the answers of those before.
 */
interface Finder {
  /** What a leader row has got so far. */
  final class Answer {
    final Slice value = new Slice();

    /** Of the rows that count; 0 while there is no answer. */
    long rows;

    /** Of the row that was taken, or the newest that counts. */
    long time;

    int nanos;

    /** A row of a table against the one that was taken from earlier tables. */
    int compare(Timeline table, int place) {
      return table.times.compare(place, time, nanos);
    }

    void take(Timeline table, int place) {
      Slice taken = table.value(place);
      value.set(taken.array, taken.offset, taken.length);
      time = table.times.micros(place);
      nanos = table.times.nanos(place);
    }
  }

  /** The key is the table's number for it, or {@link BytesTable#ABSENT}. */
  void find(KeyRow leader, int key, Answer answer) throws IOException;

  /**
   * Writes the answer that was just found: as the step's columns after the last table, and else as
   * the next table needs it.
   */
  default void write(Answer answer, Bytes out) throws IOException {
    out.put(answer.value);
  }

  /**
   * What became of the leader row that a row went to, or null if it went to none. The last says
   * whether a kept row has its key.
   */
  default BuildPlan.@Nullable Fate taker(int place, boolean wanted) {
    return wanted ? BuildPlan.Fate.KEPT : null;
  }

  /** How many values of the table it has passed over for being NaN. */
  default long nans() {
    return 0;
  }

  static Finder lookup(Step step, Timeline table) {
    boolean last = step.duplicates() == Rule.Duplicates.LAST;
    return (leader, key, answer) -> {
      if (key != BytesTable.ABSENT && (last || answer.rows == 0)) {
        answer.take(table, last ? table.start(key + 1) - 1 : table.start(key));
        answer.rows = 1;
      }
    };
  }

  static Finder latest(Step step, Timeline table) {
    return (leader, key, answer) -> {
      if (key == BytesTable.ABSENT) {
        return;
      }
      TimeWindow window = step.window();
      int place = table.end(key, window, leader.micros, leader.nanos) - 1;
      if (place >= table.start(key)
          && (answer.rows == 0
              ? !window.startsAfter(
                  leader.micros, leader.nanos, table.times.micros(place), table.times.nanos(place))
              : answer.compare(table, place) >= 0)) {
        answer.take(table, place);
        answer.rows = 1;
      }
    };
  }
}
