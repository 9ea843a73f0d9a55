package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A leader row that gets other values under two readings of the input, with the row that makes the
 * difference.
 *
 * @param leader the origin of the leader row, as {@code row} is of the other one
 * @param standIn as it is matched, for that kind; else empty
 */
public record Doubt(
    Kind kind, long leader, long leaderTime, long row, long rowTime, String standIn) {
  public enum Kind {
    CREDIT,
    DATES,
    ZONE,
    CLOCK_CHANGE,
    STAND_IN
  }

  static Doubt of(Kind kind, Keyed probes, int row, Index table, int place, String standIn) {
    return new Doubt(
        kind,
        probes.origins[row],
        probes.times.micros[row],
        table.origin(place),
        table.times.micros[place],
        standIn);
  }

  /** Of each matter, the one with the first leader row, however the rows were partitioned. */
  public static List<Doubt> firsts(List<Doubt> all) {
    Set<List<Object>> seen = new HashSet<>();
    return all.stream()
        .sorted(
            Comparator.comparing(Doubt::kind)
                .thenComparing(Doubt::leader)
                .thenComparing(Doubt::row))
        .filter(doubt -> seen.add(List.of(doubt.kind, doubt.standIn)))
        .toList();
  }
}
