package dev.tenon.engine.match;

import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.keys.Splitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * Merges runs whose pairs of one leader row are not in the follower's order from one run to the
 * next.
 */
record PairOrder(Keys leader, Keys follower, Splitter files) {
  /** A partition's indices lie less than two to this power apart. */
  private static final int INDEX_BITS = 31;

  /** Gives the pairs of such a run origins that hold the indices of both sides. */
  Keyed numbered(Keyed pairs) {
    long[] followers = MergedRuns.followerIndices(pairs);
    long leaderBase = leader.base();
    long followerBase = follower.base();
    return renumbered(
        pairs,
        at -> (pairs.origins[at] - leaderBase) << INDEX_BITS | (followers[at] - followerBase));
  }

  /** Returns one usual run in place of some numbered ones, which it deletes. */
  List<Segment> merge(List<Segment> runs) throws IOException {
    Answers all = new Answers(new Keys(leader.storage(), runs));
    long base = leader.base();
    Splitter.Parts merged =
        files.write(
            1,
            out -> {
              for (Keyed pairs; (pairs = all.next(Long.MAX_VALUE)) != null; ) {
                long[] both = pairs.origins;
                out.add(0, renumbered(pairs, at -> (both[at] >>> INDEX_BITS) + base));
                files.keepAlive().run();
              }
            });
    for (Segment run : runs) {
      leader.storage().delete(run.file());
    }
    return new ArrayList<>(merged.all().segments());
  }

  private static Keyed renumbered(Keyed pairs, IntToLongFunction origin) {
    long[] origins = new long[pairs.size];
    Arrays.setAll(origins, origin);
    return new Keyed(pairs.key, pairs.times, origins, pairs.values);
  }
}
