package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.time.TimeWindow;
import dev.tenon.formats.input.Table;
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
  /**
   * A leader row, with its number among all probes. It is itself the row at the place {@code self},
   * unless that is -1.
   */
  private record Offer(long micros, int nanos, int number, int self) {
    boolean beats(@Nullable Offer other) {
      int order = other == null ? 1 : TimeWindow.compare(micros, nanos, other.micros, other.nanos);
      return order > 0 || (order == 0 && number > requireNonNull(other).number);
    }
  }

  /** What {@code credit: all} would give otherwise. It is kept over all the tables of some keys. */
  static final class Contest {
    /** The kept leader rows that have lost a row to a later one, by number. */
    private final BitSet losers = new BitSet();

    @Nullable Doubt first;
  }

  private final @Nullable Contest contest;

  /** By place: at first the latest offer, and then the one that the row is credited to. */
  private final @Nullable Offer[] owners;

  /** The offer before the latest, which counts where the latest is the row itself. */
  private final @Nullable Offer[] seconds;

  /** A leader row's number and then the place of a row that is credited to it, sorted. */
  private final long[] credits;

  private int count;
  private int next;
  private int probed;

  /** With no contest, the build has said that it wants this credit. */
  LastCredit(
      BuildPlan plan,
      Step step,
      Table table,
      OwnRows own,
      Probes leaders,
      @Nullable Contest contest)
      throws IOException {
    super(plan, step, table, own);
    this.contest = contest;
    owners = new Offer[index.size];
    seconds = new Offer[index.size];
    credits = new long[index.size];
    leaders.each(this::offer);
    probed = 0;
    IntStream.range(0, index.keys()).forEach(this::settle);
    Arrays.sort(credits, 0, count);
  }

  private void offer(Keyed probes, int[] keys) {
    int[] ends = index.starts(keys, 1);
    int[] places =
        index.firstFrom(index.starts(keys, 0), ends, probes.times, !step.window().withStart());
    for (int row = 0; row < places.length; row++) {
      if (places[row] < ends[row]) {
        rank(
            places[row],
            new Offer(
                probes.times.micros[row],
                probes.times.nanos(row),
                probed + row,
                own.placeOf(probes, row, index, keys[row])));
      }
    }
    probed = Math.addExact(probed, probes.size);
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
    for (int place = index.start(key); place < index.start(key + 1); place++) {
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
                      index.times.micros[place],
                      index.times.nanos(place));
      owners[place] = credited ? owner : null;
      if (credited) {
        credits[count++] = ((long) requireNonNull(owner).number << 32) | place;
      }
    }
  }

  @Override
  int[] credit(Keyed probes, int[] keys, long[] counts) {
    int[] places = new int[probes.size];
    for (int row = 0; row < places.length; row++, probed++) {
      int from = next;
      while (next < count && credits[next] >> 32 == probed) {
        next++;
      }
      places[row] = next > from ? (int) credits[from] : -1;
      counts[row] += next - from;
      // A row that has any credit keeps its earliest, and so its mark and columns, under both
      // readings.
      if (contest != null && contest.first == null && (counts[row] == 0 || step.count() != null)) {
        contest(contest, probes, row, keys[row]);
      }
    }
    return places;
  }

  private void contest(Contest contest, Keyed probes, int row, int key) {
    int lost = key == Index.ABSENT ? -1 : firstLost(probes, row, key);
    if (lost >= 0 && plan.fate(probes.times.micros[row]) == BuildPlan.Fate.KEPT) {
      contest.losers.set(probed);
    }
    if (table.last() && contest.losers.get(probed)) {
      contest.first = Doubt.of(Doubt.Kind.CREDIT, probes, row, index, lost, "");
    }
  }

  /** Returns the first row in [t, t + window) that went to another leader row, or -1. */
  private int firstLost(Keyed probes, int row, int key) {
    long micros = probes.times.micros[row];
    int nanos = probes.times.nanos(row);
    int self = own.placeOf(probes, row, index, key);
    int end = index.firstFrom(key, step.window().end(micros), nanos);
    for (int place = step.window().firstIn(index, key, micros, nanos); place < end; place++) {
      Offer owner = owners[place];
      if (place != self && owner != null && owner.number != probed) {
        return place;
      }
    }
    return -1;
  }

  @Override
  BuildPlan.@Nullable Fate taker(int place) {
    Offer owner = owners[place];
    return owner == null ? null : plan.fate(owner.micros);
  }
}
