package dev.tenon.join.scan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.records.rows.Column;
import dev.tenon.records.rows.Note;
import dev.tenon.records.rows.Notes;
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
}
