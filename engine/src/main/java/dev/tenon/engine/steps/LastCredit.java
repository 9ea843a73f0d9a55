package dev.tenon.engine.steps;

import dev.tenon.engine.index.Attribution;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.RadixSort;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Credits each row to the leader row that {@link Attribution} gives it, within the window. */
final class LastCredit extends LabelFinder {

  /** It knows a leader row by its number among all probes. */
  private final Attribution owners;

  /** A leader row's number and then the place of a row that is credited to it, sorted. */
  private final long[] credits;

  private int count;
  private int next;
  private int probed;

  LastCredit(BuildPlan plan, Step step, Index index, OwnRows own, Probes leaders)
      throws IOException {
    super(plan, step, index, own);
    owners = new Attribution(index, !own.equals(OwnRows.APART));
    leaders.each(this::offer);
    probed = 0;
    long[] found = settle();
    credits = RadixSort.byBitsFrom(Integer.SIZE, found, count);
  }

  private void offer(Keyed probes, int[] keys) {
    int[] ends = index.starts(keys, 1);
    int[] places =
        index.firstFrom(index.starts(keys, 0), ends, probes.times, !step.window().withStart());
    for (int row = 0; row < places.length; row++) {
      if (places[row] < ends[row]) {
        owners.offer(
            places[row],
            probes.times.micros[row],
            probes.times.nanos(row),
            probed + row,
            own.placeOf(probes, row, index, keys[row]));
      }
    }
    probed = Math.addExact(probed, probes.size);
  }

  private long[] settle() {
    long[] found = new long[index.size];
    owners.settle();
    for (int place = 0; place < index.size; place++) {
      if (owners.owner(place) == Attribution.NOBODY
          || step.window()
              .endsBefore(
                  owners.micros(place),
                  owners.nanos(place),
                  index.times.micros[place],
                  index.times.nanos(place))) {
        owners.drop(place);
      } else {
        found[count++] = ((long) owners.owner(place) << 32) | place;
      }
    }
    return found;
  }

  @Override
  int[] credit(Keyed probes, int[] keys, long[] counts, int @Nullable [] lost) {
    int[] places = new int[probes.size];
    for (int row = 0; row < places.length; row++, probed++) {
      int from = next;
      while (next < count && credits[next] >> 32 == probed) {
        next++;
      }
      places[row] = next > from ? (int) credits[from] : -1;
      counts[row] = (long) next - from;
      // A row that has any credit keeps its earliest, and so its mark and columns, under both
      // readings.
      if (lost != null) {
        lost[row] =
            counts[row] == 0 || step.count() != null ? firstLost(probes, row, keys[row]) : -1;
      }
    }
    return places;
  }

  /** Returns the first row in [t, t + window) that went to another leader row, or -1. */
  private int firstLost(Keyed probes, int row, int key) {
    long micros = probes.times.micros[row];
    int nanos = probes.times.nanos(row);
    int self = own.placeOf(probes, row, index, key);
    int end = index.firstFrom(key, step.window().end(micros), nanos);
    for (int place = step.window().firstIn(index, key, micros, nanos); place < end; place++) {
      int owner = owners.owner(place);
      if (place != self && owner != Attribution.NOBODY && owner != probed) {
        return place;
      }
    }
    return -1;
  }

  @Override
  BuildPlan.@Nullable Fate taker(int place) {
    return owners.owner(place) == Attribution.NOBODY ? null : plan.fate(owners.micros(place));
  }
}
