package dev.tenon.join.build;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Composer;
import dev.tenon.records.rows.RowFormat;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Credits each row to the latest leader row of its key at or before it. A leader row is offered to
 * the first row that it could explain, and its credits are then the rows from there up to the next
 * offer.
 */
final class LabelFinder implements Finder {
  private final Step step;
  private final Timeline table;

  // By the place that a leader row was offered to: its index, its time, and how many rows it got.
  private final long[] owners;
  private final long[] ownerTimes;
  private final int[] credits;

  /**
   * At first of the row that was offered to a place, and then of the one that its row is credited
   * to.
   */
  private final BuildPlan.@Nullable Fate[] fates;

  private final Bytes mark = new Bytes();
  private final RowFormat.ValueWriter counts;

  LabelFinder(Step step, Timeline table, Keys leaders, Runnable keepAlive) throws IOException {
    this.step = step;
    this.table = table;
    owners = new long[table.times.length];
    ownerTimes = new long[owners.length];
    credits = new int[owners.length];
    fates = new BuildPlan.Fate[owners.length];
    counts = BuildLayout.PACKED.valueWriter(List.of(new Column("", Column.Type.INT64)));
    BuildLayout.PACKED.valueWriter(List.of(Composer.markColumn(""))).append(List.of(1L), mark);
    for (Timeline.Lookups found = table.lookUp(leaders); found.next(); ) {
      offer(found.row(), found.key());
      if (found.row().index % Progress.EVERY == 0) {
        keepAlive.run();
      }
    }
    IntStream.range(0, table.keys.size()).forEach(this::credit);
  }

  private void offer(KeyRow leader, int key) {
    if (key == BytesTable.ABSENT) {
      return;
    }
    int place = table.firstFrom(key, step.first(leader.micros));
    if (place < table.start(key + 1)
        && (fates[place] == null || leader.micros >= ownerTimes[place])) {
      owners[place] = leader.index;
      ownerTimes[place] = leader.micros;
      fates[place] = Probes.fate(leader);
    }
  }

  private void credit(int key) {
    BuildPlan.Fate fate = null;
    for (int place = table.start(key), offered = -1; place < table.start(key + 1); place++) {
      if (fates[place] != null) {
        offered = place;
        fate = fates[place];
      }
      boolean credited = offered >= 0 && table.times[place] <= step.last(ownerTimes[offered]);
      fates[place] = credited ? fate : null;
      if (credited) {
        credits[offered]++;
      }
    }
  }

  @Override
  public void find(KeyRow leader, int key, Answer answer) {
    if (key == BytesTable.ABSENT) {
      return;
    }
    int place = table.firstFrom(key, step.first(leader.micros));
    if (place < table.start(key + 1) && credits[place] > 0 && owners[place] == leader.index) {
      if (answer.rows == 0 || table.times[place] < answer.time) {
        answer.take(table, place);
      }
      answer.rows += credits[place];
    }
  }

  @Override
  public void write(Answer answer, Bytes out) {
    if (table.last) {
      out.put(mark);
    }
    out.put(answer.value);
    if (table.last && step.count() != null) {
      counts.append(List.of(answer.rows), out);
    }
  }

  @Override
  public BuildPlan.@Nullable Fate taker(int place, boolean wanted) {
    return fates[place];
  }
}
