package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.TimeForm;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.function.Predicate;

/**
 * What can be decided with the files that a partition has read so far.
 *
 * @param leaderEnded all of that side's files are read, and no more will come
 */
public record Watermarks(
    JoinPlan plan,
    InputState leader,
    InputState follower,
    boolean leaderEnded,
    boolean followerEnded) {
  boolean ended() {
    return leaderEnded && followerEnded;
  }

  /**
   * The index of the first leader row, from one on, whose partners a later file could still change.
   */
  long firstOpen(Keys leaders, long from) throws IOException {
    if (ended() || plan.rule().joiner() == Rule.Joiner.EXACT) {
      return ended() ? leader.rows() : from;
    }
    Rule rule = plan.rule();
    long followers = followerEnded ? Long.MAX_VALUE : follower.watermark(plan.input(Side.FOLLOWER));
    long rivals = leaderEnded ? Long.MAX_VALUE : leader.watermark(plan.input(Side.LEADER));
    Slice lastKey = new Bytes().put(HexFormat.of().parseHex(lastKey(follower)));
    for (KeyCursor cursor = leaders.open(); cursor.next(); ) {

      boolean closed =
          rule.timed()
              ? rule.settled(cursor.micros(), rivals, followers)
              : followerEnded || cursor.key().order(lastKey) < 0;
      if (!closed && cursor.index() >= from) {
        return cursor.index();
      }
    }
    return leader.rows();
  }

  /** Whether a file can matter to a leader row from this index on. */
  Predicate<InputState.Live> needed(Side side, long from) {
    Rule rule = plan.rule();
    if (ended()) {
      return file -> false;
    }
    // A repeat can lie anywhere.
    if (plan.rule().joiner() == Rule.Joiner.EXACT
        || plan.rule().duplicates() == Rule.Duplicates.ERROR) {
      return file -> true;
    }
    Predicate<InputState.Live> unwritten = file -> side == Side.LEADER && file.end() > from;
    if (!rule.timed()) {
      // Leader keys only rise. The last file of a side stays, to check the order of the next one
      // against.
      String passed =
          lastKey(leader.with(leader.live().stream().filter(file -> file.end() <= from).toList()));
      String own = lastKey(side.pick(leader, follower));
      return unwritten.or(
          file -> file.lastKey().compareTo(passed) >= 0 || file.lastKey().equals(own));
    }
    // A date may yet turn out to mean the end of its day.
    long day =
        side == Side.FOLLOWER
                && !follower.read().sightings().has(TimeForm.CLOCK)
                && !follower.read().sightings().forms().isEmpty()
            ? KeyReader.LONGEST_DAY
            : 0;
    long oldest =
        leader.live().stream()
            .filter(file -> file.end() > from)
            .mapToLong(file -> file.times().from())
            .reduce(
                leaderEnded ? Long.MAX_VALUE : leader.watermark(plan.input(Side.LEADER)),
                Math::min);
    return unwritten.or(
        file -> !file.times().none() && rule.reaches(file.times().to() + day, oldest));
  }

  private static String lastKey(InputState state) {
    return state.live().stream()
        .map(InputState.Live::lastKey)
        .max(Comparator.naturalOrder())
        .orElse("");
  }
}
