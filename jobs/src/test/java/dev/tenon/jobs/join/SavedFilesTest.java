package dev.tenon.jobs.join;

import static dev.tenon.testing.JobRun.join;
import static dev.tenon.testing.Logs.assertSameBytes;
import static dev.tenon.testing.Logs.column;
import static dev.tenon.testing.Logs.files;
import static dev.tenon.testing.Logs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.testing.JobRun;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them give the blocks of a clean one, or an error that names the way out. */
class SavedFilesTest {
  private static final String CLEAN = "id,at,note\na,1709373600,\"x,y\"\nb,1709373600,\"é\nz\"\n";

  @TempDir Path dir;

  private JobRun joined(Object leader, String out, Object... options) throws IOException {
    return join(
        leader,
        write(dir.resolve("f.csv"), "id,at\nb,1709373600\na,1709373600\n"),
        dir.resolve(out),
        "key",
        List.of("id"),
        "time",
        "at",
        "joiner",
        "STREAM",
        "window",
        0,
        List.of(options));
  }

  static Stream<String> forms() {
    return Stream.of(
        "\uFEFF" + CLEAN,
        CLEAN.replace("\"\n", "\"\r\n").replace("note\n", "note\r\n"),
        CLEAN.replace("\"\n", "\"\r").replace("note\n", "note\r"),
        CLEAN.strip(),
        CLEAN.replace(',', ';').replace("\"x;y\"", "x,y"),
        CLEAN.replace(',', '\t').replace("x\ty", "x,y"),
        "sep=|\n" + CLEAN.replace(',', '|').replace("x|y", "x,y"),
        CLEAN.replace("id,at,note", " id , \"at\",\"note\" "),
        "Clicks, March,\n\n" + CLEAN,
        CLEAN.replace("\nb", "\n\n,,\n  \nb") + ",,\n\n");
  }

  @ParameterizedTest
  @MethodSource("forms")
  void aFormGivesTheSameBytes(String text) throws IOException {
    assertThat(joined(write(dir.resolve("clean.csv"), CLEAN), "clean").report().pairs())
        .isEqualTo(2);
    joined(write(dir.resolve("saved.csv"), text), "saved").ok();
    assertSameBytes(dir.resolve("saved"), dir.resolve("clean"));
  }

  @Test
  void theNextFileMayOrderAndCaseItsColumnsDifferently() throws IOException {
    write(dir.resolve("l/1.csv"), "ID,At,Note\na,1709373600,x\n");
    write(dir.resolve("l/2.csv"), "note;at;id\ny;1709373600;b\n");
    joined(dir.resolve("l"), "out").ok();
    assertThat(Files.readString(files(dir.resolve("out/leader")).get(0)))
        .isEqualTo("ID,At,Note,joined\r\na,1709373600,x,1\r\nb,1709373600,y,1\r\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16"})
  void anotherEncodingIsNeverGuessed(String encoding) throws IOException {
    Path file = Files.writeString(dir.resolve("l.csv"), CLEAN, Charset.forName(encoding));
    join(file, file, dir.resolve("out"), "key", List.of("id")).refused("--encoding");
    join(file, file, dir.resolve("out"), "key", List.of("id"), "encoding", encoding).ok();
    assertThat(column(dir.resolve("out/leader"), "note")).containsExactly("x,y", "é\nz");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1709373600000",
        "1709373600.0",
        "20240302100000",
        "2024-03-02T10:00:00Z",
        "2024-03-02 10:00",
        "2024-03-02T18:00:00.000+08:00",
        "2024-03-02 05:00:00-0500",
        " 2024/3/2 10:00:00 UTC"
      })
  void everyFormOfATimeIsTheSameInstant(String time) throws IOException {
    assertThat(
            joined(write(dir.resolve("l.csv"), "id,at\na," + time + "\n"), "out").report().pairs())
        .isOne();
  }

  @Test
  void datesAndZonesAreAsGivenAndAnAmbiguousDateIsRefused() throws IOException {
    assertThat(
            joined(
                    write(dir.resolve("l.csv"), "id,at\na,20240302\nb,2024-03-02\n"),
                    "zone",
                    "zone",
                    "-10:00")
                .report()
                .pairs())
        .isEqualTo(2);
    joined(write(dir.resolve("l.csv"), "id,at\na,45353.5\n"), "out")
        .refused("'45353.5'", "--time-format");
    Path ambiguous = write(dir.resolve("l.csv"), "id,at\na,02/03/2024\n");
    joined(ambiguous, "out").refused("row 2", "'02/03/2024'", "--time-format");
    join(
            ambiguous,
            ambiguous,
            dir.resolve("out"),
            "key",
            List.of("id"),
            "time",
            "at",
            "joiner",
            "STREAM",
            "timeFormat",
            "dd/MM/yyyy")
        .ok();
    assertThat(files(dir.resolve("out/leader")).get(0).toString())
        .endsWith("1709337600-1709337600.data");
  }
}
