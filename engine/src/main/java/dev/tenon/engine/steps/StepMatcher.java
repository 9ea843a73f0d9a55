package dev.tenon.engine.steps;

import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Keyed;
import dev.tenon.engine.keys.Answers;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.formats.batch.Batch;
import dev.tenon.formats.batch.TextsBuilder;
import dev.tenon.formats.batch.Vector;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Works out one step in one partition of the keys. A partition that is too large for memory is
 * split again, until its parts fit or are mostly one key.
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

  private StepCounts run(
      Keys probes, Keys input, long rowsBefore, int round, IOConsumer<Keyed> taker)
      throws IOException {
    Tables.Loading loading = Tables.of(layout, number);
    boolean fits = Tables.fit(input, loading, memory / 2);
    if (fits || input.rows() >= rowsBefore - rowsBefore / 10) {
      return matchTables(
          probes, new Tables(input.batches(), input.rows(), loading, memory / 2), fits, taker);
    }
    int parts = (int) Math.min(MOST_PARTS, 2 + 6 * Tables.cost(input, loading) / memory);
    Path inputs = split(input, parts, round);
    Path leaders = split(probes, parts, round);
    Path answers = staging.newFile();
    StepCounts counts = StepCounts.NONE;
    try (BatchFileWriter out = writer(answers, parts)) {
      for (int part = 0; part < parts; part++) {
        int own = part;
        counts =
            counts.plus(
                run(
                    read(leaders, part),
                    read(inputs, part),
                    input.rows(),
                    round + 1,
                    found -> out.add(own, found)));
      }
    }
    List<Segment> segments = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      segments.addAll(read(answers, part).segments());
    }
    merge(probes, new Keys(staging.storage(), segments), taker);
    for (Path used : List.of(inputs, leaders, answers)) {
      staging.storage().delete(used);
    }
    return counts;
  }

  private BatchFileWriter writer(Path file, int parts) throws IOException {
    return new BatchFileWriter(staging.storage().create(file), parts, memory / 16);
  }

  private Keys read(Path file, int part) throws IOException {
    return Keys.of(staging.storage(), file, part);
  }

  private Path split(Keys rows, int parts, int round) throws IOException {
    Path file = staging.newFile();
    try (BatchFileWriter out = writer(file, parts)) {
      Keyed.Cursor cursor = rows.batches();
      for (Keyed batch; (batch = cursor.next()) != null; keepAlive.run()) {
        out.add(0, KeyVectors.partitions(batch.key, parts, round), batch);
      }
    }
    return file;
  }

  private void merge(Keys probes, Keys found, IOConsumer<Keyed> taker) throws IOException {
    Answers answers = new Answers(found);
    Batch absent = layout.absent(number);
    int step =
        (int)
            Math.max(
                1, Math.min(Batch.ROWS, Batch.BYTES * found.rows() / Math.max(1, found.bytes())));
    Keyed.Cursor cursor = probes.batches();
    for (Keyed batch; (batch = cursor.next()) != null; keepAlive.run()) {
      for (int from = 0; from < batch.size; from += step) {
        Keyed all =
            answers.take(
                Arrays.copyOfRange(batch.origins, from, Math.min(batch.size, from + step)), absent);
        taker.accept(
            all.pick(IntStream.range(0, all.size).filter(row -> all.origins[row] >= 0).toArray()));
      }
    }
  }

  private StepCounts matchTables(Keys probes, Tables tables, boolean fits, IOConsumer<Keyed> taker)
      throws IOException {
    LastCredit.Contest contest = new LastCredit.Contest();
    StepCounts counts = StepCounts.NONE;
    Path before = null;
    for (boolean last = false; !last; ) {
      Finder.Table table = tables.next(fits);
      last = table.last();
      Tables.refuseRepeats(layout.plan, number, table.index(), where);
      Probes leaders =
          new Probes(probes, table.index(), last && before == null, memory / 4, keepAlive);
      Answers earlier = before == null ? null : new Answers(read(before, 0));
      Path next = staging.newFile();
      try (BatchFileWriter out = last ? null : writer(next, 1)) {
        counts =
            counts.plus(
                pass(
                    table,
                    leaders,
                    earlier,
                    contest,
                    out == null ? taker : found -> out.add(0, found)));
      }
      if (before != null) {
        staging.storage().delete(before);
      }
      before = next;
    }
    return counts.plus(StepCounts.ofDoubts(Stream.ofNullable(contest.first).toList()));
  }

  /** Between two tables, an answer is its count and then its values. This one stands for none. */
  private Batch unfinished(Finder.Table table) {
    int[] none = {Vector.NULL};
    boolean history = layout.plan.steps().get(number).kind() == Step.Kind.HISTORY;
    return Batch.of(Vector.of(new long[1]))
        .beside(
            history
                ? Batch.of(new TextsBuilder().finish().pick(none))
                : table.index().values(none));
  }

  private Finder finder(Finder.Table table, Probes leaders, LastCredit.Contest contest)
      throws IOException {
    Step step = layout.plan.steps().get(number);
    return !step.isLabel()
        ? Finder.ofFeature(layout, number, table)
        : step.credit() == Step.Credit.ALL
            ? new AllCredit(layout.plan, step, table, own)
            : new LastCredit(
                layout.plan, step, table, own, leaders, step.credit() == null ? contest : null);
  }

  /** Goes through all leader rows with one table. */
  private StepCounts pass(
      Finder.Table table,
      Probes leaders,
      @Nullable Answers earlier,
      LastCredit.Contest contest,
      IOConsumer<Keyed> taker)
      throws IOException {
    Step step = layout.plan.steps().get(number);
    Finder finder = finder(table, leaders, contest);
    StepCounter counter = new StepCounter(step, table.index());
    RivalSearch.Pass search =
        new RivalSearch(
                rivals,
                step.kind() == Step.Kind.LOOKUP ? null : step.window(),
                RivalSearch.Takes.of(step),
                step.key().size())
            .in(table.index());
    leaders.each(
        (probes, keys) -> {
          Keyed known = earlier == null ? null : earlier.take(probes.origins, unfinished(table));
          Finder.Answer answer =
              finder.find(
                  probes,
                  keys,
                  known == null
                      ? null
                      : new Finder.Answer(
                          known.values.column(0).longs(),
                          known.times,
                          known.values.only(1, known.values.columns.size())));
          int[] kept = layout.plan.keptRows(probes.times.micros);
          counter.add(probes, kept, keys, answer, table.last());
          for (int row : rivals.none() ? new int[0] : kept) {
            search.look(probes, row, keys[row]);
          }
          Batch values =
              table.last() ? answer.values : Batch.of(Vector.of(answer.rows)).beside(answer.values);
          taker.accept(
              new Keyed(probes.key, answer.times, probes.origins, values)
                  .pick(
                      IntStream.range(0, probes.size)
                          .filter(row -> answer.rows[row] > 0)
                          .toArray()));
        });
    return counter
        .counts()
        .plus(StepCounts.ofRows(table.index(), finder, counter.wanted()))
        .plus(StepCounts.ofDoubts(search.doubts()));
  }
}
