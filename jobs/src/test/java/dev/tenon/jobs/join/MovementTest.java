package dev.tenon.jobs.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.CodedOutputStream;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.join.scan.Movement;
import dev.tenon.records.input.Listing;
import dev.tenon.records.input.RowFiles;
import dev.tenon.records.rows.Reading;
import dev.tenon.records.rows.Rows;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However input is cut and rows are moved, the output is the same. */
class MovementTest {
  private static final long MEMORY = 64 << 20;
  private static final Movement WHOLE = new Movement(1L << 30, () -> Long.MAX_VALUE);
  @TempDir Path dir;
  private int outputs;

  private record Row(String key, String name, byte[] filler) {}

  private static Movement inPlace(long rangeBytes) {
    return new Movement(rangeBytes, () -> Long.MAX_VALUE);
  }

  private static Movement shuffled(long rangeBytes) {
    return new Movement(rangeBytes, () -> 0);
  }

  private static byte[] field(int number, byte[]... parts) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    Stream.of(parts).forEach(content::writeBytes);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    out.writeByteArray(number, content.toByteArray());
    out.flush();
    return bytes.toByteArray();
  }

  private static byte[] feature(String name, byte[] value) throws IOException {
    return field(1, field(1, name.getBytes(UTF_8)), field(2, field(1, field(1, value))));
  }

  private static int maskedCrc(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8;
  }

  private static byte[] encode(Format format, Row row) throws IOException {
    if (format == Format.CSV) {
      return (row.key()
              + ","
              + row.name()
              + ",\""
              + new String(row.filler(), UTF_8).replace("\"", "\"\"")
              + "\"\n")
          .getBytes(UTF_8);
    }
    byte[] example =
        field(
            1,
            feature("example_id", row.key().getBytes(UTF_8)),
            feature("name", row.name().getBytes(UTF_8)),
            feature("filler", row.filler()));
    ByteBuffer frame = ByteBuffer.allocate(example.length + 16).order(ByteOrder.LITTLE_ENDIAN);
    frame.putLong(example.length).putInt(maskedCrc(frame.array(), 8));
    return frame.put(example).putInt(maskedCrc(example, example.length)).array();
  }

  /**
   * Each row's filler holds whole rows, which a reader that starts inside it would take for real.
   */
  private static List<Row> rows(Format format, Random random, int count, int mostDecoys)
      throws IOException {
    List<Row> rows = new ArrayList<>();
    for (int number = 0; number < count; number++) {
      ByteArrayOutputStream filler = new ByteArrayOutputStream();
      for (int left = random.nextInt(mostDecoys + 1); left > 0; left--) {
        String key = "k" + random.nextInt(count);
        filler.writeBytes(
            format == Format.CSV
                ? ("\n" + key + ",decoy,x").getBytes(UTF_8)
                : encode(format, new Row(key, "decoy", new byte[1])));
      }
      rows.add(new Row("k" + random.nextInt(count), "row" + number, filler.toByteArray()));
    }
    return rows;
  }

  private void write(String name, Format format, List<Row> rows) throws IOException {
    Files.createDirectories(dir.resolve(name).getParent());
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(dir.resolve(name)))) {
      out.write((format == Format.CSV ? "example_id,name,filler\n" : "").getBytes(UTF_8));
      for (Row row : rows) {
        out.write(encode(format, row));
      }
    }
  }

  private JoinSpec spec() {
    return JoinSpec.of(
            dir.resolve("l").toString(),
            dir.resolve("f").toString(),
            dir.resolve("out" + outputs++).toString())
        .with("partitions", 3);
  }

  private static List<String> names(JoinSpec spec, String side) throws IOException {
    List<String> names = new ArrayList<>();
    for (InputFile file : Listing.under(Storage.anywhere(), Path.of(spec.out(), side))) {
      try (Rows rows =
          RowFiles.open(
              Storage.anywhere(),
              file.toPath(),
              new Reading(null, "UTF-8", List.of("name"), 1, List.of()))) {
        while (rows.next()) {
          names.add(rows.value(0).toString());
        }
      }
    }
    return names;
  }

  private static List<Path> shuffleFiles(JoinSpec spec) throws IOException {
    try (Stream<Path> files = Files.walk(Path.of(spec.out()))) {
      return files.filter(file -> file.getFileName().toString().contains(".rows-")).toList();
    }
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void everyWayGivesThePairsOfNestedLoopsAndTheSameBytes(Format format) throws IOException {
    boolean guessedWrongly = false;
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(seed);
      // The first seed's files are large enough for rows to be picked from where they lie.
      int count = List.of(2500, 12, 60, 60, 60, 60).get(seed);
      // The second seed's rows are longer than a range, and than the sample that a guess is made
      // from.
      List<Row> leaders =
          rows(format, random, count, List.of(100, 40_000, 0, 10, 50, 100).get(seed));
      List<Row> followers = rows(format, random, count, seed == 0 ? 100 : 8);
      if (seed == 2) {
        // In CSV, such a file reads as well with the quotes taken the other way round.
        leaders.replaceAll(row -> new Row(row.key(), row.name(), "\nk1,decoy,".getBytes(UTF_8)));
      }
      write("l/a", format, leaders.subList(0, 2));
      write("l/b", format, leaders.subList(2, count - 2));
      write("l/c", format, leaders.subList(count - 2, count));
      write("f/a", format, followers);
      List<String> expected = new ArrayList<>();
      for (Row leader : leaders) {
        for (Row follower : followers) {
          if (leader.key().equals(follower.key())) {
            expected.add(leader.name() + follower.name());
          }
        }
      }
      JoinSpec whole = spec();
      JoinReport report = new InProcessJoin(WHOLE, whole, MEMORY).run();
      List<String> left = names(whole, "leader");
      List<String> right = names(whole, "follower");
      assertThat(
              IntStream.range(0, left.size())
                  .mapToObj(at -> left.get(at) + right.get(at))
                  .sorted()
                  .toList())
          .isEqualTo(expected.stream().sorted().toList());
      long rangeBytes = Files.size(dir.resolve("l/b")) / (5 + random.nextInt(20));
      for (InProcessJoin join :
          List.of(
              new InProcessJoin(inPlace(rangeBytes), spec(), MEMORY),
              new InProcessJoin(shuffled(rangeBytes), spec(), seed % 2 == 0 ? 200_000 : MEMORY))) {
        assertThat(join.run()).as("seed %d", seed).isEqualTo(report);
        guessedWrongly |= join.stages.size() > 2;
      }
    }
    assertThat(guessedWrongly).isTrue();
  }

  @Test
  void rowsInLaterRangesAreNamedByTheirNumberInTheFile() throws IOException {
    List<Row> rows =
        new ArrayList<>(
            IntStream.range(0, 300)
                .mapToObj(
                    at -> new Row("k" + at, "row", "\nk,decoy,x".repeat(at % 3).getBytes(UTF_8)))
                .toList());
    write("f/a", Format.CSV, rows);
    rows.set(250, rows.get(140));
    write("l/a", Format.CSV, rows);
    assertThatThrownBy(
            new InProcessJoin(
                    shuffled(500), spec().with("duplicates", JoinSpec.Duplicates.ERROR), MEMORY)
                ::run)
        .hasMessageContaining("row 142")
        .hasMessageContaining("row 252");
    rows.set(200, new Row("", "row", new byte[0]));
    write("l/a", Format.CSV, rows);
    assertThatThrownBy(new InProcessJoin(inPlace(500), spec(), MEMORY)::run)
        .hasMessageContaining("row 202");
    assertThat(
            new InProcessJoin(inPlace(500), spec().with("skipInvalid", true), MEMORY)
                .run()
                .warnings())
        .singleElement()
        .asString()
        .contains("Skipped 1 invalid", "row 202");
  }

  @Test
  void shuffledRowsGoWhenTheirPartitionsEndAndComeBackIfABlockIsLost() throws IOException {
    write("l/a", Format.CSV, rows(Format.CSV, new Random(1), 200, 5));
    write("f/a", Format.CSV, rows(Format.CSV, new Random(2), 200, 5));
    JoinSpec spec = spec();
    InProcessJoin first = new InProcessJoin(shuffled(1000), spec, MEMORY);
    first.runStage();
    assertThat(shuffleFiles(spec)).isNotEmpty();
    while (!first.stages.contains("join")) {
      first.runStage();
    }
    assertThat(shuffleFiles(spec)).isEmpty();

    Files.delete(Listing.under(Storage.anywhere(), Path.of(spec.out(), "leader")).get(0).toPath());
    assertThat(new InProcessJoin(WHOLE, spec, MEMORY).run())
        .isEqualTo(new InProcessJoin(WHOLE, spec(), MEMORY).run());
    assertThat(
            Verification.of(Storage.anywhere(), List.of(Path.of(spec.out())), List.of("example_id"))
                .problems())
        .isEmpty();
  }
}
