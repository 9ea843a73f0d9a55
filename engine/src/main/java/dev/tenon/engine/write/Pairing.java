package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.match.Pairs;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.KeyReader;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Goes through leader rows in order, writes what each yields, and counts them. */
public final class Pairing {
  private final JoinPlan plan;
  private final Shape leaderShape;

  private final int partition;
  private final Sink sink;
  private final FollowerMarks marks;
  private final ValueStats stats = new ValueStats();

  // Records wait here, each with its number among those of its leader row.
  private final Pairs records = new Pairs(Pairs.USUAL_SIZE);
  private final long[] ordinals = new long[Pairs.USUAL_SIZE];

  private final Slice key = new Slice();
  private final Slice tags = new Slice();
  private final boolean observesAll;
  private final long[] pairsByKey;
  private final boolean withholds;

  // This is the batch in hand, its first row that may get more pairs, and how many that has got.
  private RowKeys leaders = RowKeys.of(RowKeys.nulls(0));
  private int open;
  private long found;

  private Range range = Range.ALL;
  private Runnable report = () -> {};

  private Position written = Position.START;
  private long rows;
  private long matched;
  private long censored;
  private long filtered;
  private long pairs;
  private long negatives;

  /** Takes the records, in the order of the output. */
  public interface Sink {
    /**
     * A record with no follower row is a negative, and has its leader row's stamp. This returns the
     * position of the last of these records that has closed a block, or -1.
     */
    int accept(RowKeys leaders, Pairs records) throws IOException;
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
    observesAll = plan.observed().span().equals(TimeSpan.ALL);
  }

  /** Leaves the last block open. The tally has nothing of the follower's rows. */
  public Tally run(Keys leader, Partners partners, Range range, Progress progress)
      throws IOException {
    this.range = range;
    written = range.from();
    double total = Math.max(1, leader.rows());
    report = () -> progress.at(rows / total, rows);
    KeyCursor cursor = leader.open();
    for (RowKeys all; (all = cursor.nextRows()) != null && all.indices[0] < range.until(); ) {
      int end = all.rowsBefore(range.until());
      leaders = all.slice(Math.min(end, all.rowsBefore(range.from().index())), end);
      open = 0;
      partners.find(leaders, this::take);
      closeBefore(leaders.size);
      writeQueued();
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

  private void take(Pairs some) throws IOException {
    for (int at = 0; at < some.size; at++) {
      closeBefore(some.leaders[at]);
      long micros = leaders.times.micros[open];
      if (!plan.keeps(micros)) {
        marks.filtered().add(some.indices[at]);
      } else if (!observes(micros)) {
        marks.censored().add(some.indices[at]);
      } else {
        marks.chosen().add(some.indices[at]);
        pairsByKey[some.turns[at]] += leaders.indices[open] >= range.countFrom() ? 1 : 0;
        if (++found > alreadyWritten()) {
          records.add(open, some, at);
          queued(found);
        }
      }
    }
  }

  private boolean observes(long micros) {
    return observesAll || plan.observes(micros);
  }

  /** Returns how many records of the open row an earlier step has written. */
  private long alreadyWritten() {
    return leaders.indices[open] == range.from().index() ? range.from().records() : 0;
  }

  private void closeBefore(int row) throws IOException {
    for (; open < row; open++) {
      close();
      found = 0;
    }
  }

  /** Counts the open row, which has all its pairs, and may make it a negative. */
  private void close() throws IOException {
    long index = leaders.indices[open];
    long micros = leaders.times.micros[open];
    if (withholds && leaders.keys.entry(open) < 0) {
      // The leader has drawn it already. A private join has one step, so no row is met twice.
      queueNegative();
      rows++;
      negatives++;
    } else if (!plan.keeps(micros)) {
      filtered += index >= range.countFrom() ? 1 : 0;
    } else {
      boolean seen = observes(micros);
      boolean negative =
          seen
              && found == 0
              && mayBeDrawn(plan, leaders.tags(open, tags), micros)
              && isDrawn(plan, leaderShape, partition, index, leaders.keys.view(open, key), micros);
      if (negative && alreadyWritten() == 0) {
        queueNegative();
      }
      if (index >= range.countFrom()) {
        count(seen, negative);
      }
    }
  }

  private void count(boolean seen, boolean negative) {
    rows++;
    pairs += found;
    matched += found > 0 ? 1 : 0;
    censored += seen ? 0 : 1;
    negatives += negative ? 1 : 0;
    if (seen && leaders.tags(open, tags).length > 0) {
      stats.add(Side.LEADER, plan.stats(), tags, found > 0);
    }
  }

  private void queueNegative() throws IOException {
    records.add(open, Pairs.NONE, 0, 0, leaders.stamps[open]);
    queued(1);
  }

  private void queued(long ordinal) throws IOException {
    ordinals[records.size - 1] = ordinal;
    if (records.isFull()) {
      writeQueued();
    }
  }

  private void writeQueued() throws IOException {
    int closing = sink.accept(leaders, records);
    if (closing >= 0) {
      written = new Position(leaders.indices[records.leaders[closing]], ordinals[closing]);
    }
    records.size = 0;
    report.run();
  }

  /** Whether an unmatched row with these tags and this time takes part in the draw. */
  public static boolean mayBeDrawn(JoinPlan plan, Slice tags, long micros) {
    return plan.negatives().rate() > 0 && KeyReader.passesFilter(tags) && plan.keeps(micros);
  }

  /** Whether a row that takes part becomes a negative. */
  public static boolean isDrawn(
      JoinPlan plan, Shape leader, int partition, long index, Slice key, long micros) {
    return plan.bounds() == null
        ? plan.negatives().draws(partition, index)
        : plan.negatives().draws(key, micros, leader);
  }
}
