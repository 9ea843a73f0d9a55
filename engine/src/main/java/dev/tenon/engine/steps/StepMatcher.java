package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Splitter;
import dev.tenon.engine.keys.TimeSlices;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Scratch;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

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

  /**
   * The taker gets the step's columns for the leader rows that have found anything, with their
   * origins and in their order.
   */
  public StepCounts run(Keys probes, Keys input, IOConsumer<Keyed> taker) throws IOException {
    return run(probes, input, Division.Descent.NONE, null, taker);
  }

  Step step() {
    return layout.plan.steps().get(number);
  }

  RivalSearch search() {
    Step step = step();
    return new RivalSearch(
        rivals,
        step.kind() == Step.Kind.LOOKUP ? null : step.window(),
        RivalSearch.Takes.of(step),
        step.key().size());
  }

  Splitter splitter() {
    return new Splitter(staging, memory / 16, keepAlive);
  }

  private boolean fits(Keys input) {
    return Tables.fit(input, Tables.of(layout, number), memory / 2);
  }

  /** The key is null unless all rows are known to have it. */
  private StepCounts run(
      Keys probes,
      Keys input,
      Division.Descent descent,
      @Nullable Slice key,
      IOConsumer<Keyed> taker)
      throws IOException {
    if (fits(input)) {
      return matchTable(probes, input, taker);
    }
    if (key != null) {
      return Sweep.run(this, key, probes, input, taker);
    }
    Division division =
        new Division(
            input, Tables.cost(input, Tables.of(layout, number)), memory, descent, splitter());
    int parts = division.parts;
    List<StepCounts> counts = new ArrayList<>();
    try (Splitter.Parts inputs = splitter().split(input, parts, division::partsOf);
        Splitter.Parts leaders = splitter().split(probes, parts, division::partsOf);
        Splitter.Parts answers =
            splitter()
                .write(
                    parts,
                    out -> {
                      for (int part : Vector.range(0, parts)) {
                        counts.add(
                            run(
                                leaders.part(part),
                                inputs.part(part),
                                division.descent(),
                                division.soleKey(part),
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
    int byCells = Math.min(Batch.ROWS, Batch.mostRows(layout.absent(number).columns.size()));
    int most =
        (int) Math.max(1, Math.min(byCells, Batch.BYTES * probes.rows() / Math.max(1, bytes)));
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
    TableMatch table = new TableMatch(this, probes, input, TimeSlices.Beside.NOTHING);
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
