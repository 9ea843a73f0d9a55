package dev.tenon.engine.write;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.index.Index;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Rule;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.LongTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/** Finds the records of leader rows in a {@link FollowerTable}, batch by batch, and counts them. */
public final class StreamedPairs {
  /** A bit for the id of each key that has been found. */
  private final long[] wanted;

  private final FollowerTable table;
  private final Index index;
  private final RowStore store;
  private final Rule rule;
  private final boolean negatives;

  // These count the pairs of the keys that have several follower rows.
  private final LongTable repeated = new LongTable(0);
  private long[] pairsOfRepeated = new long[16];
  private long mostPairsOfAKey;

  private long rows;
  private long matched;
  private long pairs;

  /** The store has the rows that lie in the follower's files. */
  public StreamedPairs(JoinPlan plan, FollowerTable table, RowStore store) {
    this.table = table;
    this.store = store;
    index = table.index;
    wanted = new long[index.keys() / Long.SIZE + 1];
    rule = plan.rule();
    negatives = plan.negatives().rate() == 1;
  }

  /** Whether a leader row's records depend on nothing but its key and the follower. */
  public static boolean serves(JoinPlan plan) {
    InputOptions leader = plan.options(Side.LEADER);
    return plan.rule().joiner() == Rule.Joiner.EXACT
        && plan.rule().keys() == 1
        && plan.rule().duplicates() != Rule.Duplicates.ERROR
        && plan.bounds() == null
        && plan.observed().span().equals(TimeSpan.ALL)
        && leader.stats().isEmpty()
        && leader.negativeFilter() == null
        && !leader.skipInvalid()
        && (plan.negatives().rate() == 0 || plan.negatives().rate() == 1);
  }

  /** Whether any leader row gives just one record, and so many have at most these bytes. */
  public boolean surelyGivesOneEach(long count, long bytes) {
    return negatives && isSingle() && table.largestRow() <= bytes / Math.max(1, count);
  }

  private boolean isSingle() {
    return rule.picksOne() || index.keys() == index.size;
  }

  /** Returns the size of the partners of some rows, or -1 unless each gives just one record. */
  public long bytesIfOneEach(Vector keys) {
    int[] ids = index.find(keys);
    int[] places = firstPartners(ids);
    int[] ends = index.starts(ids, 1);
    for (int row = 0; row < ids.length; row++) {
      if (ids[row] < 0 ? !negatives : !isSingle() && ends[row] - places[row] > 1) {
        return -1;
      }
    }
    return table.bytes(places);
  }

  private int[] firstPartners(int[] ids) {
    if (index.keys() == index.size) {
      return ids;
    }
    int last = rule.picksLast() ? 1 : 0;
    int[] places = index.starts(ids, last);
    for (int row = 0; row < places.length; row++) {
      places[row] = (places[row] - last) | (ids[row] >> 31);
    }
    return places;
  }

  /**
   * Writes the records of a batch. It returns false, and writes nothing, once one key that repeats
   * in the follower has more pairs than a limit.
   */
  public boolean write(ReadBatch batch, Vector keys, long mostPairs, PairWriter out)
      throws IOException {
    int[] ids = index.find(keys);
    int[] found = KeyVectors.present(ids);
    for (int row : found) {
      wanted[ids[row] >>> 6] |= 1L << ids[row];
    }
    rows += batch.size;
    matched += found.length;
    int[] places = firstPartners(ids);
    if (isSingle()) {
      pairs += found.length;
      if (negatives) {
        give(batch, keys, Vector.range(0, batch.size), places, out);
      } else {
        int[] partners = new int[found.length];
        for (int at = 0; at < found.length; at++) {
          partners[at] = places[found[at]];
        }
        give(batch, keys, found, partners, out);
      }
      return true;
    }
    int[] ends = index.starts(ids, 1);
    long records = negatives ? batch.size - found.length : 0;
    for (int row : found) {
      records += count(ids[row], ends[row] - places[row]);
    }
    if (mostPairsOfAKey <= mostPairs) {
      giveAll(batch, keys, places, ends, records, out);
    }
    return mostPairsOfAKey <= mostPairs;
  }

  private int count(int key, int partners) {
    pairs += partners;
    if (partners > 1) {
      int number = repeated.add(key);
      if (number == pairsOfRepeated.length) {
        pairsOfRepeated = Arrays.copyOf(pairsOfRepeated, number * 2);
      }
      pairsOfRepeated[number] += partners;
      mostPairsOfAKey = Math.max(mostPairsOfAKey, pairsOfRepeated[number]);
    }
    return partners;
  }

  /**
   * A row's partners lie from its place up to its end. A negative has the place -1 and the end 0.
   */
  private void giveAll(
      ReadBatch batch, Vector keys, int[] places, int[] ends, long records, PairWriter out)
      throws IOException {
    int row = 0;
    for (long left = records; left > 0; left -= 2 * Batch.ROWS) {
      int[] leaders = new int[(int) Math.min(left, 2 * Batch.ROWS)];
      int[] partners = new int[leaders.length];
      for (int at = 0; at < leaders.length; at++) {
        while (places[row] >= ends[row] || (places[row] < 0 && !negatives)) {
          row++;
        }
        leaders[at] = row;
        partners[at] = places[row]++;
      }
      give(batch, keys, leaders, partners, out);
    }
  }

  private void give(ReadBatch batch, Vector keys, int[] leaders, int[] places, PairWriter out)
      throws IOException {
    long[] stamps = Vector.of(batch.stamps).pick(leaders).longs();
    out.write(batch, keys, leaders, stamps, table.take(places, stamps, store));
  }

  /** Returns the ids of the keys that have been found. */
  public BitSet wanted() {
    return BitSet.valueOf(wanted);
  }

  /** It has nothing of the follower's rows. */
  public Tally tally() {
    return Tally.ofLeader(
        pairs,
        negatives ? rows - matched : 0,
        new JoinReport.Counts(rows, matched, rows - matched, 0, 0, 0, 0, 0));
  }
}
