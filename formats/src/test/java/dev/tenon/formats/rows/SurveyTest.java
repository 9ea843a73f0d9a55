package dev.tenon.formats.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.RandomCells;
import dev.tenon.formats.Readings;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SurveyTest {
  private static final Reading READING = Readings.of(List.of("id")).with(Reading.Use.BYTES);

  @Test
  void passingOverKnownCellsAndRunsChangesNoTypeAndNoNote(@TempDir Path dir) throws IOException {
    int passedOver = 0;
    for (int seed = 0; seed < 600; seed++) {
      Random random = new Random(seed * 7919L);
      Path file = dir.resolve(seed + ".csv");
      Files.writeString(
          file,
          RandomCells.column(random, 60).stream()
              .map(cell -> "a," + cell + "\n")
              .collect(Collectors.joining("", "id,n\n", "")));

      Survey thorough = new Survey(CsvFormat.INSTANCE, READING, true);
      try (Rows rows = RowFiles.open(Storage.anywhere(), file, READING.plus(List.of("n")))) {
        while (rows.next()) {
          thorough.add("id", rows.get(0), rows);
          // A column of text loses nothing, whatever its later cells are.
          if (thorough.type(thorough.column(Bytes.of("n"))) != Column.Type.TEXT) {
            thorough.add("n", rows.get(1), rows);
          }
        }
      }
      Survey quick = new Survey(CsvFormat.INSTANCE, READING, true);
      try (Rows rows = RowFiles.open(Storage.anywhere(), file, READING)) {
        while (rows.next()) {
          rows.describe(quick);
          PlainRun run = rows.peek(3);
          if (run != null && rows.tellsNothingNew(run, quick)) {
            passedOver += run.size;
            rows.skip(run);
          }
        }
      }
      assertThat(quick.columns()).as("seed %d", seed).isEqualTo(thorough.columns());
      assertThat(quick.notes.list()).as("seed %d", seed).isEqualTo(thorough.notes.list());
    }
    assertThat(passedOver).isGreaterThan(600 * 60 / 2);
  }
}
