package dev.tenon.engine.scan;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.join.Format;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.DayCounter;
import dev.tenon.formats.batch.Vector;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Times;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums up the rows that a {@link KeyReader} goes through. */
final class ScanTally {
  private final KeyReader reader;
  private final @Nullable Survey survey;
  private final InputOptions.Time time;
  private final boolean grows;
  private final Notes notes = new Notes();
  private final DayCounter days;
  long lateBefore = Long.MIN_VALUE;
  private long count;
  private long late;
  private long invalid;
  private long outOfReach;
  private long outside;
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;
  private @Nullable String firstFlaw;

  ScanTally(Input input, KeyReader reader, @Nullable Survey survey) {
    this.reader = reader;
    this.survey = survey;
    time = input.options().time();
    grows = input.origin() instanceof Origin.Source;
    days = new DayCounter(ZoneId.of(time.calendar()));
  }

  boolean surveys() {
    return survey != null;
  }

  boolean judgesLateness() {
    return lateBefore != Long.MIN_VALUE;
  }

  /** A survey must see each row, unless the file is CSV. */
  boolean canSkipRuns(Rows rows) {
    return survey == null || requireNonNull(rows.format()).name() == Format.CSV;
  }

  /** Returns whether the rows of a run need not be shown to the survey, if there is one. */
  boolean canSkip(Rows rows, PlainRun run) throws IOException {
    return survey == null || rows.tellsNothingNew(run, survey);
  }

  /** Has the current row read, and says whether it is valid and not late. */
  boolean accept(Rows rows) {
    String flaw = reader.accept(rows);
    count++;
    if (flaw != null && invalid++ == 0) {
      firstFlaw = rows.where() + " " + flaw;
    }
    long micros = reader.micros;
    boolean isLate =
        flaw == null && micros != Times.NONE && micros < lateBefore && time.uses(micros);
    late += isLate ? 1 : 0;
    return flaw == null && !isLate;
  }

  /** Counts a valid row, and says whether it is near enough in time to take part. */
  boolean take(Rows rows) {
    // A row out of reach is described too, so a column has one type whichever part the bounds take.
    if (survey != null) {
      rows.describe(survey);
    }
    return take(reader.micros);
  }

  private boolean take(long micros) {
    if (micros == Times.NONE) {
      return true;
    }
    oldest = Math.min(oldest, micros);
    // A source's watermark follows its newest time, and must not leap to "never".
    newest = grows && micros >= Times.NEVER ? newest : Math.max(newest, micros);
    days.add(micros);
    if (!time.uses(micros)) {
      outOfReach++;
      return false;
    }
    outside += time.limits() == null || time.limits().kept().contains(micros) ? 0 : 1;
    return true;
  }

  /** Counts many valid rows, and returns those that take part. */
  int[] takeAll(long[] micros) {
    count += micros.length;
    TimeSpan span = TimeSpan.of(micros);
    if (span.to() == Times.NONE) {
      return Vector.range(0, micros.length);
    }
    if (time.limits() == null && !grows && days.addAll(span, micros.length)) {
      oldest = Math.min(oldest, span.from());
      newest = Math.max(newest, span.to());
      return Vector.range(0, micros.length);
    }
    int[] taken = new int[micros.length];
    int size = 0;
    for (int row = 0; row < micros.length; row++) {
      taken[size] = row;
      size += take(micros[row]) ? 1 : 0;
    }
    return Arrays.copyOf(taken, size);
  }

  void endFile(Rows rows) {
    notes.addAll(rows.notes());
  }

  ScanSummary summary() {
    Notes all = new Notes().addAll(notes.list());
    all.count(Note.Kind.FILTERED, outOfReach);
    all.count(Note.Kind.OUTSIDE, outside);
    return new ScanSummary(
        count - outOfReach,
        invalid,
        late,
        firstFlaw,
        reader.unreadableTimes(),
        new TimeSpan(oldest, newest),
        survey == null ? List.of() : survey.columns(),
        all.addAll(reader.notes()).addAll(survey == null ? List.of() : survey.notes.list()).list(),
        reader.sightings(days.byDay()));
  }
}
