package dev.tenon.jobs.train;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.spi.Context;
import dev.tenon.api.train.TrainSpec;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Times;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a pass over some rows found.
 *
 * @param times evenly spaced ones, each with the rows that it stands for; only to hold out by time
 */
record RowSurvey(
    long rows,
    long positives,
    Set<String> present,
    Map<String, ColumnFacts> columns,
    SortedMap<Long, Long> times,
    List<Note> notes) {
  RowSurvey {
    notes = notes == null ? List.of() : notes;
  }

  private static final int TIME_MARKS = 500;

  static RowSurvey of(Context context, Setup setup, Work work, int share) throws IOException {
    TrainSpec spec = setup.spec();
    Map<String, Optional<ColumnFacts.Gatherer>> gatherers = new HashMap<>();
    LongStream.Builder micros = LongStream.builder();
    Times reader = setup.times();
    long[] counts = new long[2];
    List<Note> notes =
        new ShareReader(context, work, share, setup.named())
            .eachBatch(
                row -> {
                  for (row.at = 0; row.at < row.size; row.at++) {
                    counts[setup.label(row) ? 1 : 0]++;
                    if (spec.holdout() > 0 && spec.holdoutBy() == TrainSpec.HoldoutBy.TIME) {
                      micros.add(setup.micros(row, reader));
                    }
                  }
                  row.columns.forEach(
                      (column, cells) ->
                          gatherers
                              .computeIfAbsent(column, name -> gatherer(setup, name))
                              .ifPresent(gatherer -> gatherer.add(row, cells)));
                  if (gatherers.size() > Survey.MAX_COLUMNS) {
                    throw badInput(
                        "The input has more than %,d different features; put them in one sparse"
                            + " feature.",
                        Survey.MAX_COLUMNS);
                  }
                });
    Map<String, ColumnFacts> columns = new TreeMap<>();
    gatherers.forEach(
        (column, gatherer) -> gatherer.ifPresent(found -> columns.put(column, found.facts())));
    long[] sorted = micros.build().sorted().toArray();
    SortedMap<Long, Long> times = new TreeMap<>();
    for (int at = 0, step = Math.max(1, sorted.length / TIME_MARKS);
        at < sorted.length;
        at += step) {
      times.merge(sorted[at], (long) Math.min(step, sorted.length - at), Long::sum);
    }
    return new RowSurvey(
        counts[0] + counts[1], counts[1], new TreeSet<>(gatherers.keySet()), columns, times, notes);
  }

  /** Returns none for a column that no model uses. */
  private static Optional<ColumnFacts.Gatherer> gatherer(Setup setup, String column) {
    TrainSpec spec = setup.spec();
    return setup.leftOut(column) != null
            && !Setup.among(spec.entityFeatures(), column)
            && !setup.mayBeUnusedWeight(column)
        ? Optional.empty()
        : Optional.of(
            new ColumnFacts.Gatherer(
                Setup.among(spec.sparse(), column), Setup.among(spec.categorical(), column)));
  }

  RowSurvey plus(RowSurvey more) {
    Map<String, ColumnFacts> allColumns = new TreeMap<>(columns);
    more.columns.forEach((column, facts) -> allColumns.merge(column, facts, ColumnFacts::plus));
    SortedMap<Long, Long> allTimes = new TreeMap<>(times);
    more.times.forEach((time, count) -> allTimes.merge(time, count, Long::sum));
    return new RowSurvey(
        rows + more.rows,
        positives + more.positives,
        Stream.concat(present.stream(), more.present.stream())
            .collect(Collectors.toCollection(TreeSet::new)),
        allColumns,
        allTimes,
        new Notes().addAll(notes).addAll(more.notes).list());
  }

  /** The time from which about this share of the rows lie. */
  long lastShareFrom(double share) {
    long before = 0;
    for (Map.Entry<Long, Long> mark : times.entrySet()) {
      if (before >= rows * (1 - share)) {
        return mark.getKey();
      }
      before += mark.getValue();
    }
    return times.isEmpty() ? Long.MAX_VALUE : times.lastKey();
  }
}
