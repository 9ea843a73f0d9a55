package dev.tenon.engine.match;

import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows by one key. Group g has the members from {@code start(g)} up to {@code start(g +
 * 1)}.
 */
public final class Groups {
  public final BytesTable keys;
  private final int rows;

  /** Every row is the group of its own number, as is common, and the arrays are left empty. */
  private boolean distinct = true;

  private int[] starts = {};
  private int[] members = {};
  private int[] groupOf = {};

  public Groups(int rows, int keyBytes) {
    this.rows = rows;
    keys = new BytesTable(rows, keyBytes);
  }

  /** Rows come in order. */
  public void add(int row, Slice key) {
    int group = key.length == 0 ? BytesTable.ABSENT : keys.add(key);
    if (distinct && group != row) {
      distinct = false;
      groupOf = IntStream.range(0, rows).toArray();
    }
    if (!distinct) {
      groupOf[row] = group;
    }
  }

  public int start(int group) {
    return distinct ? group : starts[group];
  }

  /** The table's row at a place among the members. */
  public int member(int at) {
    return distinct ? at : members[at];
  }

  /** Orders each group by row or, given the rows' times, by time and then row. */
  public void seal(@Nullable RowTimes times) {
    if (distinct) {
      return;
    }
    starts = new int[keys.size() + 1];
    for (int group : groupOf) {
      if (group != BytesTable.ABSENT) {
        starts[group]++;
      }
    }
    for (int group = 1; group < starts.length; group++) {
      starts[group] += starts[group - 1];
    }
    members = new int[starts[keys.size()]];
    for (int row = groupOf.length - 1; row >= 0; row--) {
      if (groupOf[row] != BytesTable.ABSENT) {
        members[--starts[groupOf[row]]] = row;
      }
    }
    groupOf = new int[0];
    for (int group = 0; times != null && group < keys.size(); group++) {
      if (!isInOrder(group, times)) {
        int[] sorted =
            Arrays.stream(members, starts[group], starts[group + 1])
                .boxed()
                .sorted(times::compare)
                .mapToInt(row -> row)
                .toArray();
        System.arraycopy(sorted, 0, members, starts[group], sorted.length);
      }
    }
  }

  int largest() {
    int largest = 0;
    for (int group = 0; members.length > keys.size() && group < keys.size(); group++) {
      largest = Math.max(largest, starts[group + 1] - starts[group]);
    }
    return largest;
  }

  /** The place of a group's first member that is no earlier than a time, or the group's end. */
  int firstFrom(int group, RowTimes times, long time, int nanos) {
    int low = start(group);
    for (int high = start(group + 1); low < high; ) {
      int middle = (low + high) >>> 1;
      if (times.compare(member(middle), time, nanos) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private boolean isInOrder(int group, RowTimes times) {
    for (int at = starts[group] + 1; at < starts[group + 1]; at++) {
      if (times.compare(members[at], members[at - 1]) < 0) {
        return false;
      }
    }
    return true;
  }
}
