package dev.tenon.join.build;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.records.bytes.BytesTable;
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

  AllCredit(Step step, Timeline table, OwnRows own) {
    super(step, table, own);
  }

  @Override
  public void find(KeyRow leader, int key, Answer answer) {
    if (key == BytesTable.ABSENT) {
      return;
    }
    int first = table.first(key, step.window(), leader.micros, leader.nanos);
    int end = table.end(key, step.window(), leader.micros, leader.nanos);
    int self = own.placeOf(leader, table, key);
    boolean holdsSelf = self >= first && self < end;
    int rows = end - first - (holdsSelf ? 1 : 0);
    if (rows > 0) {
      credit(answer, self == first ? first + 1 : first, rows);
      int[] more = windows.computeIfAbsent(Probes.fate(leader), any -> new int[table.rows + 1]);
      more[first]++;
      more[end]--;
      if (holdsSelf) {
        more[self]--;
        more[self + 1]++;
      }
    }
  }

  @Override
  public BuildPlan.@Nullable Fate taker(int place, boolean wanted) {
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
