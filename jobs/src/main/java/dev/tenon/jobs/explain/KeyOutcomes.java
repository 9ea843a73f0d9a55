package dev.tenon.jobs.explain;

import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.engine.write.FollowerMarks;
import dev.tenon.formats.rows.Times;
import dev.tenon.jobs.explain.JoinRows.Row;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What became of one key's rows, in words. The matcher says who pairs, and the metas say where a
 * row was written.
 */
final class KeyOutcomes {
  private static final int LISTED_PLACES = 10;

  private final boolean finished;
  private final JoinPlan plan;
  private final Rule rule;

  private final List<Row> leaders;
  private final List<Row> followers;
  private final BlockPlaces places;

  /** How many partners each leader row has, and each follower row's pairs. */
  private final Map<Row, Integer> partners = new HashMap<>();

  private final Map<Row, List<Pair>> pairs = new HashMap<>();
  private final Set<Row> censored = new HashSet<>();
  private final Set<Row> duplicates = new HashSet<>();
  private final Set<Row> filtered = new HashSet<>();

  /** By partition, with the end of the follower's log. */
  private final Map<Integer, JoinPlan> plans = new HashMap<>();

  /** A leader row, and which of its records it is. */
  private record Pair(Row leader, int record) {}

  KeyOutcomes(Run run, Slice key, List<Row> leaders, List<Row> followers) throws IOException {
    finished = run.storage().exists(run.report());
    places = new BlockPlaces(run);
    this.plan = run.manifest().plan();
    this.rule = plan.rule();

    this.leaders = leaders;
    this.followers = followers;
    for (int partition :
        leaders.stream()
            .filter(row -> row.unused() == null)
            .map(Row::partition)
            .distinct()
            .toList()) {
      plans.put(partition, run.plan(partition));
      replay(run.plan(partition), usedIn(partition, leaders), usedIn(partition, followers));
      places.find(key, partition, usedIn(partition, leaders), row -> partners.getOrDefault(row, 0));
    }
  }

  private void replay(JoinPlan ending, List<Row> leading, List<Row> following) throws IOException {
    FollowerMarks marks =
        new Replay(
                ending,
                leading,
                following,
                (leader, follower) -> pair(leading.get(leader), following.get(follower)))
            .marks;
    marks.censored().forEach(index -> censored.add(following.get((int) index)));
    marks.filtered().forEach(index -> filtered.add(following.get((int) index)));
    marks.eligible().forEach(index -> duplicates.add(following.get((int) index)));
  }

  /** A leader row's records are in the order of its partners. */
  private void pair(Row leader, Row follower) {
    pairs
        .computeIfAbsent(follower, row -> new ArrayList<>())
        .add(new Pair(leader, partners.merge(leader, 1, Integer::sum) - 1));
  }

  private String matched(List<String> written) {
    return !written.isEmpty()
        ? "matched: " + listed(written)
        : finished ? "matched" : "matched, and not yet in a block";
  }

  List<JoinExplanation.Found> of(Side side) {
    return side.pick(leaders, followers).stream()
        .map(
            row ->
                new JoinExplanation.Found(
                    row.file(),
                    row.row(),
                    row.partition(),
                    row.index(),
                    row.micros() == Times.NONE ? null : Times.text(row.micros()),
                    row.unused() != null
                        ? row.unused()
                        : side == Side.LEADER ? ofLeader(row) : ofFollower(row)))
        .toList();
  }

  private String ofLeader(Row row) {
    if (!plan.keeps(row.micros())) {
      return "filtered: it lies outside --from and --to";
    }
    if (!plans.getOrDefault(row.partition(), plan).observes(row.micros())) {
      return "censored: its window reaches past the end of the follower's log, or outside"
          + " --observed";
    }
    List<String> written = places.of(row);
    if (!written.isEmpty() && written.get(0).startsWith("block")) {
      return "matched: " + listed(written);
    }
    if (partners.containsKey(row)) {
      return plan.rule().keys() == 1
          ? matched(written)
          : places.known()
              ? "unmatched: its follower rows went by another key"
              : "it has partners by this key, unless they went by an earlier one";
    }
    String why =
        usedIn(row.partition(), followers).stream().anyMatch(other -> outside(row, other) == 0)
            ? "a later leader row took its follower rows"
            : whyNot(row, Side.FOLLOWER);
    return "unmatched: " + why + (written.isEmpty() ? "" : "; written " + written.get(0));
  }

  private String ofFollower(Row row) {
    List<Pair> own = pairs.getOrDefault(row, List.of());
    Row leader = own.isEmpty() ? null : own.get(0).leader();
    if (leader == null && censored.contains(row)) {
      return "censored with its leader row";
    }
    if (leader == null && filtered.contains(row)) {
      return "filtered with its leader row, which lies outside --from and --to";
    }
    if (rule.keys() > 1) {
      return leader == null
          ? "no partner by this key: " + whyNot(row, Side.LEADER)
          : "by this key its partner is " + leader.file() + ", row " + leader.row();
    }
    if (leader != null) {
      return matched(
          own.stream()
              .flatMap(pair -> places.of(pair.leader()).stream().skip(pair.record()).limit(1))
              .toList());
    }
    return duplicates.contains(row)
        ? "duplicate: --duplicates "
            + rule.duplicates().name().toLowerCase(Locale.ROOT)
            + " chose another row"
        : "unmatched: " + whyNot(row, Side.LEADER);
  }

  private String whyNot(Row row, Side other) {
    List<Row> all = other.pick(leaders, followers);
    if (all.isEmpty()) {
      return "the key is absent from the " + other.word();
    }
    return usedIn(row.partition(), all).stream()
        .map(found -> other == Side.LEADER ? outside(found, row) : outside(row, found))
        .min(Long::compare)
        .map(
            gap ->
                "outside the window by "
                    + Duration.of(gap, ChronoUnit.MICROS)
                        .toString()
                        .substring(2)
                        .toLowerCase(Locale.ROOT))
        .orElse(
            "the "
                + other.word()
                + " has the key only "
                + (all.get(0).unused() == null
                    ? "in partition " + all.get(0).partition()
                    : "in rows that are late, invalid or filtered"));
  }

  private static List<Row> usedIn(int partition, List<Row> rows) {
    return rows.stream()
        .filter(row -> row.unused() == null && row.partition() == partition)
        .toList();
  }

  private long outside(Row leader, Row follower) {
    long micros = rule.outside(leader.micros(), follower.micros());
    // A miss by nanoseconds is rounded up.
    return micros == 0
            && rule.timed()
            && !TimeWindow.of(rule)
                .holds(leader.micros(), leader.nanos(), follower.micros(), follower.nanos())
        ? 1
        : micros;
  }

  private static String listed(List<String> all) {
    return String.join(", ", all.subList(0, Math.min(all.size(), LISTED_PLACES)))
        + (all.size() > LISTED_PLACES ? " and " + (all.size() - LISTED_PLACES) + " more" : "");
  }
}
