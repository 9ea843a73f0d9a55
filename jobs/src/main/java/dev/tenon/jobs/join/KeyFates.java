package dev.tenon.jobs.join;

import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.plan.Side;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.MetaFile;
import dev.tenon.records.proto.DataBlockMeta;
import dev.tenon.records.rows.Times;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The fates of one key's rows, in words. Where a leader row was written is read from the metas. */
final class KeyFates {
  private static final int LISTED_PLACES = 10;

  private final Run run;
  private final JoinPlan plan;
  private final Rule rule;

  private final List<Row> leaders;
  private final List<Row> followers;
  private final Map<Row, List<String>> places = new HashMap<>();
  private final Map<Row, List<Row>> partners = new HashMap<>();
  private final Map<Row, Optional<Row>> causes = new HashMap<>();

  /** The text says why a row took no part, if so. */
  record Row(
      String file, long row, int partition, long index, long micros, @Nullable String unused) {}

  KeyFates(Run run, List<Row> leaders, List<Row> followers) throws IOException {
    this.run = run;
    this.plan = run.manifest().plan();
    this.rule = plan.rule();

    this.leaders = leaders;
    this.followers = followers;
    for (int partition : leaders.stream().map(Row::partition).distinct().toList()) {
      findPlaces(partition);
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
    if (!partnersOf(row).isEmpty()) {
      return plan.rule().keys() == 1
          ? "matched, and not yet in a block"
          : "unmatched: its follower rows went by another key";
    }
    String why =
        near(row, followers).stream().anyMatch(other -> outside(row, other) == 0)
            ? "a later leader row took its follower rows"
            : whyNot(row, Side.FOLLOWER);
    return "unmatched: " + why + (written.isEmpty() ? "" : "; written " + written.get(0));
  }

  private String ofFollower(Row row) {
    List<Row> chosenBy =
        leaders.stream()
            .filter(leader -> leader.unused() == null && partnersOf(leader).contains(row))
            .toList();
    if (plan.rule().keys() > 1) {
      return chosenBy.isEmpty()
          ? "no partner by this key: " + whyNot(row, Side.LEADER)
          : "by this key its partner is "
              + chosenBy.get(0).file()
              + ", row "
              + chosenBy.get(0).row();
    }
    List<String> written =
        chosenBy.stream()
            .flatMap(
                leader ->
                    places.getOrDefault(leader, List.of()).stream()
                        .skip(partnersOf(leader).indexOf(row))
                        .limit(1))
            .toList();
    if (!written.isEmpty()) {
      return "matched: " + listed(written);
    }
    if (!chosenBy.isEmpty()) {
      return chosenBy.stream().anyMatch(leader -> plan.observes(leader.micros()))
          ? "matched, and not yet in a block"
          : "censored with its leader row";
    }
    return near(row, leaders).stream().anyMatch(leader -> outside(leader, row) == 0)
        ? "duplicate: --duplicates "
            + plan.rule().duplicates().name().toLowerCase(Locale.ROOT)
            + " chose another row"
        : "unmatched: " + whyNot(row, Side.LEADER);
  }

  private List<Row> partnersOf(Row leader) {
    return partners.computeIfAbsent(
        leader,
        key -> {
          List<Row> eligible =
              near(leader, followers).stream()
                  .filter(other -> outside(leader, other) == 0)
                  .filter(
                      other ->
                          plan.rule().joiner() != Rule.Joiner.ATTRIBUTION
                              || causeOf(other).equals(Optional.of(leader)))
                  .toList();
          return eligible.isEmpty() || !rule.picksOne()
              ? eligible
              : List.of(eligible.get(rule.picksLast() ? eligible.size() - 1 : 0));
        });
  }

  private Optional<Row> causeOf(Row follower) {
    return causes.computeIfAbsent(
        follower,
        key ->
            near(follower, leaders).stream()
                .filter(leader -> outside(leader, follower) == 0)
                .max(Comparator.comparingLong(Row::micros).thenComparingLong(Row::index)));
  }

  private String whyNot(Row row, Side other) {
    List<Row> all = other.pick(leaders, followers);
    if (all.isEmpty()) {
      return "the key is absent from the " + other.word();
    }
    return near(row, all).stream()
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

  private static List<Row> near(Row row, List<Row> others) {
    return others.stream()
        .filter(other -> other.unused() == null && other.partition() == row.partition())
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
