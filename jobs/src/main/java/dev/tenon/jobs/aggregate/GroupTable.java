package dev.tenon.jobs.aggregate;

import dev.tenon.storage.bytes.BytesTable;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Groups by key within a budget of memory, beyond which they go to a run. */
final class GroupTable {
  /** Keeps the table's arrays far below the longest that Java has. */
  private static final long MAX_BUDGET = 1L << 30;

  private final Runs runs;
  private final long budget;
  private final List<Runs.Run> spilled = new ArrayList<>();
  private final List<Group> groups = new ArrayList<>();
  private BytesTable ids = new BytesTable(64, 1024);
  private long weight;

  GroupTable(Runs runs, long budget) {
    this.runs = runs;
    this.budget = Math.min(budget, MAX_BUDGET);
  }

  /** The group holds until the next call. */
  Group of(Slice key) throws IOException {
    if (weight > budget) {
      spill();
    }
    int id = ids.add(key);
    if (id == groups.size()) {
      groups.add(runs.newGroup(key.copy()));
      weight += groups.get(id).weight();
    }
    return groups.get(id);
  }

  List<Runs.Run> finish() throws IOException {
    if (!groups.isEmpty()) {
      spill();
    }
    return spilled;
  }

  private void spill() throws IOException {
    groups.sort(Group.BY_KEY);
    spilled.add(
        runs.write(
            sink -> {
              for (Group group : groups) {
                sink.accept(group);
              }
            }));
    groups.clear();
    ids = new BytesTable(64, 1024);
    weight = 0;
  }
}
