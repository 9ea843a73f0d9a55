package dev.tenon.engine.steps;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one range of the leader beside what its steps add, to send keys on or to write rows.
 */
public final class LeaderRange {
  private final BuildLayout layout;
  private final BuildPlan plan;
  private final LeaderKeys keys;
  private final List<LeaderKeys.@Nullable Source> sources = new ArrayList<>();
  private final Map<Integer, Broadcast.Probing> probings = new TreeMap<>();
  private final long[] nulls;
  private final List<Wiring.Part> drawn;
  private long addedBytes = 1;

  /** How many columns are made anew for each batch: of a leader in rows, and of answers. */
  private int builtColumns;

  private long checksum;
  private long kept;
  private long outside;
  private long censored;
  private long thinned;

  /**
   * What became of a range's rows.
   *
   * @param kept this count includes the rows that sampling has thinned out
   * @param nulls by step, the kept rows whose key is null
   * @param found by step, for those that are broadcast
   */
  public record Counts(
      long kept,
      long outside,
      long censored,
      long thinned,
      List<Long> nulls,
      Map<Integer, StepCounts> found) {}

  /** Each map is by step. The answers are this range's part of each partition's. */
  public LeaderRange(
      BuildLayout layout, Map<Integer, Broadcast> broadcasts, Map<Integer, Keys> answers)
      throws IOException {
    this.layout = layout;
    plan = layout.plan;
    keys = new LeaderKeys(layout);
    builtColumns = layout.isColumnar(0) ? 0 : layout.taken(0).picks().size();
    nulls = new long[plan.steps().size()];
    drawn =
        plan.rowKey(layout.wiring).stream()
            .map(column -> new Wiring.Part(Wiring.LEADER, column))
            .toList();
    broadcasts.forEach((step, broadcast) -> probings.put(step, broadcast.probing()));
    for (int step = 0; step < nulls.length; step++) {
      Keys found = answers.get(step);
      if (found == null) {
        sources.add(probings.get(step));
      } else {
        Answers all = new Answers(found);
        Batch absent = layout.absent(step);
        sources.add(probes -> all.take(probes.origins, absent).values);
        builtColumns += absent.columns.size();
        addedBytes += found.bytes() / Math.max(1, found.rows());
      }
    }
  }

  /** Returns how many rows a batch may have, if it is to fit as columns and beside its answers. */
  public int batchRows() {
    int most = Math.min(Batch.ROWS, Batch.mostRows(builtColumns));
    return (int) Math.max(1, Math.min(most, Batch.BYTES / addedBytes));
  }

  /** It is that of the scan if the rows so far were the same. */
  public long checksum() {
    return checksum;
  }

  /** Sends the keys of some steps to their partitions. */
  public void probe(
      ReadBatch batch,
      List<Integer> steps,
      Spreading spreading,
      Map<Integer, KeyFilter> filters,
      BatchFileWriter out)
      throws IOException {
    checksum += keys.of(batch, sources).checksum();
    // Only a credit can depend on a row that is not kept.
    ReadBatch needed =
        layout.wiring.chainsLabel(plan.steps())
            ? batch
            : batch.keep(plan.keptRows(batch.times.micros));
    LeaderKeys.Of own = keys.of(needed, sources);
    spreading.send(steps, step -> own.probes(step, filters), out);
  }

  /** Returns one step's keys. */
  public Vector key(ReadBatch batch, int step) throws IOException {
    return keys.of(batch, sources).probes(step).key;
  }

  public void write(ReadBatch all, RowWriter out) throws IOException {
    checksum += keys.of(all, sources).checksum();
    ReadBatch batch = all.keep(plan.keptRows(all.times.micros));
    kept += batch.size;
    for (int row = 0; batch.size < all.size && row < all.size; row++) {
      BuildPlan.Fate fate = plan.fate(all.times.micros[row]);
      outside += fate == BuildPlan.Fate.OUTSIDE ? 1 : 0;
      censored += fate == BuildPlan.Fate.CENSORED ? 1 : 0;
    }
    LeaderKeys.Of own = keys.of(batch, sources);
    Batch added = new Batch(List.of(), batch.size);
    for (int step = 0; step < nulls.length; step++) {
      added = added.beside(own.added(step));
      Vector key = own.probes(step).key;
      nulls[step] +=
          key.hasNulls() ? key.size - KeyVectors.present(requireNonNull(key.picks)).length : 0;
    }
    JoinPlan.Negatives negatives = plan.recipe().negatives();
    if (negatives == null) {
      out.write(batch, added, null);
      return;
    }
    BitSet marked = marked(own);
    Vector key = own.key(drawn);
    Bytes room = new Bytes();
    int[] written =
        IntStream.range(0, batch.size)
            .filter(
                row ->
                    marked.get(row)
                        || negatives.draws(
                            KeyVectors.text(key, row, room),
                            batch.times.micros[row],
                            layout.shapes().get(0)))
            .toArray();
    thinned += batch.size - written.length;
    out.write(
        batch.keep(written),
        added.pick(written),
        row -> marked.get(written[row]) ? 1 : negatives.rate());
  }

  private BitSet marked(LeaderKeys.Of own) throws IOException {
    BitSet marked = new BitSet();
    for (int step = 0; step < nulls.length; step++) {
      long[] marks =
          plan.steps().get(step).isLabel() ? own.added(step).column(0).longs() : new long[0];
      IntStream.range(0, marks.length).filter(row -> marks[row] != 0).forEach(marked::set);
    }
    return marked;
  }

  /** Follows the writing. */
  public Counts counts() {
    Map<Integer, StepCounts> found = new TreeMap<>();
    probings.forEach((step, probing) -> found.put(step, probing.counter.counts()));
    return new Counts(
        kept, outside, censored, thinned, Arrays.stream(nulls).boxed().toList(), found);
  }

  /** Returns the keys of a broadcast step that a kept row has, by their ids. */
  public BitSet wanted(int step) {
    return requireNonNull(probings.get(step)).counter.wanted();
  }
}
