package dev.tenon.join.build;

import dev.tenon.join.keys.CityHash32;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Progress;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import java.util.List;

/**
 * Sends one range's keys to the partitions, in a key file with a part for each key of a wave and
 * each partition. A probe has the row's time, its range and number as its origin, its origin in the
 * input as its location, and its fate as its partner.
 */
public final class Probes {
  private static final List<BuildPlan.Fate> FATES = List.of(BuildPlan.Fate.values());

  private Probes() {}

  static BuildPlan.Fate fate(KeyRow probe) {
    return FATES.get((int) probe.partner);
  }

  public static int part(Wiring wiring, int step, int partition, int partitions) {
    return wiring.keysOf(wiring.wave(step)).indexOf(wiring.keys().get(step)) * partitions
        + partition;
  }

  /** Returns, for each key of the wave, how many kept rows have a null there. */
  public static long[] write(
      BuildLayout layout,
      int wave,
      int range,
      int partitions,
      LeaderRows rows,
      KeyWriter out,
      Runnable keepAlive)
      throws IOException {
    List<Step> steps = layout.plan.steps();
    List<List<Wiring.Part>> wired = layout.wiring.keysOf(wave);
    LeaderRows.Key[] keys = wired.stream().map(rows::key).toArray(LeaderRows.Key[]::new);
    // Only a credit can depend on a row that is not kept.
    boolean[] needsAll = new boolean[keys.length];
    for (int step : layout.wiring.stepsOf(wave)) {
      needsAll[wired.indexOf(layout.wiring.keys().get(step))] |=
          steps.get(step).isLabel() || layout.wiring.chainsLabel(steps);
    }
    long[] nulls = new long[keys.length];
    KeyRow probe = new KeyRow();
    while (rows.next()) {
      boolean kept = rows.fate() == BuildPlan.Fate.KEPT;
      probe.origin = KeyRow.place(range, rows.row.index);
      probe.location = rows.row.origin;
      probe.micros = rows.row.micros;
      probe.nanos = rows.row.nanos;
      probe.partner = FATES.indexOf(rows.fate());
      for (int number = 0; number < keys.length; number++) {
        Slice key = keys[number].get();
        if (key.length == 0) {
          nulls[number] += kept ? 1 : 0;
        } else if (kept || needsAll[number]) {
          int part = number * partitions + CityHash32.partition(key, partitions);
          probe.key.set(key.array, key.offset, key.length);
          probe.index = out.span(part);
          out.add(part, probe);
        }
      }
      if (rows.row.index % Progress.EVERY == 0) {
        keepAlive.run();
      }
    }
    return nulls;
  }
}
