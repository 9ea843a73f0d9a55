package dev.tenon.engine.steps;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.ClockShift;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.engine.time.TimeWindow;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The slices of one large key in which {@link RivalSearch} would see another reading make a
 * difference to a leader row.
 */
final class RivalVisits implements TimeSlices.Visits {
  private final Rivals rivals;
  private final @Nullable TimeWindow window;
  private final boolean takesAll;
  private final TimeSlices slices;
  private final List<LocalDays> zones;
  private final @Nullable LocalDays dates;

  RivalVisits(RivalSearch search, TimeSlices slices) {
    this.slices = slices;
    rivals = search.rivals();
    window = search.window();
    takesAll = search.takes().all();
    zones = rivals.zones().stream().map(ZoneId::of).map(LocalDays::new).toList();
    dates = rivals.datesIn() == null ? null : new LocalDays(ZoneId.of(rivals.datesIn()));
  }

  @Override
  public void add(Keyed probes, int row, long position, BitSet visited) {
    if (window == null) {
      visited.set(0);
      return;
    }
    long time = probes.times.micros[row];
    int nanos = probes.times.nanos(row);
    addEdges(window, time, nanos, visited);
    for (LocalDays zone : zones) {
      addEdges(window, rivals.moved(time, zone), nanos, visited);
    }
    addEdges(window, time + ClockShift.of(rivals.leaderShifts(), time), nanos, visited);
    if (dates != null) {
      visited.set(slices.firstFrom(dates.bounds(dates.dayOf(time)).from(), 0));
    }
    for (ClockShift shift : rivals.shifts()) {
      TimeSpan near = shift.times().widened(2 * Math.abs(shift.by()), 2 * Math.abs(shift.by()));
      if (near.contains(window.end(time)) || (takesAll && near.contains(window.start(time)))) {
        addEdges(window, time - shift.by(), nanos, visited);
        visited.set(slices.firstFrom(shift.times().from(), 0));
        visited.set(Math.max(0, slices.lastBefore(shift.times().to() + 1, 0)));
      }
    }
  }

  private void addEdges(TimeWindow around, long time, int nanos, BitSet visited) {
    visited.set(Math.max(0, StepVisits.last(slices, around, time, nanos)));
    if (takesAll) {
      visited.set(StepVisits.first(slices, around, time, nanos));
    }
  }
}
