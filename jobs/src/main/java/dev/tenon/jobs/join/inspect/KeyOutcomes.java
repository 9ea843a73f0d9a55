package dev.tenon.jobs.join.inspect;

import dev.tenon.jobs.join.inspect.KeySearch.Row;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.join.write.FollowerMarks;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.MetaFile;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.rows.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What became of one key's rows, in words. The matcher says who pairs, and the metas say where a
 * row was written.
 */
final class KeyOutcomes {
  private static final int LISTED_PLACES = 10;

  private final Run run;
  private final JoinPlan plan;
  private final Rule rule;

  private final List<Row> leaders;
  private final List<Row> followers;
  private final Map<Row, List<String>> places = new HashMap<>();

  /** How many partners each leader row has, and the first partner of each follower row. */
  private final Map<Row, Integer> partners = new HashMap<>();

  private final Map<Row, Row> firstLeaders = new HashMap<>();
  private final Set<Row> censored = new HashSet<>();
  private final Set<Row> duplicates = new HashSet<>();

  KeyOutcomes(Run run, List<Row> leaders, List<Row> followers) throws IOException {
    this.run = run;
    this.plan = run.manifest().plan();
    this.rule = plan.rule();

    this.leaders = leaders;
    this.followers = followers;
    for (int partition : leaders.stream().map(Row::partition).distinct().toList()) {
      findPlaces(partition);
      replay(usedIn(partition, leaders), usedIn(partition, followers));
    }
  }

  private void replay(List<Row> leading, List<Row> following) throws IOException {
    FollowerMarks marks =
        new Replay(
                plan,
                leading,
                following,
                (leader, follower) -> pair(leading.get(leader), following.get(follower)))
            .marks;
    marks.censored().forEach(index -> censored.add(following.get((int) index)));
    marks.eligible().forEach(index -> duplicates.add(following.get((int) index)));
  }

  /** A leader row's records are in the order of its partners. */
  private void pair(Row leader, Row follower) {
    int record = partners.merge(leader, 1, Integer::sum) - 1;
    firstLeaders.putIfAbsent(follower, leader);
    List<String> written = places.getOrDefault(leader, List.of());
    if (record < written.size()) {
      places.computeIfAbsent(follower, row -> new ArrayList<>()).add(written.get(record));
    }
  }

  private void findPlaces(int partition) throws IOException {
    Map<Long, Row> byIndex =
        leaders.stream()
            .filter(row -> row.partition() == partition && row.index() >= 0)
            .collect(Collectors.toMap(Row::index, row -> row));
    for (Path file : run.storage().list(run.blockFolders(partition).get(0))) {
      if (!BlockName.isMeta(file.getFileName().toString())) {
        continue;
      }
      DataBlockMeta meta = MetaFile.read(run.storage(), file);
      for (int at = 0; at < meta.getIndicesCount(); at++) {
        Row row = byIndex.get(meta.getIndices(at));
        if (row != null) {
          places
              .computeIfAbsent(row, key -> new ArrayList<>())
              .add(
                  (meta.getJoinedCount() > 0 && meta.getJoined(at) == 0 ? "as a negative in " : "")
                      + "block "
                      + meta.getBlockId()
                      + " row "
                      + (at + 1));
        }
      }
    }
  }

  List<Explanation.Found> of(Side side) {
    return side.pick(leaders, followers).stream()
        .map(
            row ->
                new Explanation.Found(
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
    if (!plan.observes(row.micros())) {
      return "censored: its window reaches outside --observed";
    }
    List<String> written = places.getOrDefault(row, List.of());
    if (!written.isEmpty() && written.get(0).startsWith("block")) {
      return "matched: " + listed(written);
    }
    if (partners.containsKey(row)) {
      return plan.rule().keys() == 1
          ? "matched, and not yet in a block"
          : "unmatched: its follower rows went by another key";
    }
    String why =
        usedIn(row.partition(), followers).stream().anyMatch(other -> outside(row, other) == 0)
            ? "a later leader row took its follower rows"
            : whyNot(row, Side.FOLLOWER);
    return "unmatched: " + why + (written.isEmpty() ? "" : "; written " + written.get(0));
  }

  private String ofFollower(Row row) {
    Row leader = firstLeaders.get(row);
    if (leader == null && censored.contains(row)) {
      return "censored with its leader row";
    }
    if (rule.keys() > 1) {
      return leader == null
          ? "no partner by this key: " + whyNot(row, Side.LEADER)
          : "by this key its partner is " + leader.file() + ", row " + leader.row();
    }
    if (leader != null) {
      return places.containsKey(row)
          ? "matched: " + listed(places.get(row))
          : "matched, and not yet in a block";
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
                    : "in rows that are late or invalid"));
  }

  private static List<Row> usedIn(int partition, List<Row> rows) {
    return rows.stream()
        .filter(row -> row.unused() == null && row.partition() == partition)
        .toList();
  }

  private long outside(Row leader, Row follower) {
    return rule.outside(leader.micros(), follower.micros());
  }

  private static String listed(List<String> all) {
    return String.join(", ", all.subList(0, Math.min(all.size(), LISTED_PLACES)))
        + (all.size() > LISTED_PLACES ? " and " + (all.size() - LISTED_PLACES) + " more" : "");
  }
}
