package dev.tenon.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.tenon.formats.Readings;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Rows;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.InfiniteCircularInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvRowsTest {
  private static final String[] PIECES = {
    "a",
    "007",
    "-",
    "#",
    "!",
    " ",
    ",",
    ";",
    "\t",
    "|",
    "\"",
    "\n",
    "\r",
    "\r\n",
    "é",
    "中",
    "😀",
    "\u000b",
    "0123456789abcdef"
  };

  @TempDir Path folder;

  @Test
  void readsWhatFastCsvWritesAndHandsOutWhatFastCsvReads() throws IOException {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      List<String> header =
          IntStream.range(0, 2 + random.nextInt(20)).mapToObj(at -> "c" + at).toList();
      List<List<String>> table =
          Stream.generate(
                  () ->
                      header.stream()
                          .map(name -> name.equals("c1") ? "k" + cell(random) : cell(random))
                          .toList())
              .limit(random.nextInt(30))
              .toList();
      StringWriter text = new StringWriter();
      var builder =
          CsvWriter.builder()
              .fieldSeparator(",,,;\t|".charAt(random.nextInt(6)))
              .lineDelimiter(
                  List.of(LineDelimiter.CRLF, LineDelimiter.LF, LineDelimiter.CR)
                      .get(random.nextInt(3)));
      try (CsvWriter writer =
          (random.nextInt(4) == 0 ? builder.quoteStrategy(QuoteStrategies.ALWAYS) : builder)
              .build(text)) {
        writer.writeRecord(header);
        table.forEach(writer::writeRecord);
      }
      byte[] bytes = text.toString().getBytes(UTF_8);
      // A small window puts its edge inside every kind of token.
      Window window = new Window(new ByteArrayInputStream(bytes), 128 + random.nextInt(64));
      try (Rows rows = new CsvRows(Readings.opening(window, "t.csv", List.of("c1")))) {
        for (List<String> expected : table) {
          assertThat(rows.next()).as("seed %d", seed).isTrue();
          assertThat(rows.flaw()).as("seed %d", seed).isNull();
          assertThat(rows.fields().values())
              .as("seed %d", seed)
              .containsExactlyElementsOf(expected);
          assertThat(
                  CsvReader.builder().ofCsvRecord(rows.row().toString()).stream()
                      .map(CsvRecord::getFields))
              .as("seed %d", seed)
              .containsExactly(expected);
          assertThat(
                  rows.offset() < 0
                      || rows.row().sameAs(bytes, (int) rows.offset(), rows.row().length))
              .as("seed %d", seed)
              .isTrue();
        }
        assertThat(rows.next()).as("seed %d", seed).isFalse();
      }
    }
  }

  private static String cell(Random random) {
    int choices = random.nextInt(10) == 0 ? PIECES.length : 6;
    return Stream.generate(() -> PIECES[random.nextInt(choices)])
        .limit(random.nextInt(6))
        .collect(Collectors.joining());
  }

  @Test
  void spacesBelongToAKeyOnlyInQuotes() throws IOException {
    assertThat(keys("id,x\n  a ,1\n\" b \",2\n \"c\" ,3\n")).containsExactly("a", " b ", "c");
  }

  @Test
  void aRowThatIsTooWideOrCutOffIsFlawedAndTheNextIsRead() throws IOException {
    assertThat(keys("id,x\na\nb,1,2\n\"c\"d,1\ne,1,,\nf"))
        .containsExactly(
            "a",
            "has 3 cells where the header has 2",
            "has text after a closing quote (if quotes are plain characters in this file, pass"
                + " --quote none)",
            "e",
            "has 1 cells where the header has 2 and no line end, so the file is cut off");
  }

  @Test
  void anUnclosedQuoteNeverSwallowsRows() {
    assertThatThrownBy(() -> keys("id,x\na,1\nb,\"2\nc,3\n"))
        .hasMessageContaining("row 3 has a quote that is never closed");
    assertThatThrownBy(() -> keys("id,x\nb,\"2\nc,3\nd,\"4\"\n"))
        .hasMessageContaining("row 2 has a quote that is not closed on its line");
  }

  @Test
  void anEndlessRowIsRefusedAtTheLimit() {
    InputStream endless =
        new SequenceInputStream(
            new ByteArrayInputStream("id,x\na,\"".getBytes(UTF_8)),
            new InfiniteCircularInputStream("text\n".getBytes(UTF_8)));
    assertThatThrownBy(
            () ->
                new CsvRows(Readings.opening(new Window(endless, 4096), "t.csv", List.of("id")))
                    .next())
        .hasMessageContaining("row 2 has a quote that is not closed within the limit of 32 MiB");
  }

  private List<String> keys(String text) throws IOException {
    List<String> found = new ArrayList<>();
    try (Rows rows =
        RowFiles.open(
            Storage.anywhere(),
            Files.writeString(folder.resolve("t.csv"), text),
            Readings.of(List.of("id")))) {
      while (rows.next()) {
        found.add(rows.flaw() == null ? rows.value(0).toString() : rows.flaw());
      }
    }
    return found;
  }
}
