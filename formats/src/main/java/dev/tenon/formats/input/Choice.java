package dev.tenon.formats.input;

import dev.tenon.formats.rows.Bounds;
import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Reach;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.sql.SqlCondition;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a reading's options do to the rows of any format: which of them pass, and what their values
 * are. For one thread.
 */
final class Choice {
  private final @Nullable SqlCondition where;
  final List<Excluded> excluded = new ArrayList<>();
  final List<Column> declared;

  // Where the columns of each of those start, among the wanted ones.
  final int whereFrom;

  final int declaredFrom;

  private final Reading reading;

  /** A list of keys, whose columns start at a place among the wanted ones. */
  record Excluded(ExcludedKeys keys, KeyForms forms, int from) {}

  Choice(Storage storage, Reading given) throws IOException {
    Shape shape = given.shape();
    where = SqlCondition.where(given.spec());
    declared = Types.declared(given.spec());
    whereFrom = given.wanted().size();
    Reading more = given.plus(where == null ? List.of() : where.columns());
    for (List<InputFile> list : shape == null ? List.<List<InputFile>>of() : shape.lists()) {
      ExcludedKeys keys = ExcludedKeys.of(storage, list, given);
      excluded.add(
          new Excluded(keys, new KeyForms(keys.columns, given.exclusions()), more.wanted().size()));
      more = more.plus(keys.columns);
    }
    declaredFrom = more.wanted().size();
    reading = more.plus(declared.stream().map(Column::name).toList());
  }

  /** It also wants the columns that the choice looks at. */
  Reading reading() {
    return reading;
  }

  boolean mayPass(Function<String, Bounds> bounds) {
    Reach reach = reading.reach();
    return (where == null || where.mayHold(bounds))
        && (reach == null || reach.mayHold(bounds, reading.spec()));
  }

  /** The values that a file's folders give its rows. */
  Map<String, @Nullable Object> constants(Path file) {
    Shape shape = reading.shape();
    return shape == null || shape.folders() == null
        ? Map.of()
        : Table.folderValues(shape.folders(), file, reading);
  }

  Rows apply(Rows rows) {
    return where == null
            && excluded.isEmpty()
            && declared.isEmpty()
            && reading.spec().nulls().isEmpty()
        ? rows
        : new ChosenRows(rows, this);
  }
}
