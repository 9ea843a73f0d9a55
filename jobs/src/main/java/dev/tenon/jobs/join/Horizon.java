package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.join.Side;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Rule;
import dev.tenon.records.Bytes;
import dev.tenon.records.Slice;
import java.io.IOException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.function.Predicate;

/**
 * What can be decided with the files that a partition has read so far.
 *
 * @param leaderEnded all of that side's files are read, and no more will come
 */
record Horizon(
    JoinSpec spec, Intake leader, Intake follower, boolean leaderEnded, boolean followerEnded) {
  boolean ended() {
    return leaderEnded && followerEnded;
  }

  /**
   * The index of the first leader row, from one on, whose partners a later file could still change.
   */
  long firstOpen(Keys leaders, long from) throws IOException {
    if (ended() || spec.joiner() == JoinSpec.Joiner.EXACT) {
      return ended() ? leader.rows() : from;
    }
    Rule rule = Rule.of(spec);
    long followers = followerEnded ? Long.MAX_VALUE : follower.watermark(spec);
    // A later leader row can take an attributed follower row away.
    long rivals =
        leaderEnded || spec.joiner() != JoinSpec.Joiner.ATTRIBUTION
            ? Long.MAX_VALUE
            : leader.watermark(spec);
    Slice lastKey = new Bytes().put(HexFormat.of().parseHex(lastKey(follower)));
    for (KeyCursor cursor = leaders.open(); cursor.next(); ) {
      KeyRow row = cursor.row;
      boolean closed =
          rule.timed()
              ? row.micros + rule.after() < followers
                  && row.micros + rule.after() + rule.before() < rivals
              : followerEnded || row.key.order(lastKey) < 0;
      if (!closed && row.index >= from) {
        return row.index;
      }
    }
    return leader.rows();
  }

  /** Whether a file can matter to a leader row from this index on. */
  Predicate<Intake.Live> needed(Side side, long from) {
    Rule rule = Rule.of(spec);
    if (ended()) {
      return file -> false;
    }
    // A repeat can lie anywhere.
    if (spec.joiner() == JoinSpec.Joiner.EXACT || spec.duplicates() == JoinSpec.Duplicates.ERROR) {
      return file -> true;
    }
    Predicate<Intake.Live> unwritten = file -> side == Side.LEADER && file.end() > from;
    if (!rule.timed()) {
      // Leader keys only rise. The last file of a side stays, to check the order of the next one
      // against.
      String passed =
          lastKey(leader.with(leader.live().stream().filter(file -> file.end() <= from).toList()));
      String own = lastKey(side.pick(leader, follower));
      return unwritten.or(
          file -> file.lastKey().compareTo(passed) >= 0 || file.lastKey().equals(own));
    }
    long oldest =
        leader.live().stream()
            .filter(file -> file.end() > from)
            .mapToLong(file -> file.times().from())
            .reduce(leaderEnded ? Long.MAX_VALUE : leader.watermark(spec), Math::min);
    return unwritten.or(
        file -> !file.times().none() && file.times().to() + rule.before() + rule.after() >= oldest);
  }

  private static String lastKey(Intake intake) {
    return intake.live().stream()
        .map(Intake.Live::lastKey)
        .max(Comparator.naturalOrder())
        .orElse("");
  }
}
