package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Conversions;
import dev.tenon.engine.write.Mismatch;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.rows.LateRows;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What a user should know of a join that has succeeded. */
record Warnings(JoinPlan plan, Tally tally, ScanSummary leader, ScanSummary follower) {
  /** Less than half of either side has matched. */
  boolean few() {
    return Tally.fewMatched(tally.leader()) && Tally.fewMatched(tally.follower());
  }

  /** Without the columns that a side does not have. */
  Map<String, Map<String, JoinReport.Split>> stats() {
    Map<String, Map<String, JoinReport.Split>> stats = new TreeMap<>(tally.stats());
    stats.values().removeIf(values -> values.keySet().equals(Set.of("")));
    return stats;
  }

  List<String> all(Mismatch mismatch, Conversions conversions) {
    List<String> all = new ArrayList<>();
    for (Side side : Side.values()) {
      addUnused(side, side.pick(leader, follower), all);
      all.addAll(Notes.warnings(side.pick(leader, follower).notes()));
      all.addAll(conversions.judge(side, side.pick(leader, follower).notes()));
    }

    if (tally.pairs() == 0 && plan.link().isPrivate()) {
      all.add("No rows matched.");
    } else if (tally.pairs() == 0) {
      all.add(
          leader.rows() == 0 || (follower.rows() == 0 && !plan.input(Side.FOLLOWER).isPeer())
              ? "No rows matched: the "
                  + (leader.rows() == 0 ? "leader" : "follower")
                  + ((leader.rows() == 0 ? leader : follower).count(Note.Kind.FILTERED) > 0
                          || plan.options(leader.rows() == 0 ? Side.LEADER : Side.FOLLOWER)
                                  .spec()
                                  .where()
                              != null
                          || plan.bounds() != null
                      ? " has no row that passes its filter."
                      : " is empty.")
              : "No rows matched; check that --key names the same kind of value on both sides"
                  + (plan.rule().timed() ? ", and that their times have one --zone and unit" : "")
                  + ", or ask 'tenon explain' about one key.");
    }
    all.addAll(mismatch.causes());
    if (plan.rule().timed() && !leader.times().none() && !follower.times().none()) {
      addTimes(all);
    }
    plan.stats().stream()
        .filter(column -> stats().keySet().stream().noneMatch(name -> name.endsWith("." + column)))
        .forEach(
            column -> all.add("No row has a value for '" + column + "', which --stats names."));
    return all;
  }

  private void addUnused(Side side, ScanSummary read, List<String> all) {
    if (read.invalid() > 0) {
      all.add(
          String.format(
              Locale.ROOT,
              "Skipped %,d invalid %s row(s); the first: %s.",
              read.invalid(),
              side.word(),
              read.firstFlaw()));
    }
    if (read.late() > 0) {
      all.add(LateRows.warning(side.word(), read.late()));
    }
    if (side == Side.FOLLOWER && read.unreadableTimes() > 0) {
      all.add(
          String.format(
              Locale.ROOT,
              "'%s' is ambiguous or no time in %,d follower row(s), so block names leave those out;"
                  + " --time-format describes it.",
              plan.options(side).time().column(),
              read.unreadableTimes()));
    }
  }

  private void addTimes(List<String> all) {
    Rule rule = plan.rule();
    TimeSpan seen = follower.times();
    long reachable = tally.windows().getOrDefault("any", 0L);
    if (few()
        && (seen.from() > leader.times().to() + rule.after()
            || seen.to() < leader.times().from() - rule.before())) {
      double ratio = Math.abs(Math.log10((double) seen.to() / leader.times().to()));
      all.add(
          "The sides' times do not meet: the leader has "
              + leader.times().text()
              + " and the follower "
              + seen.text()
              + (Math.abs(ratio - 3) < 0.5
                  ? "; this looks like seconds against milliseconds."
                  : "."));
    } else if (few()
        && tally.leader().censored() == 0
        && reachable > 2 * (tally.follower().matched() + tally.follower().duplicate())) {
      all.add(
          String.format(
              Locale.ROOT, "%,d follower rows would match with a wider --window.", reachable));
    }
  }
}
