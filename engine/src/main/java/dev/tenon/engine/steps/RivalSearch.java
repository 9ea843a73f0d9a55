package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.trainset.StepSpec;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks in one partition for leader rows that would get other rows under one of the {@link Rivals}.
 *
 * @param window null where times play no part
 * @param parts how many values a key has
 */
public record RivalSearch(Rivals rivals, @Nullable TimeWindow window, Takes takes, int parts) {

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
          step.isLabel() && step.credit() != StepSpec.Credit.ALL);
    }

    public static Takes of(Rule rule) {
      return new Takes(
          true,
          rule.picksLast(),
          rule.picksOne() && !rule.picksLast(),
          rule.joiner() == Rule.Joiner.ATTRIBUTION);
    }
  }

  /** The leader's rows are those that the output can have. No key is null. */
  public List<Doubt> run(Keyed.Cursor leaders, Keyed.Cursor input, long memory, Splitter splitter)
      throws IOException {
    List<Doubt> found = new ArrayList<>();
    try (Splitter.Parts ours = stored(leaders, splitter);
        Splitter.Parts theirs = stored(input, splitter)) {
      new Descending(this, memory, splitter, found)
          .search(ours.all(), theirs.all(), Division.Descent.NONE, false);
    }
    return Doubt.firsts(found);
  }

  private static Splitter.Parts stored(Keyed.Cursor rows, Splitter splitter) throws IOException {
    return splitter.write(
        1,
        out -> {
          for (Keyed batch; (batch = rows.next()) != null; splitter.keepAlive().run()) {
            out.add(0, batch);
          }
        });
  }

  /** Divides the rows until they fit in memory, or are one key, which is then cut by time. */
  private record Descending(RivalSearch search, long memory, Splitter splitter, List<Doubt> found) {
    void search(Keys leaders, Keys input, Division.Descent descent, boolean oneKey)
        throws IOException {
      if (Tables.fit(input, Tables.BARE, memory / 2)) {
        searchTable(leaders, input, TimeSlices.Beside.NOTHING);
      } else if (oneKey) {
        sweep(leaders, input);
      } else {
        Division division =
            new Division(input, Tables.cost(input, Tables.BARE), memory, descent, splitter);
        try (Splitter.Parts ours = splitter.split(leaders, division.parts, division::partsOf);
            Splitter.Parts theirs = splitter.split(input, division.parts, division::partsOf)) {
          for (int part = 0; part < division.parts; part++) {
            search(
                ours.part(part),
                theirs.part(part),
                division.descent(),
                division.soleKey(part) != null);
          }
        }
      }
    }

    private void sweep(Keys leaders, Keys input) throws IOException {
      try (TimeSlices slices = Tables.slices(input, Tables.BARE, memory, splitter);
          Splitter.Parts visitors = slices.route(leaders, new RivalVisits(search, slices))) {
        for (int slice = 0; slice < slices.count; slice++) {
          searchTable(visitors.part(slice), slices.rows(slice), search.beside(slices, slice));
        }
      }
    }

    private void searchTable(Keys leaders, Keys input, TimeSlices.Beside beside)
        throws IOException {
      Index table = Tables.whole(input, Tables.BARE, true);
      Pass pass = search.in(table, beside);
      splitter.each(
          leaders,
          probes -> {
            int[] keys = table.find(probes.key);
            for (int row = 0; row < keys.length; row++) {
              pass.look(probes, row, keys[row]);
            }
          });
      found.addAll(pass.doubts());
    }
  }

  TimeSlices.Beside beside(TimeSlices slices, int slice) throws IOException {
    return slices.beside(
        slice,
        takes.all ? List.of() : rivals.shifts().stream().map(ShiftSearch::lastInDoubt).toList());
  }

  Pass in(Index table, TimeSlices.Beside beside) {
    return new Pass(this, table, beside);
  }

  /** One leader row. */
  private record Leader(Keyed probes, int row, long micros, int nanos) {}

  /** The search in one table. */
  static final class Pass {
    private final RivalSearch search;
    private final Index table;
    private final Map<String, Doubt> found = new HashMap<>();
    private final LocalDays dates;
    private final List<LocalDays> zones;
    private final @Nullable ShiftSearch shifts;

    private Pass(RivalSearch search, Index table, TimeSlices.Beside beside) {
      this.search = search;
      this.table = table;
      dates = new LocalDays(ZoneId.of(requireNonNullElse(search.rivals.datesIn(), "UTC")));
      zones = search.rivals.zones().stream().map(ZoneId::of).map(LocalDays::new).toList();
      shifts =
          search.window == null
              ? null
              : new ShiftSearch(search.rivals, search.window, search.takes, table, beside);
    }

    List<Doubt> doubts() {
      return List.copyOf(found.values());
    }

    void look(Keyed probes, int row, int key) {
      if (key == Index.ABSENT) {
        return;
      }
      Leader leader = new Leader(probes, row, probes.times.micros[row], probes.times.nanos(row));
      TimeWindow window = search.window;
      int first =
          window == null
              ? table.start(key)
              : window.firstIn(table, key, leader.micros, leader.nanos);
      int end = window == null ? first + 1 : window.endIn(table, key, leader.micros, leader.nanos);
      if (first < end && !search.rivals.standIns().isEmpty()) {
        for (Slice part : KeyParts.split(table.key(key), search.parts)) {
          if (search.rivals.standIns().contains(part.toString())) {
            note(Doubt.Kind.STAND_IN, leader, first, part.toString());
          }
        }
      }
      if (window != null && search.rivals.datesIn() != null) {
        lookAtOwnDay(leader, key, window);
      }
      int shifted = shifts == null ? -1 : shifts.rowInDoubt(leader.micros, leader.nanos, key);
      if (shifted >= 0) {
        note(Doubt.Kind.CLOCK_CHANGE, leader, shifted, "");
      }
      for (int at = 0; window != null && at < zones.size(); at++) {
        lookInZone(zones.get(at), leader, key, window, first, end);
      }
    }

    private void lookAtOwnDay(Leader leader, int key, TimeWindow window) {
      TimeSpan day = dates.bounds(dates.dayOf(leader.micros));
      int place = table.firstFrom(key, day.from(), 0);
      if (place < table.start(key + 1)
          && table.times.micros[place] == day.from()
          && (leader.micros != day.from() || search.rivals.leaderHasTimes())
          && window.holds(leader.micros, leader.nanos, day.from(), 0)
              != window.holds(leader.micros, leader.nanos, day.to(), Moments.MAX_NANOS)) {
        note(Doubt.Kind.DATES, leader, place, "");
      }
    }

    private void lookInZone(
        LocalDays zoned, Leader leader, int key, TimeWindow window, int first, int end) {
      long moved = search.rivals.moved(leader.micros, zoned);
      int otherFirst = window.firstIn(table, key, moved, leader.nanos);
      int otherEnd = window.endIn(table, key, moved, leader.nanos);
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

    private void note(Doubt.Kind kind, Leader leader, int place, String standIn) {
      found.merge(
          kind + standIn,
          Doubt.of(kind, leader.probes, leader.row, table, place, standIn),
          (one, other) -> one.leader() <= other.leader() ? one : other);
    }
  }
}
