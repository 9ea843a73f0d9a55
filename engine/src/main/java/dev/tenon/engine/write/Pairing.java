package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeyRow;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.Shape;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Goes through leader rows in order, writes what each yields, and counts them. */
public final class Pairing {
  private final JoinPlan plan;
  private final Shape leaderShape;

  private final int partition;
  private final Sink sink;
  private final FollowerMarks marks;
  private final ValueStats stats = new ValueStats();

  // Pairs wait here, so that their rows can be fetched together.
  private final KeyRow[] leaders = new KeyRow[KeyRow.BATCH + 1];
  private final @Nullable KeyRow[] followers = new KeyRow[leaders.length];
  private final KeyRow[] copies =
      Stream.generate(KeyRow::new).limit(leaders.length).toArray(KeyRow[]::new);
  private final long[] ordinals = new long[leaders.length];
  private final long[] pairsByKey;
  private final boolean withholds;
  private int queued;

  private Position written = Position.START;
  private long rows;
  private long matched;
  private long censored;
  private long filtered;
  private long pairs;
  private long negatives;

  /** Takes the pairs, in the order of the output. */
  public interface Sink {
    /** A hint of the pairs that come next. */
    default void expect(KeyRow[] leaders, @Nullable KeyRow[] followers, int count)
        throws IOException {}

    /** With no follower it is a negative. Says whether that closed a block. */
    boolean accept(KeyRow leader, @Nullable KeyRow follower) throws IOException;
  }

  /** A place in the output: a leader row's index, and how many of its records come before. */
  public record Position(long index, long records) {
    public static final Position START = new Position(0, 0);
  }

  /**
   * The leader rows to go through, by index.
   *
   * @param countFrom the rows before it were counted earlier, though not all of them are in a block
   */
  public record Range(Position from, long countFrom, long until) {
    public static final Range ALL = new Range(Position.START, 0, Long.MAX_VALUE);
  }

  public Pairing(JoinPlan plan, Shape leaderShape, int partition, Sink sink, FollowerMarks marks) {
    this.plan = plan;
    this.leaderShape = leaderShape;

    this.partition = partition;
    this.sink = sink;
    this.marks = marks;
    pairsByKey = new long[plan.rule().keys()];
    withholds = plan.link().isPrivate();
  }

  /** Leaves the last block open. The tally has nothing of the follower's rows. */
  public Tally run(Keys leader, Partners partners, Range range, Progress progress)
      throws IOException {
    written = range.from();
    double total = Math.max(1, leader.rows());
    KeyRow[] batch = KeyRow.batch();
    KeyCursor cursor = leader.open();
    for (int count = cursor.next(batch);
        count > 0 && batch[0].index < range.until();
        count = cursor.next(batch)) {
      partners.expect(batch, count);
      for (int at = 0; at < count; at++) {
        if (batch[at].index >= range.from().index() && batch[at].index < range.until()) {
          match(batch[at], partners, range);
        }
      }
      writeQueued();
      progress.at(rows / total, rows);
    }
    partners.finish(marks.eligible()::add);
    return new Tally(
        pairs,
        negatives,
        new JoinReport.Counts(
            rows + filtered, matched, rows - matched - censored, 0, 0, 0, censored, filtered),
        JoinReport.Counts.NONE,
        List.of(),
        Map.of(),
        stats.byColumn(),
        pairsByKey.length == 1 ? List.of() : LongStream.of(pairsByKey).boxed().toList());
  }

  /** Where the open block starts. */
  public Position written() {
    return written;
  }

  private void match(KeyRow row, Partners partners, Range range) throws IOException {
    if (withholds && row.key.length == 0) {
      addWithheld(row);
      return;
    }
    if (!plan.keeps(row.micros)) {
      filter(row, partners, range);
      return;
    }
    boolean seen = plan.observes(row.micros);
    long skip = row.index == range.from().index() ? range.from().records() : 0;
    long found = 0;
    partners.seek(row);
    for (KeyRow partner = partners.next(); partner != null; partner = partners.next()) {
      (seen ? marks.chosen() : marks.censored()).add(partner.index);
      pairsByKey[partners.keyNumber()] += seen && row.index >= range.countFrom() ? 1 : 0;
      if (seen && ++found > skip) {
        copies[queued].copyNumbers(partner);
        queue(row, copies[queued], found);
      }
    }
    boolean negative = seen && found == 0 && isDrawn(plan, leaderShape, partition, row);
    if (negative && skip == 0) {
      queue(row, null, 1);
    }
    if (row.index >= range.countFrom()) {
      count(row, seen, found, negative);
    }
  }

  /** The leader has drawn it already. A private join has one step, so no row is met twice. */
  private void addWithheld(KeyRow row) throws IOException {
    queue(row, null, 1);
    rows++;
    negatives++;
  }

  private void filter(KeyRow row, Partners partners, Range range) throws IOException {
    partners.seek(row);
    for (KeyRow partner = partners.next(); partner != null; partner = partners.next()) {
      marks.filtered().add(partner.index);
    }
    filtered += row.index >= range.countFrom() ? 1 : 0;
  }

  private void count(KeyRow row, boolean seen, long found, boolean negative) {
    rows++;
    pairs += found;
    matched += found > 0 ? 1 : 0;
    censored += seen ? 0 : 1;

    negatives += negative ? 1 : 0;
    if (seen && row.tags.length > 0) {
      stats.add(Side.LEADER, plan.stats(), row, found > 0);
    }
  }

  private void queue(KeyRow leader, @Nullable KeyRow follower, long ordinal) throws IOException {
    leaders[queued] = leader;
    followers[queued] = follower;
    ordinals[queued] = ordinal;
    if (++queued == leaders.length) {
      writeQueued();
    }
  }

  private void writeQueued() throws IOException {
    sink.expect(leaders, followers, queued);
    for (int at = 0; at < queued; at++) {
      if (sink.accept(leaders[at], followers[at])) {
        written = new Position(leaders[at].index, ordinals[at]);
      }
    }
    queued = 0;
  }

  /** Whether an unmatched row becomes a negative. */
  public static boolean isDrawn(JoinPlan plan, Shape leader, int partition, KeyRow row) {
    return mayBeDrawn(plan, row)
        && (plan.bounds() == null
            ? plan.negatives().draws(partition, row.index)
            : plan.negatives().draws(row.key, row.micros, leader));
  }

  public static boolean mayBeDrawn(JoinPlan plan, KeyRow row) {
    return plan.negatives().rate() > 0 && KeyReader.passesFilter(row) && plan.keeps(row.micros);
  }
}
