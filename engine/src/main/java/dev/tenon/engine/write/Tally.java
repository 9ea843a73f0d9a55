package dev.tenon.engine.write;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.match.Gaps;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What became of some rows.
 *
 * @param unmatchedKeys a few of the follower's, in Base64, to find out why they did not match
 * @param windows follower rows that have a partner, by window
 * @param stats by side and column, then by value
 * @param pairsByKey empty where there is one key
 */
// The checkpoints of a694828 have these two as well.
@JsonIgnoreProperties({"negativeTimes", "placeholders"})
public record Tally(
    long pairs,
    long negatives,
    JoinReport.Counts leader,
    JoinReport.Counts follower,
    List<String> unmatchedKeys,
    Map<String, Long> windows,
    Map<String, Map<String, JoinReport.Split>> stats,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Long> pairsByKey) {
  public Tally {
    pairsByKey = pairsByKey == null ? List.of() : pairsByKey;
  }

  public static final Tally NONE =
      new Tally(
          0,
          0,
          JoinReport.Counts.NONE,
          JoinReport.Counts.NONE,
          List.of(),
          Map.of(),
          Map.of(),
          List.of());

  public static Tally ofLeader(long pairs, long negatives, JoinReport.Counts leader) {
    return new Tally(
        pairs, negatives, leader, JoinReport.Counts.NONE, List.of(), Map.of(), Map.of(), List.of());
  }

  static Tally ofFollower(
      JoinReport.Counts follower,
      List<String> unmatchedKeys,
      Map<String, Map<String, JoinReport.Split>> stats) {
    return new Tally(
        0, 0, JoinReport.Counts.NONE, follower, unmatchedKeys, Map.of(), stats, List.of());
  }

  /** Keeps only this tally's sample of keys, unless it has none. */
  public Tally plus(Tally more) {
    Map<String, Long> allWindows = new TreeMap<>(windows);
    more.windows.forEach((window, count) -> allWindows.merge(window, count, Long::sum));
    ValueStats allStats = new ValueStats();
    Stream.of(stats, more.stats).forEach(allStats::addAll);
    return new Tally(
        pairs + more.pairs,
        negatives + more.negatives,
        leader.plus(more.leader),
        follower.plus(more.follower),
        unmatchedKeys.isEmpty() ? more.unmatchedKeys : unmatchedKeys,
        allWindows,
        allStats.byColumn(),
        IntStream.range(0, Math.max(pairsByKey.size(), more.pairsByKey.size()))
            .mapToObj(key -> pairsOf(key) + more.pairsOf(key))
            .toList());
  }

  public Tally withWindows(Gaps gaps) {
    return new Tally(
        pairs, negatives, leader, follower, unmatchedKeys, gaps.byWindow(), stats, pairsByKey);
  }

  public long pairsOf(int key) {
    return key < pairsByKey.size() ? pairsByKey.get(key) : 0;
  }

  /** Whether so few of a side's rows have matched that a report looks for the cause. */
  public static boolean fewMatched(JoinReport.Counts side) {
    return side.matched() * 2 < side.rows() - side.filtered();
  }
}
