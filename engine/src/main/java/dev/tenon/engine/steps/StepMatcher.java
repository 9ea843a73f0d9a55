package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.HotKey;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;

/**
 * Works out one step in one partition of the keys. A partition that is too large for memory is
 * split again, until its parts fit or are one key, which goes to a {@link Sweep}.
 *
 * @param own for a label
 * @param where names a row of the step by its origin
 * @param keepAlive is called now and then, and may throw to stop the work
 */
public record StepMatcher(
    BuildLayout layout,
    int number,
    OwnRows own,
    Rivals rivals,
    LongFunction<String> where,
    long memory,
    Scratch.Staging staging,
    Runnable keepAlive) {
  private static final int MOST_PARTS = 64;

  /**
   * The taker gets the step's columns for the leader rows that have found anything, with their
   * origins and in their order.
   */
  public StepCounts run(Keys probes, Keys input, IOConsumer<Keyed> taker) throws IOException {
    return run(probes, input, Long.MAX_VALUE, 1, taker);
  }

  Step step() {
    return layout.plan.steps().get(number);
  }

  Splitter splitter() {
    return new Splitter(staging, memory / 16, keepAlive);
  }

  /** Works out one part of a split, as {@link #run} does. */
  private interface PartMatcher {
    StepCounts run(int part, Keys probes, Keys input, IOConsumer<Keyed> taker) throws IOException;
  }

  private boolean fits(Keys input) {
    return Tables.fit(input, Tables.of(layout, number), memory / 2);
  }

  /** The rows were among so many before the last split. */
  private StepCounts run(
      Keys probes, Keys input, long rowsBefore, int round, IOConsumer<Keyed> taker)
      throws IOException {
    if (fits(input)) {
      return matchTable(probes, input, taker);
    }
    if (input.rows() < rowsBefore - rowsBefore / 10) {
      int parts =
          (int)
              Math.min(MOST_PARTS, 2 + 6 * Tables.cost(input, Tables.of(layout, number)) / memory);
      return inParts(
          probes,
          input,
          parts,
          batch -> KeyVectors.partitions(batch.key, parts, round),
          (part, leaders, rows, found) -> run(leaders, rows, input.rows(), round + 1, found),
          taker);
    }
    HotKey hot = new HotKey(input, splitter());
    return inParts(
        probes,
        input,
        2,
        hot::parts,
        (part, leaders, rows, found) ->
            part == HotKey.OWN && !fits(rows)
                ? Sweep.run(this, hot.key, leaders, rows, found)
                : run(leaders, rows, Long.MAX_VALUE, round + 1, found),
        taker);
  }

  private StepCounts inParts(
      Keys probes,
      Keys input,
      int parts,
      Function<Keyed, int[]> partsOf,
      PartMatcher matcher,
      IOConsumer<Keyed> taker)
      throws IOException {
    List<StepCounts> counts = new ArrayList<>();
    try (Splitter.Parts inputs = splitter().split(input, parts, partsOf);
        Splitter.Parts leaders = splitter().split(probes, parts, partsOf);
        Splitter.Parts answers =
            splitter()
                .write(
                    parts,
                    out -> {
                      for (int part : Vector.range(0, parts)) {
                        counts.add(
                            matcher.run(
                                part,
                                leaders.part(part),
                                inputs.part(part),
                                found -> out.add(part, found)));
                      }
                    })) {
      merge(probes, answers.all(), taker);
    }
    return counts.stream().reduce(StepCounts.NONE, StepCounts::plus);
  }

  private void merge(Keys probes, Keys found, IOConsumer<Keyed> taker) throws IOException {
    Answers answers = new Answers(found);
    Batch absent = layout.absent(number);
    inPieces(
        probes,
        found.bytes() * Math.max(1, probes.rows() / Math.max(1, found.rows())),
        some -> {
          Keyed all = answers.take(some.origins, absent);
          taker.accept(
              all.pick(
                  IntStream.range(0, all.size).filter(row -> all.origins[row] >= 0).toArray()));
        });
  }

  /** Gives so few probes at a time that their answers fit in a batch, if all have so many bytes. */
  void inPieces(Keys probes, long bytes, IOConsumer<Keyed> taker) throws IOException {
    int most =
        (int) Math.max(1, Math.min(Batch.ROWS, Batch.BYTES * probes.rows() / Math.max(1, bytes)));
    splitter()
        .each(
            probes,
            batch -> {
              for (int from = 0; from < batch.size; from += most) {
                taker.accept(batch.slice(from, Math.min(batch.size, from + most)));
              }
            });
  }

  private StepCounts matchTable(Keys probes, Keys input, IOConsumer<Keyed> taker)
      throws IOException {
    TableMatch table = new TableMatch(this, probes, input);
    StepCounter counter = new StepCounter(step(), table.index.keys());
    List<Doubt> credit = new ArrayList<>();
    table.each(
        (some, keys, kept) -> {
          Finder.Answer answer = table.finder.find(some, keys);
          counter.add(some, kept, keys, answer);
          for (int at = 0; answer.lost != null && credit.isEmpty() && at < kept.length; at++) {
            if (answer.lost[kept[at]] >= 0) {
              credit.add(
                  Doubt.of(
                      Doubt.Kind.CREDIT, some, kept[at], table.index, answer.lost[kept[at]], ""));
            }
          }
          taker.accept(found(some, answer));
        });
    return counter.counts().plus(table.counts(counter.wanted())).plus(StepCounts.ofDoubts(credit));
  }

  /** Returns the answers of the probes that have found anything. */
  static Keyed found(Keyed probes, Finder.Answer answer) {
    return new Keyed(KeyVectors.nulls(probes.size), answer.times, probes.origins, answer.values)
        .pick(IntStream.range(0, probes.size).filter(row -> answer.rows[row] > 0).toArray());
  }
}
