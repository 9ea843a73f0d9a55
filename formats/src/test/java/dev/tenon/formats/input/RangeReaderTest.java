package dev.tenon.formats.input;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.formats.Readings;
import dev.tenon.formats.rows.Reading;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Ranges whose starts are guessed and then confirmed give the rows of one reading from the start.
 */
class RangeReaderTest {
  private static final Reading READING = Readings.of(List.of("k"));

  @TempDir Path dir;
  private final Storage storage = Storage.anywhere();
  private int rounds;

  private record Read(RangeReader.Trace trace, List<String> keys) {}

  private Read read(FileRange range, RangeReader.Start start) throws IOException {
    List<String> keys = new ArrayList<>();
    RangeReader.Trace trace =
        new RangeReader(storage, range, READING)
            .read(
                start,
                rows -> {
                  keys.clear();
                  while (rows.next()) {
                    keys.add(rows.flaw() == null ? rows.value(0).toString() : rows.flaw());
                  }
                });
    return new Read(trace, keys);
  }

  /** All the ranges in doubt are read again in one round, as a job's tasks would. */
  private List<String> keys(Path file, long rangeBytes) throws IOException {
    List<FileRange> ranges = FileRange.cut(storage, storage.describe(file), rangeBytes, READING);
    List<Read> reads = new ArrayList<>();
    for (FileRange range : ranges) {
      reads.add(read(range, null));
    }
    rounds = 0;
    for (boolean doubt = true; doubt; rounds++) {
      doubt = false;
      RangeChain chain = new RangeChain();
      for (int at = 0; at < ranges.size(); at++) {
        RangeReader.Start again = chain.pass(at == 0, reads.get(at).trace(), false);
        if (again != null) {
          reads.set(at, read(ranges.get(at), again));
          doubt = true;
        }
      }
    }
    return reads.stream().flatMap(read -> read.keys().stream()).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"plain", "\"\n7,decoy\n8,decoy\"", "\"\n7,\"", "\"a\"\"\r\n\"\"b,\"", "5\" disk"})
  void csvIsTheSameWhereverItIsCut(String cell) throws IOException {
    List<String> keys = IntStream.range(0, 12).mapToObj(at -> "key" + at).toList();
    Path file =
        Files.writeString(
            dir.resolve("in"),
            keys.stream()
                .map(key -> key + "," + cell + "\r\n")
                .collect(Collectors.joining("", "k,text\r\n", "")));
    for (long bytes = 1; bytes <= Files.size(file); bytes++) {
      assertThat(keys(file, bytes)).as("ranges of %d bytes", bytes).isEqualTo(keys);
    }
  }

  @Test
  void rowsThatReadAsWellInsideOutDoNotMakeTheReadSerial() throws IOException {
    Path file =
        Files.writeString(dir.resolve("in"), "k,text\n" + "key,\"\ndecoy,\"\n".repeat(20_000));
    assertThat(keys(file, 3001)).hasSize(20_000).containsOnly("key");
    // One round reads the wrong guesses again, and the next finds no doubt.
    assertThat(rounds).isEqualTo(2);
  }
}
