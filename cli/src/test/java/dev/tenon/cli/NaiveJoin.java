package dev.tenon.cli;

import dev.tenon.api.join.JoinReport;
import java.util.List;
import java.util.stream.Stream;

/** What a join means, as nested loops over one partition. */
record NaiveJoin(List<Row> leader, List<Row> follower, String duplicates) {
  /** The number is unique on its side. */
  record Row(int n, String key, long time) {}

  private List<Row> eligible(Row row) {
    return follower.stream().filter(other -> other.key().equals(row.key())).toList();
  }

  List<Row> partners(Row row) {
    List<Row> all = eligible(row);
    return all.isEmpty() || duplicates.equals("all")
        ? all
        : List.of(all.get(duplicates.equals("first") ? 0 : all.size() - 1));
  }

  /** Each output row as the two rows' numbers. A negative has no second one. */
  List<String> rows(boolean negatives) {
    return leader.stream()
        .flatMap(
            row ->
                partners(row).isEmpty()
                    ? Stream.of(row.n() + "-").filter(text -> negatives)
                    : partners(row).stream().map(other -> row.n() + "-" + other.n()))
        .toList();
  }

  JoinReport.Counts leaderCounts() {
    long matched = leader.stream().filter(row -> !partners(row).isEmpty()).count();
    return new JoinReport.Counts(leader.size(), matched, leader.size() - matched, 0, 0, 0, 0);
  }

  JoinReport.Counts followerCounts() {
    long matched = leader.stream().flatMap(row -> partners(row).stream()).distinct().count();
    long eligible = leader.stream().flatMap(row -> eligible(row).stream()).distinct().count();
    return new JoinReport.Counts(
        follower.size(), matched, follower.size() - eligible, eligible - matched, 0, 0, 0);
  }
}
