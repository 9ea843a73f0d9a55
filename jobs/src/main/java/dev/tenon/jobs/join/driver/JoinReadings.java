package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowSet;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.match.Matching;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.scan.Sightings;
import dev.tenon.engine.steps.Doubt;
import dev.tenon.engine.steps.RivalSearch;
import dev.tenon.engine.steps.Rivals;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.engine.write.Layout;
import dev.tenon.jobs.checks.KeySpellings;
import dev.tenon.jobs.checks.OptionText;
import dev.tenon.jobs.checks.TwoReadings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;

/** Looks for the pairs of a join that depend on which of two readings is meant. */
record JoinReadings(JoinPlan plan, Rivals.Seen leader, Rivals.Seen follower) {
  /** Each of these flags holds for both sides. */
  static final OptionText FLAGS = OptionText.flags(name -> "--" + name);

  static JoinReadings of(JoinPlan plan, Layout layout, ScanSummary leader, ScanSummary follower) {
    Function<Side, Rivals.Seen> seen =
        side ->
            new Rivals.Seen(
                plan.options(side),
                layout.shape(side),
                side.pick(leader, follower).sightings(),
                plan.options(side).spec().zone() != null);
    return new JoinReadings(plan, seen.apply(Side.LEADER), seen.apply(Side.FOLLOWER));
  }

  /** A party knows nothing of how its peer's times are written. */
  Rivals rivals() {
    return plan.party() == Side.LEADER
        ? Rivals.NONE
        : Rivals.of(
            leader,
            follower,
            plan.party() == null && plan.rule().timed()
                ? (follower.zones().isEmpty() ? leader : follower).zones()
                : List.of());
  }

  /** Among the leader rows whose index lies in [from, until). */
  List<Doubt> search(JoinAttempt attempt, Keys leaders, Keys followers, long from, long until)
      throws IOException {
    Rivals rivals = rivals();
    Rule rule = plan.rule();
    List<Doubt> found = new ArrayList<>();
    for (int key = 0; key < rule.keys() && from < until && !rivals.none(); key++) {
      Matching matching = attempt.matching();
      Keys ours = rule.keys() == 1 ? leaders : matching.byKey(leaders, key, new RowSet(leaders));
      Keys theirs =
          rule.keys() == 1 ? followers : matching.byKey(followers, key, new RowSet(followers));
      found.addAll(
          new RivalSearch(
                  rivals,
                  rule.timed() ? TimeWindow.of(rule) : null,
                  RivalSearch.Takes.of(rule),
                  plan.options(Side.FOLLOWER).keys().get(key).size())
              .run(
                  ours.open()
                      .keyed(
                          (rows, row) ->
                              rows.indices[row] >= from
                                  && rows.indices[row] < until
                                  && plan.keeps(rows.times.micros[row])
                                  && plan.observes(rows.times.micros[row])),
                  theirs.open().keyed((rows, row) -> true),
                  attempt.memory(),
                  new Splitter(attempt.staging(), attempt.memory() / 16, attempt::keepAlive)));
    }
    return Doubt.firsts(found);
  }

  /** Each function names a row by its origin. */
  TwoReadings.Sides sides(LongFunction<String> leaderRow, LongFunction<String> followerRow) {
    return new TwoReadings.Sides(leader, follower, rivals(), leaderRow, followerRow, FLAGS);
  }

  /**
   * For where the zone decides which rows are read at all, so that no search can show it to be
   * idle.
   */
  Optional<String> zones() {
    Rivals rivals = rivals();
    return Optional.of(rivals.zones())
        .filter(zones -> !zones.isEmpty())
        .map(zones -> TwoReadings.ofZones(rivals.naiveLeader() ? leader : follower, zones, FLAGS));
  }

  Optional<String> midnights() {
    return TwoReadings.ofMidnights(follower, FLAGS);
  }

  /**
   * Over a source, whose later rows may pair, it is enough that the sides spell integers
   * differently.
   */
  List<String> points() {
    List<String> texts = new ArrayList<>();
    for (Side side : Side.values()) {
      Rivals.Seen own = side.pick(leader, follower);
      Rivals.Seen other = side.pick(follower, leader);
      List<String> columns = own.options().keys().stream().flatMap(List::stream).toList();
      List<String> others = other.options().keys().stream().flatMap(List::stream).toList();
      for (int at = 0; at < columns.size(); at++) {
        Sightings.Sighting point = own.sightings().points().get(columns.get(at));
        Sightings.Sighting integer = other.sightings().integers().get(others.get(at));
        if (point != null && integer != null) {
          texts.add(
              KeySpellings.ofPoint(point, integer.where() + " has", JoinChecks.typeText(side)));
        }
      }
    }
    return texts;
  }
}
