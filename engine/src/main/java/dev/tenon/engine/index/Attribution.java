package dev.tenon.engine.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rule by which a row goes to the latest leader row of its key that is not the row itself. A
 * leader row is offered to the first row that it could explain, and one pass through the key's rows
 * carries the latest offers along. So a key with many rows on both sides costs no more than others.
 */
public final class Attribution {
  public static final int NOBODY = -1;

  /** What a row of the index costs here at most. */
  public static final int ROW_BYTES = 36;

  private final Index index;

  /** By place: at first the latest offer, and then the one that the row goes to. */
  private final Offers owners;

  /** These are the offers before the latest, which count where the latest is the row itself. */
  private final @Nullable Offers seconds;

  private final Offers offered = new Offers(1, true);

  /** Leader rows, each with its time and its number, and with its own place or -1. */
  private static final class Offers {
    final long[] micros;
    final short[] nanos;
    final int[] numbers;
    final int[] selves;

    Offers(int size, boolean withSelves) {
      micros = new long[size];
      nanos = new short[size];
      numbers = new int[size];
      selves = new int[withSelves ? size : 0];
      Arrays.fill(numbers, NOBODY);
    }

    /** Of two leader rows at one time, the one with the higher number is the later. */
    boolean beats(int own, Offers others, int other) {
      if (numbers[own] == NOBODY || others.numbers[other] == NOBODY) {
        return numbers[own] != NOBODY;
      }
      return micros[own] != others.micros[other]
          ? micros[own] > others.micros[other]
          : nanos[own] != others.nanos[other]
              ? nanos[own] > others.nanos[other]
              : numbers[own] > others.numbers[other];
    }

    void set(int own, Offers others, int other) {
      micros[own] = others.micros[other];
      nanos[own] = others.nanos[other];
      numbers[own] = others.numbers[other];
      if (selves.length > 0) {
        selves[own] = others.selves[other];
      }
    }
  }

  /** The flag says whether a leader row can be a row of the index too. */
  public Attribution(Index index, boolean sharesRows) {
    this.index = index;
    owners = new Offers(index.size, sharesRows);
    seconds = sharesRows ? new Offers(index.size, true) : null;
  }

  /**
   * Offers a leader row to the first row that it could explain.
   *
   * @param number rises in the leader's order
   * @param self the leader row's own place, or -1
   */
  public void offer(int place, long micros, int nanos, int number, int self) {
    offered.micros[0] = micros;
    offered.nanos[0] = (short) nanos;
    offered.numbers[0] = number;
    offered.selves[0] = self;
    rank(place, offered, 0);
  }

  private void rank(int place, Offers offers, int offer) {
    if (offers.beats(offer, owners, place)) {
      if (seconds != null) {
        seconds.set(place, owners, place);
      }
      owners.set(place, offers, offer);
    } else if (seconds != null && offers.beats(offer, seconds, place)) {
      seconds.set(place, offers, offer);
    }
  }

  /** Follows the last offer. */
  public void settle() {
    for (int key = 0; key < index.keys(); key++) {
      for (int place = index.start(key) + 1; place < index.start(key + 1); place++) {
        rank(place, owners, place - 1);
        if (seconds != null) {
          rank(place, seconds, place - 1);
        }
      }
    }
    for (int place = 0; seconds != null && place < index.size; place++) {
      if (owners.selves[place] == place) {
        owners.set(place, seconds, place);
      }
    }
  }

  /** Returns the number of the leader row that a row goes to, however long before it that lies. */
  public int owner(int place) {
    return owners.numbers[place];
  }

  /** With {@link #nanos}, this is the time of that leader row. */
  public long micros(int place) {
    return owners.micros[place];
  }

  public int nanos(int place) {
    return owners.nanos[place];
  }

  /** Takes a row from its owner, whose window it lies beyond. */
  public void drop(int place) {
    owners.numbers[place] = NOBODY;
  }
}
