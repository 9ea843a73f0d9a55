package dev.tenon.formats;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Json;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.input.InputSchema;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.input.Table;
import dev.tenon.formats.rows.Projection;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Types;
import dev.tenon.formats.rows.Values;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads a whole input as {@code tenon cat} does. Options and rows are JSON with single quotes. */
public final class WholeInput {
  private WholeInput() {}

  public static Reading reading(String options) {
    return Reading.of(
        Json.parse("{" + options.replace('\'', '"') + "}", InputSpec.class), List.of());
  }

  public static List<String> rows(Path input, String options) throws IOException {
    Reading reading = reading(options);
    Table table = Table.ofOnly(Storage.anywhere(), input.toString(), reading);
    List<String> found = new ArrayList<>();
    for (InputFile file : table.files()) {
      try (Rows rows =
          RowFiles.open(Storage.anywhere(), file.toPath(), reading.with(table.shape()))) {
        while (rows.next()) {
          if (rows.flaw() != null) {
            throw badInput("%s %s.", rows.where(), rows.flaw());
          }
          found.add(Values.json(Projection.fields(rows, reading.spec())).replace('"', '\''));
        }
      }
    }
    return found;
  }

  public static List<String> types(Path input, String options) throws IOException {
    Reading reading = reading(options);
    Table table = Table.ofOnly(Storage.anywhere(), input.toString(), reading);
    return InputSchema.of(Storage.anywhere(), table, reading.with(table.shape())).stream()
        .map(Types::name)
        .toList();
  }
}
