package dev.tenon.engine.scan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.time.DayRows;
import dev.tenon.formats.input.Formats;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Notes;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What was read.
 *
 * @param rows invalid and late ones included, and filtered ones not
 * @param columns empty unless the output needs them
 */
public record ScanSummary(
    long rows,
    long invalid,
    long late,
    @Nullable String firstFlaw,
    long unreadableTimes,
    TimeSpan times,
    List<Column> columns,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Note> notes,
    Sightings sightings) {
  public ScanSummary {
    sightings = sightings == null ? Sightings.NONE : sightings;
    notes = notes == null ? List.of() : notes;
  }

  private static final int KEPT_DAYS = 8;

  public static final ScanSummary NONE = valid(0, TimeSpan.EMPTY);

  public static ScanSummary valid(long rows, TimeSpan times) {
    return new ScanSummary(rows, 0, 0, null, 0, times, List.of(), List.of(), Sightings.NONE);
  }

  /** The sum has no columns. */
  public ScanSummary plus(ScanSummary more) {
    return new ScanSummary(
        rows + more.rows,
        invalid + more.invalid,
        late + more.late,
        firstFlaw == null ? more.firstFlaw : firstFlaw,
        unreadableTimes + more.unreadableTimes,
        times.plus(more.times),
        List.of(),
        new Notes().addAll(notes).addAll(more.notes).list(),
        sightings.plus(more.sightings));
  }

  /** For a range, whose rows were numbered from its own start. */
  public ScanSummary after(long rowsBefore) {
    return new ScanSummary(
        rows,
        invalid,
        late,
        firstFlaw,
        unreadableTimes,
        times,
        columns,
        notes.stream().map(note -> note.after(rowsBefore)).toList(),
        sightings.after(rowsBefore));
  }

  public Optional<Note> note(Note.Kind kind) {
    return notes.stream().filter(note -> note.kind() == kind).findFirst();
  }

  public long count(Note.Kind kind) {
    return note(kind).map(Note::count).orElse(0L);
  }

  /**
   * An input's shape with what its scans found. It has the keys and the other named columns, even
   * if no row does.
   */
  public static Shape surveyed(
      Shape shape,
      Reading reading,
      List<ScanSummary> scans,
      List<String> keys,
      List<String> others) {
    RowFormat format = Formats.of(shape.format());
    if (format.isColumnar() && !shape.columns().isEmpty()) {
      return shape;
    }
    Survey survey = new Survey(format, reading, true);
    (format.hasHeader() ? shape.columns() : List.<Column>of()).forEach(survey::add);
    scans.forEach(scan -> scan.columns().forEach(survey::add));
    shape.columns().forEach(survey::add);
    // A key under a header is text, even where all of it is digits.
    keys.stream()
        .filter(
            column ->
                format.hasHeader()
                    || Projection.rootOf(
                            survey.columns().stream().map(Column::name).toList(), column)
                        < 0)
        .forEach(
            column ->
                survey.add(
                    new Column(column, format.hasHeader() ? Column.Type.TEXT : Column.Type.NONE)));
    others.forEach(column -> survey.add(new Column(column, Column.Type.NONE)));
    // Writers leave the order of features to chance.
    return shape.with(
        format.isText()
            ? survey.declaredColumns()
            : survey.declaredColumns().stream()
                .sorted(Comparator.comparing(Column::name))
                .toList());
  }

  /** The rows that took no part in the matching. */
  public JoinReport.Counts unused() {
    long filtered = count(Note.Kind.FILTERED);
    return new JoinReport.Counts(invalid + late + filtered, 0, 0, 0, late, invalid, 0, filtered);
  }

  /**
   * For a checkpoint, which must not grow with the days that a source has run. It keeps the days
   * from a time on, and enough earlier ones to show whether the log is steady.
   */
  public ScanSummary withDaysFrom(long time) {
    TreeMap<Long, DayRows> days = new TreeMap<>(sightings.days());
    for (long earlier = days.values().stream().filter(day -> day.latest() < time).count();
        earlier > KEPT_DAYS;
        earlier--) {
      days.pollFirstEntry();
    }
    return new ScanSummary(
        rows,
        invalid,
        late,
        firstFlaw,
        unreadableTimes,
        times,
        columns,
        notes,
        sightings.withDays(days));
  }
}
