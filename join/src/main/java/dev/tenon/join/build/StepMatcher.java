package dev.tenon.join.build;

import dev.tenon.api.join.JoinReport;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Progress;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.match.Gaps;
import dev.tenon.join.write.KeySample;
import dev.tenon.records.bytes.Bytes;
import dev.tenon.records.bytes.BytesTable;
import dev.tenon.records.bytes.Slice;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Works out one step in one partition of the keys. An answer is an entry of a key file, in the part
 * of its leader row's range: the row's number there is its origin, and the packed columns stand in
 * place of a key.
 *
 * @param own for a label
 * @param keepAlive is called now and then, and may throw to stop the work
 */
public record StepMatcher(
    BuildLayout layout,
    int number,
    OwnRows own,
    Rivals rivals,
    long memory,
    Scratch.Staging staging,
    Runnable keepAlive) {
  private static final int SPILL_BUFFER = 256 << 10;

  /**
   * What a step found.
   *
   * @param found kept leader rows with an answer
   * @param nans the values that a history has passed over
   * @param unmatchedKeys a few of the input's that no leader row has, in Base64
   */
  public record Found(
      long found,
      Map<String, Long> ages,
      JoinReport.Counts input,
      long nans,
      List<String> unmatchedKeys,
      List<Doubt> doubts) {
    public Found {
      doubts = doubts == null ? List.of() : doubts;
    }
  }

  private static final class Counter {
    final Gaps ages = new Gaps();
    final KeySample unmatchedKeys = new KeySample();
    final FateCounts takers = new FateCounts();
    final LastCredit.Contest contest = new LastCredit.Contest();
    long found;
    long nans;
  }

  /** The leaders are {@link Probes}, and the input's rows travel in the tags of their keys. */
  public Found run(Keys leaders, Keys input, KeyWriter answers) throws IOException {
    Step step = layout.plan.steps().get(number);
    RowFormat.Part part = layout.taken(number + 1).to(BuildLayout.PACKED);
    Counter counter = new Counter();
    KeyCursor cursor = input.open();
    Keys earlier = new Keys(input.storage(), List.of());
    for (boolean last = false; !last; ) {
      Timeline table = new Timeline(cursor, part, step.measures().size(), memory / 2);
      last = table.last;
      Path next = staging.newFile();
      if (last) {
        pass(table, leaders, earlier, answers, counter);
      } else {
        try (KeyWriter out = new KeyWriter(staging.storage().create(next), 1, SPILL_BUFFER)) {
          pass(table, leaders, earlier, out, counter);
        }
      }
      for (Segment used : earlier.segments()) {
        staging.storage().delete(used.file());
      }
      earlier = last ? earlier : Keys.of(staging.storage(), next, 0);
    }
    List<Doubt> doubts =
        new ArrayList<>(
            new RivalSearch(
                    rivals,
                    step.kind() == Step.Kind.LOOKUP ? null : step.window(),
                    RivalSearch.Takes.of(step),
                    step.key().size(),
                    probe -> Probes.fate(probe) == BuildPlan.Fate.KEPT ? probe.location : -1)
                .run(leaders, input, memory, keepAlive));
    Stream.ofNullable(counter.contest.first).forEach(doubts::add);
    FateCounts takers = counter.takers;
    return new Found(
        counter.found,
        counter.ages.byWindow(),
        new JoinReport.Counts(
            input.rows(),
            takers.kept,
            input.rows() - takers.kept - takers.censored - takers.outside,
            0,
            0,
            0,
            takers.censored,
            takers.outside),
        counter.nans,
        counter.unmatchedKeys.keys(),
        doubts);
  }

  private Finder finder(Timeline table, Keys leaders, LastCredit.Contest contest)
      throws IOException {
    Step step = layout.plan.steps().get(number);
    return switch (step.kind()) {
      case LOOKUP -> Finder.lookup(step, table);
      case LATEST -> Finder.latest(step, table);
      case HISTORY -> new HistoryFinder(layout, number, table);
      case LABEL ->
          step.credit() == Step.Credit.ALL
              ? new AllCredit(step, table, own)
              : new LastCredit(
                  step, table, own, leaders, step.credit() == null ? contest : null, keepAlive);
    };
  }

  /**
   * Goes through all leader rows with one table. Answers that are not final go by the row's index.
   */
  private void pass(Timeline table, Keys leaders, Keys earlier, KeyWriter out, Counter counter)
      throws IOException {
    Finder finder = finder(table, leaders, counter.contest);
    counter.nans += finder.nans();
    boolean timed = layout.plan.steps().get(number).kind() != Step.Kind.LOOKUP;
    BitSet wanted = new BitSet(table.keys.size());
    Finder.Answer answer = new Finder.Answer();
    Bytes packed = new Bytes();
    KeyRow entry = new KeyRow();
    KeyCursor before = earlier.open();
    boolean more = before.next();
    for (Timeline.Lookups found = table.lookUp(leaders); found.next(); ) {
      KeyRow leader = found.row();
      boolean known = more && before.row.index == leader.index;
      answer.rows = known ? before.row.partner : 0;
      if (known) {
        answer.time = before.row.micros;
        answer.nanos = before.row.nanos;
        answer.value.set(before.row.key.array, before.row.key.offset, before.row.key.length);
      }
      int key = found.key();
      boolean kept = Probes.fate(leader) == BuildPlan.Fate.KEPT;
      if (kept && key != BytesTable.ABSENT) {
        wanted.set(key);
      }
      finder.find(leader, key, answer);
      if (answer.rows > 0) {
        finder.write(answer, packed.clear());
        entry.key.set(packed.array, 0, packed.length);
        if (table.last) {
          entry.origin = KeyRow.within(leader.origin);
          counter.found += kept ? 1 : 0;
          counter.ages.add(kept && timed ? Math.abs(leader.micros - answer.time) : Long.MAX_VALUE);
        } else {
          entry.index = leader.index;
          entry.partner = answer.rows;
          entry.micros = answer.time;
          entry.nanos = answer.nanos;
        }
        out.add(table.last ? KeyRow.file(leader.origin) : 0, entry);
      }
      more = known ? before.next() : more;
      if (leader.index % Progress.EVERY == 0) {
        keepAlive.run();
      }
    }
    count(table, finder, wanted, counter);
  }

  private static void count(Timeline table, Finder finder, BitSet wanted, Counter counter) {
    Slice view = new Slice();
    for (int key = 0; key < table.keys.size(); key++) {
      for (int place = table.start(key); place < table.start(key + 1); place++) {
        BuildPlan.Fate taker = finder.taker(place, wanted.get(key));
        if (taker != null) {
          counter.takers.add(taker);
        }
      }
      if (!wanted.get(key)) {
        counter.unmatchedKeys.add(table.keys.view(key, view));
      }
    }
  }
}
