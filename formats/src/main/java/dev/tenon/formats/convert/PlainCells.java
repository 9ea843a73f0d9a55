package dev.tenon.formats.convert;

import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.PlainNumber;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.RecordFormat;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;

/**
 * Stores the cells of one column straight from their bytes, where {@link Cast} would give just what
 * they spell. That spares making an object of each.
 */
final class PlainCells {
  private final Projection.Pick pick;
  private final Kind kind;
  private final Slice[] nulls;
  private final PlainNumber number = new PlainNumber();

  private enum Kind {
    TEXT,
    INTEGER,
    REAL,
    OTHER
  }

  PlainCells(Projection projection, Projection.Pick pick) {
    this.pick = pick;
    InputSpec spec = projection.reading().spec();
    nulls = spec.nulls().stream().map(Bytes::of).toArray(Slice[]::new);
    boolean isColumn =
        pick.column() >= 0
            && pick.source().equals(projection.shape().columns().get(pick.column()).name());
    kind = isColumn ? kindOf(pick.target().type(), spec.decimal() == null) : Kind.OTHER;
  }

  private static Kind kindOf(Column.Type type, boolean usualNumbers) {
    return switch (type) {
      case NONE, TEXT -> Kind.TEXT;
      case INT64 -> usualNumbers ? Kind.INTEGER : Kind.OTHER;
      case DOUBLE -> usualNumbers ? Kind.REAL : Kind.OTHER;
      default -> Kind.OTHER;
    };
  }

  /** Returns false, and adds nothing, if the row's cell needs a cast. */
  boolean add(RecordFormat.RowCells cells, VectorBuilder out) {
    if (kind == Kind.OTHER) {
      return false;
    }
    Slice text = cells.text(pick.column());
    if (isNull(text)) {
      out.addNull();
    } else if (kind == Kind.TEXT) {
      Slice kept = pick.trimmed() ? text : cells.withSpaces(pick.column());
      out.add(kept.array, kept.offset, kept.length);
    } else if (!number.read(text) || (kind == Kind.INTEGER && number.hasPoint())) {
      return false;
    } else {
      out.add(kind == Kind.INTEGER ? number.integer() : Double.doubleToRawLongBits(number.real()));
    }
    return true;
  }

  private boolean isNull(Slice text) {
    for (Slice spelling : nulls) {
      if (spelling.order(text) == 0) {
        return true;
      }
    }
    return text.length == 0;
  }
}
