package dev.tenon.engine.write;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Compression;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.DecimalMark;
import dev.tenon.formats.rows.Note;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What an output's format cannot hold of one input's columns: refused where a value would be wrong,
 * and else warned of.
 *
 * @param owner what messages call the input
 * @param converts false where its rows are copied as they are
 */
public record Conversion(
    RowFormat target,
    String owner,
    String dropFlag,
    List<Projection.Pick> picks,
    boolean converts) {
  public void refuseColumns() {
    for (Projection.Pick pick : converts ? picks : List.<Projection.Pick>of()) {
      String refusal = target.refusal(pick.target());
      if (refusal != null) {
        throw badInput(
            "The %s's '%s' is %.200s, and %s; %s, or choose another --out-format.",
            owner, pick.source(), Types.name(pick.target()), refusal, waysOut(pick.source()));
      }
    }
  }

  private String waysOut(String column) {
    return "keep it as text with --type " + column + "=text, leave it out with " + dropFlag;
  }

  /** Returns the warnings, or throws the refusal. */
  public List<String> judge(List<Note> notes) {
    List<String> warnings = new ArrayList<>();
    for (Projection.Pick pick : picks) {

      if (converts) {
        refuseDoubtfulPoint(pick, notes);
      }
      for (Note note : converts ? notes : List.<Note>of()) {
        if (note.column().equals(pick.source()) || note.column().startsWith(pick.source() + ".")) {
          judge(pick, note).ifPresent(warnings::add);
        }
      }
    }
    return warnings;
  }

  /** One number such as 0.5 or 12.25 shows that the column's points part no thousands. */
  private static void refuseDoubtfulPoint(Projection.Pick pick, List<Note> notes) {
    List<Note> own = notes.stream().filter(note -> note.column().equals(pick.source())).toList();
    if (pick.target().type() != Column.Type.DOUBLE
        || own.stream().anyMatch(note -> note.kind() == Note.Kind.DECIMAL_POINT)) {
      return;
    }
    for (Note note : own) {
      if (note.kind() == Note.Kind.DOUBTFUL_POINT) {
        throw badInput(
            "%s has '%s' in '%s', which %s.",
            note.where(),
            note.value(),
            note.column(),
            new DecimalMark(null, true).doubt(note.value()));
      }
    }
  }

  private Optional<String> judge(Projection.Pick pick, Note note) {
    RowFormat.Loss loss =
        target.loss(
            note.kind(),
            Column.find(List.of(pick.target().named(pick.source())), note.column())
                .orElse(pick.target()));
    if (loss == null) {
      return Optional.empty();
    }
    String fact =
        note.where()
            + " is the first to have a value in '"
            + note.column()
            + "' that cannot be kept as it is, '"
            + note.value()
            + "': "
            + loss.phrase();
    if (loss.refused()) {
      String rounded =
          note.kind() == Note.Kind.RUINED_AS_FLOAT
              ? "float"
              : note.kind() == Note.Kind.RUINED_AS_DOUBLE ? "double" : null;
      throw badInput(
          "%s; %s, or %s.",
          fact,
          waysOut(pick.source()),
          rounded == null
              ? "choose another --out-format"
              : "let it be rounded with --type " + note.column() + "=" + rounded);
    }
    return Optional.of(
        fact
            + (note.kind() == Note.Kind.EMPTY_TEXT || note.kind() == Note.Kind.NOT_FINITE
                ? "."
                : "; --type " + pick.source() + "=text keeps it."));
  }

  /** The warnings for what {@link Projection#fittedTo} leaves out of these columns. */
  public static Stream<String> leftOut(RowFormat target, String owner, Projection chosen) {
    return chosen.unfitFor(target).stream()
        .map(
            path ->
                "The "
                    + owner
                    + "'s '"
                    + path
                    + "' is left out, since it holds only objects with no fields, which Parquet"
                    + " cannot store; --type "
                    + path
                    + "=json keeps it.");
  }

  public static void refuseCompression(RowFormat target, Compression compression) {
    if (!target.packsWith(compression)) {
      throw badInput(
          "%s cannot be written with --compression %s; take gzip or zstd.",
          target.name(), compression.name().toLowerCase(Locale.ROOT));
    }
  }
}
