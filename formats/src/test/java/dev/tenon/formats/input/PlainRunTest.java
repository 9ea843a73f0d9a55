package dev.tenon.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.InputSpec;
import dev.tenon.formats.rows.PlainRun;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.tfrecord.TfRecord;
import dev.tenon.storage.Storage;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tensorflow.proto.Example;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;

/** Rows that are taken in runs are those that are read one by one. */
class PlainRunTest {
  private static final List<String> ODD_CELLS =
      List.of("", " ", " x ", "NULL", "\\N", "\"a,b\"", "\"two\nlines\"", "é", "a\tb", "b", "!#");
  private static final List<String> ODD_LINES =
      List.of("", ",,,", "a,b,c,d", "\uFEFFa,b,c,d", "1,2", "1,2,3,4,5");

  @TempDir Path dir;

  private static String csv(Random random) {
    String end = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
    return IntStream.range(0, 200)
        .mapToObj(
            row ->
                random.nextInt(30) == 0
                    ? ODD_LINES.get(random.nextInt(ODD_LINES.size()))
                    : Stream.generate(
                            () ->
                                random.nextInt(25) == 0
                                    ? ODD_CELLS.get(random.nextInt(ODD_CELLS.size()))
                                    : "7".repeat(1 + random.nextInt(20)))
                        .limit(4)
                        .collect(Collectors.joining(",")))
        .collect(Collectors.joining(end, "a,b,c,d" + end, random.nextBoolean() ? end : ""));
  }

  private static byte[] examples(Random random) {
    Bytes all = new Bytes();
    for (int row = 0; row < 200; row++) {
      Features.Builder features = Features.newBuilder();
      for (String name : List.of("a", "b", "c", "d")) {
        Feature.Builder feature = Feature.newBuilder();
        switch (random.nextInt(random.nextInt(10) == 0 ? 5 : 2)) {
          case 0 -> feature.getInt64ListBuilder().addValue(random.nextLong() >> random.nextInt(64));
          case 1 -> feature.getBytesListBuilder().addValue(ByteString.copyFromUtf8("v" + row));
          case 2 -> random.longs(5).forEach(feature.getInt64ListBuilder()::addValue);
          case 3 -> feature.getFloatListBuilder().addValue(1.5f);
          default -> {
            continue;
          }
        }
        features.putFeature(name, feature.build());
      }
      all.put(TfRecord.frame(Example.newBuilder().setFeatures(features).build().toByteArray()));
    }
    return all.copy();
  }

  private static String line(long number, long offset, Slice row, List<String> values) {
    return number + " " + offset + " " + Arrays.hashCode(row.copy()) + " " + values;
  }

  /** With no room for runs, it reads all rows one by one. It returns how many came in runs. */
  private static int read(Path file, List<String> wanted, int most, List<String> lines)
      throws IOException {
    int inRuns = 0;
    try (Rows rows = RowFiles.open(Storage.anywhere(), file, Reading.of(InputSpec.USUAL, wanted))) {
      while (true) {
        PlainRun run = most == 0 ? null : rows.peek(most);
        if (run != null) {
          for (int row = 0; row < run.size; row++) {
            List<String> values = new ArrayList<>();
            for (int column = 0; column < wanted.size(); column++) {
              values.add(run.value(column, row, new Slice(), new Bytes()).toString());
            }
            long offset = run.offset + run.rows.starts[row];
            lines.add(
                line(rows.number() + 1 + row, offset, run.rows.view(row, new Slice()), values));
          }
          inRuns += run.size;
          rows.skip(run);
        } else if (!rows.next()) {
          return inRuns;
        } else if (rows.flaw() != null) {
          lines.add(rows.number() + " " + rows.flaw());
        } else {
          List<String> values =
              IntStream.range(0, wanted.size())
                  .mapToObj(column -> String.valueOf(rows.value(column)))
                  .toList();
          lines.add(line(rows.number(), rows.offset(), rows.row(), values));
        }
      }
    }
  }

  @Test
  void runsHaveTheSameRowsNumbersOffsetsAndValues() throws IOException {
    int[] inRuns = new int[2];
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed * 7919L);
      Path file =
          Files.write(
              dir.resolve("rows"), seed % 2 == 0 ? csv(random).getBytes(UTF_8) : examples(random));
      List<String> wanted = new ArrayList<>(List.of("a", "b", "c", "d"));
      Collections.shuffle(wanted, random);
      wanted = wanted.subList(0, 1 + random.nextInt(4));
      List<String> expected = new ArrayList<>();
      List<String> found = new ArrayList<>();
      read(file, wanted, 0, expected);
      inRuns[seed % 2] += read(file, wanted, 1 + random.nextInt(40), found);

      assertThat(found).as("seed %d", seed).isEqualTo(expected);
    }
    assertThat(Math.min(inRuns[0], inRuns[1])).isGreaterThan(5000);
  }

  @Test
  void aByteThatTheEncodingLacksIsRefusedByNameInARunToo() throws IOException {
    byte[] bytes = ("a,b\n" + "1234567,1234567\n".repeat(60_000)).getBytes(UTF_8);
    bytes[bytes.length - 2] = (byte) 0x81;
    Path file = Files.write(dir.resolve("japanese.csv"), bytes);
    Reading reading = Reading.of(InputSpec.USUAL.with("encoding", "Shift_JIS"), List.of("a"));

    try (Rows rows = RowFiles.open(Storage.anywhere(), file, reading)) {
      assertThatThrownBy(
              () -> {
                for (PlainRun run; (run = rows.peek(PlainRun.ROWS)) != null; ) {
                  rows.skip(run);
                }
              })
          .isInstanceOf(TenonException.class)
          .hasMessageContainingAll("japanese.csv", "--encoding");
    }
  }
}
