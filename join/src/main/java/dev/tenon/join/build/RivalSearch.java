package dev.tenon.join.build;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyParts;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.time.LocalDays;
import dev.tenon.join.time.TimeWindow;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Looks in one partition for leader rows that would get other rows under one of the {@link Rivals}.
 *
 * @param window null where times play no part
 * @param parts how many values a key has
 * @param origins gives a leader row's origin, or -1 for one that the output cannot have
 */
public record RivalSearch(
    Rivals rivals,
    @Nullable TimeWindow window,
    Takes takes,
    int parts,
    ToLongFunction<KeyRow> origins) {

  /**
   * What a leader row takes from its window.
   *
   * @param all whether each row counts
   * @param newest whether it matters which row is the newest, and likewise for {@code oldest}
   * @param credited whether a row counts only for the latest leader row of its key
   */
  public record Takes(boolean all, boolean newest, boolean oldest, boolean credited) {
    static Takes of(Step step) {
      return new Takes(
          step.kind() != Step.Kind.LATEST,
          step.kind() == Step.Kind.LATEST
              || step.measures().stream().anyMatch(one -> one.statistic() == Step.Statistic.LAST),
          step.isLabel() && !step.addsNone(),
          step.isLabel() && step.credit() != Step.Credit.ALL);
    }

    public static Takes of(Rule rule) {
      return new Takes(
          true,
          rule.picksLast(),
          rule.picksOne() && !rule.picksLast(),
          rule.joiner() == Rule.Joiner.ATTRIBUTION);
    }
  }

  public List<Doubt> run(Keys leaders, Keys input, long memory, Runnable keepAlive)
      throws IOException {
    Map<String, Doubt> found = new HashMap<>();
    KeyCursor cursor = input.open();
    for (boolean last = rivals.none(); !last; ) {
      Timeline table = new Timeline(cursor, (row, out) -> {}, 0, memory / 2);
      last = table.last;
      Pass pass = new Pass(this, table, found);
      for (Timeline.Lookups rows = table.lookUp(leaders); rows.next(); ) {
        if (rows.key() != BytesTable.ABSENT && origins.applyAsLong(rows.row()) >= 0) {
          pass.look(rows.row(), rows.key());
        }
        if (rows.row().index % Progress.EVERY == 0) {
          keepAlive.run();
        }
      }
    }
    return Doubt.firsts(List.copyOf(found.values()));
  }

  private static final class Pass {
    private final RivalSearch search;
    private final Timeline table;
    private final Map<String, Doubt> found;
    private final LocalDays dates;
    private final List<LocalDays> zones;
    private final @Nullable ShiftSearch shifts;

    Pass(RivalSearch search, Timeline table, Map<String, Doubt> found) {
      this.search = search;
      this.table = table;
      this.found = found;
      dates = new LocalDays(ZoneId.of(requireNonNullElse(search.rivals.datesIn(), "UTC")));
      zones = search.rivals.zones().stream().map(ZoneId::of).map(LocalDays::new).toList();
      shifts =
          search.window == null
              ? null
              : new ShiftSearch(search.rivals, search.window, search.takes, table);
    }

    void look(KeyRow leader, int key) {
      TimeWindow window = search.window;
      int first =
          window == null ? table.start(key) : table.first(key, window, leader.micros, leader.nanos);
      int end = window == null ? first + 1 : table.end(key, window, leader.micros, leader.nanos);
      if (first < end && !search.rivals.standIns().isEmpty()) {
        for (Slice part : KeyParts.split(leader.key, search.parts)) {
          if (search.rivals.standIns().contains(part.toString())) {
            note(Doubt.Kind.STAND_IN, leader, first, part.toString());
          }
        }
      }
      if (window != null && search.rivals.datesIn() != null) {
        lookAtOwnDay(leader, key, window);
      }
      int shifted = shifts == null ? -1 : shifts.rowInDoubt(leader, key);
      if (shifted >= 0) {
        note(Doubt.Kind.CLOCK_CHANGE, leader, shifted, "");
      }
      for (int at = 0; window != null && at < zones.size(); at++) {
        lookInZone(zones.get(at), leader, key, window, first, end);
      }
    }

    private void lookAtOwnDay(KeyRow leader, int key, TimeWindow window) {
      TimeSpan day = dates.bounds(dates.dayOf(leader.micros));
      int place = table.firstFrom(key, day.from(), 0);
      if (place < table.start(key + 1)
          && table.times.micros(place) == day.from()
          && (leader.micros != day.from() || search.rivals.leaderHasTimes())
          && window.holds(leader.micros, leader.nanos, day.from(), 0)
              != window.holds(leader.micros, leader.nanos, day.to(), KeyRow.MAX_NANOS)) {
        note(Doubt.Kind.DATES, leader, place, "");
      }
    }

    private void lookInZone(
        LocalDays zoned, KeyRow leader, int key, TimeWindow window, int first, int end) {
      long moved = search.rivals.moved(leader.micros, zoned);
      int otherFirst = table.first(key, window, moved, leader.nanos);
      int otherEnd = table.end(key, window, moved, leader.nanos);
      if (first >= end && otherFirst >= otherEnd) {
        return;
      }
      if (end != otherEnd) {
        note(Doubt.Kind.ZONE, leader, Math.max(end, otherEnd) - 1, "");
      } else if (!search.takes.all
          ? (first < end) != (otherFirst < otherEnd)
          : first != otherFirst) {
        note(Doubt.Kind.ZONE, leader, Math.min(first, otherFirst), "");
      }
    }

    private void note(Doubt.Kind kind, KeyRow leader, int place, String standIn) {
      found.merge(
          kind + standIn,
          Doubt.of(kind, leader, search.origins.applyAsLong(leader), table, place, standIn),
          (one, other) -> one.leader() <= other.leader() ? one : other);
    }
  }
}
