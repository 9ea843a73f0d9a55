package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.time.TimeWindow;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Credits each row to every leader row of its key that has it in its window, but not to itself. */
final class AllCredit extends LabelFinder {
  /**
   * By the fate of leader rows and then by place: how many more of their windows hold that row than
   * the row before it. {@link #taker} sums them up.
   */
  private final Map<BuildPlan.Fate, int[]> windows = new EnumMap<>(BuildPlan.Fate.class);

  private boolean summed;

  AllCredit(BuildPlan plan, Step step, Index index, OwnRows own) {
    super(plan, step, index, own);
  }

  @Override
  int[] credit(Keyed probes, int[] keys, long[] counts, int @Nullable [] lost) {
    TimeWindow window = step.window();
    Moments times = probes.times;
    int[] keyEnds = index.starts(keys, 1);
    int[] places = index.firstFrom(index.starts(keys, 0), keyEnds, times, !window.withStart());
    int[] ends =
        index.firstFrom(places, keyEnds, times.with(window.ends(times.micros)), window.withEnd());
    for (int row = 0; row < places.length; row++) {
      int first = places[row];
      int end = ends[row];
      int self = first == end ? -1 : own.placeOf(probes, row, index, keys[row]);
      boolean holdsSelf = self >= first && self < end;
      int rows = end - first - (holdsSelf ? 1 : 0);
      counts[row] = rows;
      places[row] = rows == 0 ? -1 : self == first ? first + 1 : first;
      if (rows > 0) {
        int[] more =
            windows.computeIfAbsent(plan.fate(times.micros[row]), any -> new int[index.size + 1]);
        more[first]++;
        more[end]--;
        if (holdsSelf) {
          more[self]--;
          more[self + 1]++;
        }
      }
    }
    return places;
  }

  @Override
  BuildPlan.@Nullable Fate taker(int place) {
    if (!summed) {
      windows.values().forEach(more -> Arrays.parallelPrefix(more, Integer::sum));
      summed = true;
    }
    for (BuildPlan.Fate fate :
        List.of(BuildPlan.Fate.KEPT, BuildPlan.Fate.CENSORED, BuildPlan.Fate.OUTSIDE)) {
      int[] holding = windows.get(fate);
      if (holding != null && holding[place] > 0) {
        return fate;
      }
    }
    return null;
  }
}
