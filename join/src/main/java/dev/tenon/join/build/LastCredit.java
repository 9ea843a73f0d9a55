package dev.tenon.join.build;

import static java.util.Objects.requireNonNull;

import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.time.TimeWindow;
import dev.tenon.records.bytes.BytesTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Credits each row to the latest leader row of its key that is not the row itself. A leader row is
 * offered to the first row that it could explain, and a pass through the key's rows then carries
 * the two latest offers along.
 */
final class LastCredit extends LabelFinder {
  /** A leader row. It is itself the row at the place {@code self}, unless that is -1. */
  private record Offer(long micros, int nanos, long index, int self, BuildPlan.Fate fate) {
    boolean beats(@Nullable Offer other) {
      int order = other == null ? 1 : TimeWindow.compare(micros, nanos, other.micros, other.nanos);
      return order > 0 || (order == 0 && index > requireNonNull(other).index);
    }
  }

  /** What {@code credit: all} would give otherwise. It is kept over all the tables of an input. */
  static final class Contest {
    /** The kept leader rows that have lost a row to a later one, by index. */
    private final BitSet losers = new BitSet();

    @Nullable Doubt first;
  }

  private final @Nullable Contest contest;

  /** By place: at first the latest offer, and then the one that the row is credited to. */
  private final @Nullable Offer[] owners;

  /** The offer before the latest, which counts where the latest is the row itself. */
  private final @Nullable Offer[] seconds;

  /** A leader row's index and then the place of a row that is credited to it, sorted. */
  private final long[] credits;

  private int count;
  private int next;

  /** With no contest, the build has said that it wants this credit. */
  LastCredit(
      Step step,
      Timeline table,
      OwnRows own,
      Keys leaders,
      @Nullable Contest contest,
      Runnable keepAlive)
      throws IOException {
    super(step, table, own);
    this.contest = contest;
    owners = new Offer[table.rows];
    seconds = new Offer[table.rows];
    credits = new long[table.rows];
    for (Timeline.Lookups found = table.lookUp(leaders); found.next(); ) {
      if (found.key() != BytesTable.ABSENT) {
        offer(found.row(), found.key());
      }
      if (found.row().index % Progress.EVERY == 0) {
        keepAlive.run();
      }
    }
    IntStream.range(0, table.keys.size()).forEach(this::settle);
    Arrays.sort(credits, 0, count);
  }

  private void offer(KeyRow leader, int key) {
    int place = table.first(key, step.window(), leader.micros, leader.nanos);
    if (place < table.start(key + 1)) {
      rank(
          place,
          new Offer(
              leader.micros,
              leader.nanos,
              leader.index,
              own.placeOf(leader, table, key),
              Probes.fate(leader)));
    }
  }

  private void rank(int place, @Nullable Offer offer) {
    if (offer != null && offer.beats(owners[place])) {
      seconds[place] = owners[place];
      owners[place] = offer;
    } else if (offer != null && offer.beats(seconds[place])) {
      seconds[place] = offer;
    }
  }

  private void settle(int key) {
    Offer latest = null;
    Offer second = null;
    for (int place = table.start(key); place < table.start(key + 1); place++) {
      rank(place, latest);
      rank(place, second);
      latest = owners[place];
      second = seconds[place];
      Offer owner = latest != null && latest.self == place ? second : latest;
      boolean credited =
          owner != null
              && !step.window()
                  .endsBefore(
                      owner.micros,
                      owner.nanos,
                      table.times.micros(place),
                      table.times.nanos(place));
      owners[place] = credited ? owner : null;
      if (credited) {
        credits[count++] = (requireNonNull(owner).index << 32) | place;
      }
    }
  }

  @Override
  public void find(KeyRow leader, int key, Answer answer) {
    int from = next;
    while (next < count && credits[next] >> 32 == leader.index) {
      next++;
    }
    if (next > from) {
      credit(answer, (int) credits[from], next - from);
    }
    if (contest != null && contest.first == null && Probes.fate(leader) == BuildPlan.Fate.KEPT) {
      int lost = key == BytesTable.ABSENT ? -1 : firstLost(leader, key);
      if (lost >= 0) {
        contest.losers.set((int) leader.index);
      }
      // A row that keeps its earliest credit has the same mark and columns under both readings.
      if (table.last
          && contest.losers.get((int) leader.index)
          && (answer.rows == 0 || step.count() != null)) {
        contest.first = Doubt.of(Doubt.Kind.CREDIT, leader, leader.location, table, lost, "");
      }
    }
  }

  /** The first row in [t, t + window) that went to another leader row, or -1. */
  private int firstLost(KeyRow leader, int key) {
    int self = own.placeOf(leader, table, key);
    int end = table.firstFrom(key, step.window().end(leader.micros), leader.nanos);
    for (int place = table.first(key, step.window(), leader.micros, leader.nanos);
        place < end;
        place++) {
      Offer owner = owners[place];
      if (place != self && owner != null && owner.index != leader.index) {
        return place;
      }
    }
    return -1;
  }

  @Override
  public BuildPlan.@Nullable Fate taker(int place, boolean wanted) {
    Offer owner = owners[place];
    return owner == null ? null : owner.fate;
  }
}
