package dev.tenon.join.scan;

import static dev.tenon.api.TenonException.badInput;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.api.join.JoinReport;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.input.Formats;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Notes;
import dev.tenon.records.rows.Projection;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.RowFormat;
import dev.tenon.records.rows.Shape;
import dev.tenon.records.rows.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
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
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Note> notes) {
  public ScanSummary {
    notes = notes == null ? List.of() : notes;
  }

  public static final ScanSummary NONE = valid(0, TimeSpan.EMPTY);

  public static ScanSummary valid(long rows, TimeSpan times) {
    return new ScanSummary(rows, 0, 0, null, 0, times, List.of(), List.of());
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
        new Notes().addAll(notes).addAll(more.notes).list());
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
        notes.stream().map(note -> note.after(rowsBefore)).toList());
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

  /** Refuses times of digits alone, of which some read as dates and some as epoch times. */
  public void refuseMixedTimes(String flag) {
    Note calendar = note(Note.Kind.CALENDAR_DIGITS).orElse(null);
    Note epoch = note(Note.Kind.EPOCH_DIGITS).orElse(null);
    if (calendar != null && epoch != null) {
      throw badInput(
          "%s has %s in '%s', which reads as a date, and %s has %s, which reads as an epoch time;"
              + " say what the column means with %s, such as seconds or yyyyMMdd.",
          calendar.where(),
          calendar.value(),
          calendar.column(),
          epoch.where(),
          epoch.value(),
          flag);
    }
  }

  /** The rows that took no part in the matching. */
  public JoinReport.Counts unused() {
    long filtered = count(Note.Kind.FILTERED);
    return new JoinReport.Counts(invalid + late + filtered, 0, 0, 0, late, invalid, 0, filtered);
  }
}
