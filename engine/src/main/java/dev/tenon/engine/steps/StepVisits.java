package dev.tenon.engine.steps;

import dev.tenon.api.Span;
import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Neighbours;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.time.TimeWindow;
import java.io.IOException;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The slices of one large key that a leader row must meet in a step. */
final class StepVisits implements TimeSlices.Visits {
  private final BuildPlan plan;
  private final Step step;
  private final TimeWindow window;
  private final OwnRows own;
  private final @Nullable RivalVisits readings;
  private final TimeSlices slices;

  /** Under {@code credit: last}, the first rows of a slice go to them. */
  private final @Nullable Neighbours neighbours;

  /** By a leader row's fate, the slices that have met one whose window holds them whole. */
  private final Map<BuildPlan.Fate, BitSet> covered = new EnumMap<>(BuildPlan.Fate.class);

  /** Whether the output keeps any of the leader rows so far. */
  boolean anyKept;

  StepVisits(StepMatcher matcher, TimeSlices slices, Keys probes) throws IOException {
    plan = matcher.layout().plan;
    step = matcher.step();
    window = step.window();
    own = matcher.own();
    readings = matcher.rivals().none() ? null : new RivalVisits(matcher.search(), slices);
    this.slices = slices;

    neighbours =
        step.isLabel() && step.credit() != StepSpec.Credit.ALL
            ? new Neighbours(slices.count, probes, this::first, matcher.splitter())
            : null;
  }

  /** With {@link #last}, these are the slices at the edges of a leader row's window. */
  int first(Keyed probes, int row) {
    return first(slices, window, probes.times.micros[row], probes.times.nanos(row));
  }

  int last(Keyed probes, int row) {
    return last(slices, window, probes.times.micros[row], probes.times.nanos(row));
  }

  static int first(TimeSlices slices, TimeWindow window, long time, int nanos) {
    return slices.firstFrom(window.start(time), nanos + (window.withStart() ? 0 : 1));
  }

  static int last(TimeSlices slices, TimeWindow window, long time, int nanos) {
    return slices.lastBefore(window.end(time), nanos + (window.withEnd() ? 1 : 0));
  }

  /** Returns the slice in which one of a history's windows starts. */
  int first(Keyed probes, int row, Span span) {
    return slices.firstFrom(
        span.before(window.end(probes.times.micros[row]), window.zone()), probes.times.nanos(row));
  }

  @Override
  public void add(Keyed probes, int row, long position, BitSet visited) {
    long time = probes.times.micros[row];
    anyKept |= plan.fate(time) == BuildPlan.Fate.KEPT;
    if (step.kind() == Step.Kind.LOOKUP) {
      visited.set(step.duplicates() == Rule.Duplicates.LAST ? slices.count - 1 : 0);
      return;
    }
    int last = last(probes, row);
    if (last >= 0 && neighbours == null) {
      visited.set(last);
    }
    if (step.kind() == Step.Kind.HISTORY) {
      window.before().forEach(span -> visited.set(first(probes, row, span)));
    } else if (step.isLabel()) {
      addLabel(probes, row, last, visited);
    }
    if (neighbours != null) {
      neighbours.addTo(visited, position);
    }
    if (readings != null) {
      readings.add(probes, row, position, visited);
    }
  }

  private void addLabel(Keyed probes, int row, int last, BitSet visited) {
    int first = first(probes, row);
    long identity = own.ofLeader().applyAsLong(probes.origins[row]);
    // If the window's first row is the leader row itself, the next may lie in the next slice.
    visited.set(first, first + (identity == OwnRows.NONE ? 1 : 2));
    if (neighbours != null) {
      return;
    }
    int self =
        identity == OwnRows.NONE
            ? -1
            : slices.holding(
                probes.times.micros[row],
                probes.times.nanos(row),
                origin -> own.ofInput().applyAsLong(origin) <= identity);
    if (self >= 0) {
      visited.set(self);
    }
    BitSet met = covered.computeIfAbsent(plan.fate(probes.times.micros[row]), any -> new BitSet());
    for (int slice = first; (slice = met.nextClearBit(slice + 1)) < last; ) {
      visited.set(slice);
      met.set(slice, slice != self);
    }
  }
}
