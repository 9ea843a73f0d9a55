package dev.tenon.formats.input;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.formats.rows.Column;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.RowFormat;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.util.List;

/**
 * An input's columns as a conversion would type them. Where files state no types, that takes
 * reading every row.
 */
public final class InputSchema {
  private InputSchema() {}

  public static List<Column> of(Storage storage, Table table, Reading reading) throws IOException {
    Shape shape = table.shape();
    if (shape == null) {
      return List.of();
    }
    RowFormat format = Formats.of(shape.format());
    if (!format.isColumnar()) {
      Survey survey = new Survey(format, reading, true);
      (format.hasHeader() ? shape.columns() : List.<Column>of()).forEach(survey::add);
      for (InputFile file : table.files()) {
        try (Rows rows = RowFiles.open(storage, file.toPath(), reading)) {
          while (rows.next()) {
            if (rows.flaw() != null) {
              throw badInput("%s %s; mend it.", rows.where(), rows.flaw());
            }
            rows.describe(survey);
          }
        }
      }
      shape.columns().forEach(survey::add);
      shape = shape.with(survey.declaredColumns());
    }
    return Projection.of(format, shape, reading).columns();
  }
}
