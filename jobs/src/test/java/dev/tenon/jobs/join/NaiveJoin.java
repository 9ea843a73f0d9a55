package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a join means, as nested loops over one partition. Times are seconds, and the follower's log
 * has an end.
 */
record NaiveJoin(List<Row> leader, List<Row> follower, JoinSpec spec, long end) {
  /** The number is unique on its side. The other key may be blank. */
  record Row(int n, String key, long time, String other) {}

  private List<Row> eligible(Row row) {
    return follower.stream()
        .filter(
            other ->
                switch (spec.matching().joiner()) {
                  case EXACT, SORT_RUN -> other.key().equals(row.key());
                  case STREAM ->
                      other.key().equals(row.key())
                          && Math.abs(other.time() - row.time()) * 1000
                              <= spec.matching().window().toMillis();
                  case ATTRIBUTION ->
                      row.equals(
                          cause(other, Row::key)
                              .or(
                                  () ->
                                      spec.keys().orKeys().isEmpty()
                                          ? Optional.empty()
                                          : cause(other, Row::other))
                              .orElse(null));
                })
        .toList();
  }

  private Optional<Row> cause(Row effect, Function<Row, String> key) {
    return leader.stream()
        .filter(
            row ->
                !key.apply(row).isEmpty()
                    && key.apply(row).equals(key.apply(effect))
                    && (effect.time() - row.time()) * 1000 <= spec.matching().window().toMillis()
                    && (row.time() - effect.time()) * 1000 <= spec.matching().early().toMillis())
        .reduce((earlier, later) -> later.time() >= earlier.time() ? later : earlier);
  }

  private List<Row> partners(Row row) {
    List<Row> all = eligible(row);
    return all.isEmpty()
            || spec.matching().duplicates() == JoinSpec.Duplicates.ALL
            || spec.matching().joiner() == JoinSpec.Joiner.ATTRIBUTION
        ? all
        : List.of(
            all.get(
                spec.matching().duplicates() == JoinSpec.Duplicates.FIRST ? 0 : all.size() - 1));
  }

  private boolean isCensored(Row row) {
    return end != Long.MAX_VALUE && row.time() + spec.matching().window().toMillis() / 1000 > end;
  }

  /** Each output row as the two rows' numbers. A negative has no second one. */
  List<String> rows() {
    return leader.stream()
        .filter(row -> !isCensored(row))
        .flatMap(
            row ->
                partners(row).isEmpty()
                    ? Stream.of(row.n() + "-").filter(text -> spec.negatives().negativeRate() == 1)
                    : partners(row).stream().map(other -> row.n() + "-" + other.n()))
        .toList();
  }

  JoinReport.Counts leaderCounts() {
    long censored = leader.stream().filter(this::isCensored).count();
    long matched =
        leader.stream().filter(row -> !isCensored(row) && !partners(row).isEmpty()).count();
    return new JoinReport.Counts(
        leader.size(), matched, leader.size() - matched - censored, 0, 0, 0, censored, 0);
  }

  JoinReport.Counts followerCounts() {
    long matched =
        leader.stream()
            .filter(row -> !isCensored(row))
            .flatMap(row -> partners(row).stream())
            .distinct()
            .count();
    long chosen = leader.stream().flatMap(row -> partners(row).stream()).distinct().count();
    long eligible = leader.stream().flatMap(row -> eligible(row).stream()).distinct().count();
    return new JoinReport.Counts(
        follower.size(),
        matched,
        follower.size() - eligible,
        eligible - chosen,
        0,
        0,
        chosen - matched,
        0);
  }
}
