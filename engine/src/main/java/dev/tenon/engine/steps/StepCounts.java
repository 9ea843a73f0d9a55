package dev.tenon.engine.steps;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.write.KeySample;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a step has found, in some part of its work.
 *
 * @param found kept leader rows with an answer
 * @param matched with the next two, the step's rows by the fate of the leader row that they went to
 * @param nans the values that a history has passed over
 * @param unmatchedKeys a few of the step's that no leader row has, in Base64
 */
public record StepCounts(
    long found,
    Map<String, Long> ages,
    long matched,
    long censored,
    long outside,
    long nans,
    List<String> unmatchedKeys,
    List<Doubt> doubts) {
  public static final StepCounts NONE = ofDoubts(List.of());

  private static final int MOST_KEYS = 2000;

  static StepCounts ofDoubts(List<Doubt> doubts) {
    return new StepCounts(0, Map.of(), 0, 0, 0, 0, List.of(), doubts);
  }

  static StepCounts ofRows(Index index, Finder finder, BitSet wanted) {
    long[] fates = finder.fates(wanted, index);
    KeySample unmatched = new KeySample();
    // The sample is only looked at where most rows find no partner.
    for (int key = wanted.nextClearBit(0);
        fates[0] * 2 <= index.size && key < index.keys();
        key = wanted.nextClearBit(key + 1)) {
      unmatched.add(index.key(key));
    }
    return new StepCounts(
        0, Map.of(), fates[0], fates[1], fates[2], finder.nans(), unmatched.keys(), List.of());
  }

  public StepCounts plus(StepCounts more) {
    Map<String, Long> all = new TreeMap<>(ages);
    more.ages.forEach((age, rows) -> all.merge(age, rows, Long::sum));
    return new StepCounts(
        found + more.found,
        all,
        matched + more.matched,
        censored + more.censored,
        outside + more.outside,
        nans + more.nans,
        Stream.concat(unmatchedKeys.stream(), more.unmatchedKeys.stream())
            .limit(MOST_KEYS)
            .toList(),
        Doubt.firsts(Stream.concat(doubts.stream(), more.doubts.stream()).toList()));
  }
}
