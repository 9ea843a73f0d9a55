package dev.tenon.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.InputSpec;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.formats.csv.CsvFormat;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Shape;
import dev.tenon.formats.rows.Survey;
import dev.tenon.formats.rows.Times;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchReaderTest {
  private static final Storage STORAGE = Storage.anywhere();
  private static final long START = 1_709_287_200;

  @TempDir Path dir;

  /** Quotes keep a reader from taking rows in runs. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsGiveTheRowsAndTheSummaryThatSingleRowsGive(boolean bounded) throws IOException {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed * 7919L);
      StringBuilder text = new StringBuilder("id,ts,n,note\n");
      for (int row = 0; row < 6000; row++) {
        String time = Instant.ofEpochSecond(START + row * 60L).toString();
        text.append(random.nextInt(3000) == 0 ? "" : "k" + row)
            .append(',')
            .append(
                switch (random.nextInt(3000) == 0 ? 3 : seed % 3) {
                  case 0 -> time;
                  case 1 -> time.replace("Z", "");
                  case 2 -> START + row * 60L;
                  default -> time.replace("Z", "+02:00");
                })
            .append(',')
            .append(random.nextInt(3000) == 0 ? "0.123456789" : random.nextInt(100))
            .append(",?\n");
      }
      long from = (START + random.nextInt(3000) * 60L) * Times.MICROS_PER_SECOND;
      InputOptions.Limits limits =
          bounded
              ? InputOptions.Limits.of(new TimeSpan(from, from + 150_000 * Times.MICROS_PER_SECOND))
              : null;

      assertThat(read(text.toString().replace("?", "x"), limits))
          .as("seed %d", seed)
          .isEqualTo(read(text.toString().replace("?", "\"x\""), limits));
    }
  }

  private List<Object> read(String text, InputOptions.Limits limits) throws IOException {
    InputFile file = STORAGE.describe(Files.writeString(dir.resolve("f.csv"), text));
    InputOptions.Time time =
        new InputOptions.Time("ts", InputOptions.TimeUse.REQUIRED, limits, null, false, "UTC");
    Input input =
        new Input(
            Side.LEADER,
            "f.csv",
            new Origin.Files(file.path()),
            new InputOptions(
                List.of(List.of("id")),
                List.of(),
                time,
                InputSpec.USUAL,
                false,
                List.of(),
                null,
                null));
    Shape shape = new InputShapes(STORAGE, input).table(List.of(file), dir).shape();
    Reading reading = new KeyReader(input).reading(shape);
    BatchReader reader =
        new BatchReader(input, shape, new Survey(CsvFormat.INSTANCE, reading, true), 200);
    List<Object> found = new ArrayList<>();
    try (Rows rows = RowFiles.open(STORAGE, file.toPath(), reading)) {
      reader.read(
          rows,
          new BatchReader.Piece(0, 0),
          BatchReader.Carry.NOTHING,
          batch -> {
            for (int row = 0; row < batch.size; row++) {
              found.add(List.of(batch.origins[row], batch.indices[row], batch.times.micros[row]));
            }
          });
    }
    assertThat(found).hasSizeGreaterThan(2000);
    found.add(reader.summary());
    return found;
  }
}
