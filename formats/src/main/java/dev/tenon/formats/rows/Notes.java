package dev.tenon.formats.rows;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers {@link Note}s, one for each kind and column. */
public final class Notes {
  private final Map<Key, Note> notes = new LinkedHashMap<>();

  private record Key(Note.Kind kind, String column) {}

  /** Of the current row. */
  public void add(Note.Kind kind, String column, Rows rows, String value) {
    add(kind, column, rows.file(), rows.number(), value);
  }

  public void add(Note.Kind kind, String column, Path file, long row, String value) {
    add(
        new Note(
            kind,
            column,
            1,
            file.toString(),
            row,
            value.substring(0, Math.min(value.length(), 60))));
  }

  /** For rows of which only the number matters. */
  public void count(Note.Kind kind, long rows) {
    if (rows > 0) {
      add(new Note(kind, "", rows, "", 0, ""));
    }
  }

  public void add(Note note) {
    notes.merge(
        new Key(note.kind(), note.column()),
        note,
        (first, more) ->
            new Note(
                first.kind(),
                first.column(),
                first.count() + more.count(),
                first.file(),
                first.row(),
                first.value()));
  }

  public Notes addAll(List<Note> later) {
    later.forEach(this::add);
    return this;
  }

  public boolean has(Note.Kind kind, String column) {
    return notes.containsKey(new Key(kind, column));
  }

  /** In an order that does not depend on how the input was shared out. */
  public List<Note> list() {
    return notes.values().stream()
        .sorted(Comparator.comparing(Note::kind).thenComparing(Note::column))
        .toList();
  }

  public static List<String> warnings(List<Note> notes) {
    return notes.stream().flatMap(note -> note.warning().stream()).toList();
  }
}
