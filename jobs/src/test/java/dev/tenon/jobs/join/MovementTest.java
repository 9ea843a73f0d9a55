package dev.tenon.jobs.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.JobView;
import dev.tenon.api.TenonException;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.input.Listing;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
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

  private record Row(String key, String name, ByteString filler) {}

  private static Movement inPlace(long rangeBytes) {
    return new Movement(rangeBytes, () -> Long.MAX_VALUE);
  }

  private static Movement shuffled(long rangeBytes) {
    return new Movement(rangeBytes, () -> 0);
  }

  private static byte[] encode(Format format, Row row) {
    if (format == Format.CSV) {
      return (row.key()
              + ","
              + row.name()
              + ",\""
              + row.filler().toStringUtf8().replace("\"", "\"\"")
              + "\"\n")
          .getBytes(UTF_8);
    }
    return Logs.frame(
        Logs.example(
            Map.of(
                "example_id",
                row.key(),
                "name",
                row.name(),
                "filler",
                row.filler().toByteArray())));
  }

  /**
   * Each row's filler holds whole rows, which a reader that starts inside it would take for real.
   */
  private static List<Row> rows(Format format, Random random, int count, int mostDecoys) {
    List<Row> rows = new ArrayList<>();
    for (int number = 0; number < count; number++) {
      ByteArrayOutputStream filler = new ByteArrayOutputStream();
      for (int left = random.nextInt(mostDecoys + 1); left > 0; left--) {
        String key = "k" + random.nextInt(count);
        filler.writeBytes(
            format == Format.CSV
                ? ("\n" + key + ",decoy,x").getBytes(UTF_8)
                : encode(format, new Row(key, "decoy", ByteString.copyFromUtf8("x"))));
      }
      rows.add(
          new Row(
              "k" + random.nextInt(count),
              "row" + number,
              ByteString.copyFrom(filler.toByteArray())));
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

  private JobView run(Movement movement, JoinSpec spec, long memory) {
    try (JobRunner runner = new JobRunner(new JoinJob(movement, Storage::new), dir, 2, memory)) {
      return runner.run(spec.request());
    }
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void everyWayGivesThePairsOfNestedLoopsAndTheSameBytes(Format format) throws IOException {
    boolean guessedWrongly = false;
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      // The first seed's files are large enough for rows to be picked from where they lie.
      int count = List.of(2500, 12, 60, 60).get(seed);
      // The second seed's rows are longer than a range, and than the sample that a guess is made
      // from.
      List<Row> leaders = rows(format, random, count, List.of(100, 40_000, 0, 50).get(seed));
      List<Row> followers = rows(format, random, count, seed == 0 ? 100 : 8);
      if (seed == 2) {
        // In CSV, such a file reads as well with the quotes taken the other way round.
        leaders.replaceAll(
            row -> new Row(row.key(), row.name(), ByteString.copyFromUtf8("\nk1,decoy,")));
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
      JoinReport report = JobRunner.report(run(WHOLE, whole, MEMORY));
      List<String> left = Logs.column(Path.of(whole.out(), "leader"), "name");
      List<String> right = Logs.column(Path.of(whole.out(), "follower"), "name");
      assertThat(
              IntStream.range(0, left.size())
                  .mapToObj(at -> left.get(at) + right.get(at))
                  .sorted()
                  .toList())
          .isEqualTo(expected.stream().sorted().toList());
      long rangeBytes = Files.size(dir.resolve("l/b")) / (5 + random.nextInt(20));
      for (JobView join :
          List.of(
              run(inPlace(rangeBytes), spec(), MEMORY),
              run(shuffled(rangeBytes), spec(), seed % 2 == 0 ? 200_000 : MEMORY))) {
        assertThat(JobRunner.report(join)).as("seed %d", seed).isEqualTo(report);
        guessedWrongly |= join.stages().size() > 2;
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
                    at ->
                        new Row(
                            "k" + at, "row", ByteString.copyFromUtf8("\nk,decoy,x".repeat(at % 3))))
                .toList());
    write("f/a", Format.CSV, rows);
    rows.set(250, rows.get(140));
    write("l/a", Format.CSV, rows);
    assertThat(
            run(shuffled(500), spec().with("duplicates", JoinSpec.Duplicates.ERROR), MEMORY)
                .failure()
                .message())
        .contains("row 142", "row 252");
    rows.set(200, new Row("", "row", ByteString.EMPTY));
    write("l/a", Format.CSV, rows);
    assertThat(JobRunner.report(run(inPlace(500), spec(), MEMORY)).warnings())
        .singleElement()
        .asString()
        .contains("null or empty key", "row 202");
    assertThat(
            JobRunner.report(run(inPlace(500), spec().with("skipInvalid", true), MEMORY))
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
    WatchedDisk disk = new WatchedDisk();
    List<Long> shuffleFiles = new ArrayList<>();
    disk.beforePublishing =
        file -> {
          if (file.getFileName().toString().matches("partition_.*json|report.json")) {
            shuffleFiles.add(
                Logs.names(Path.of(spec.out())).stream()
                    .filter(name -> name.contains(".rows-"))
                    .count());
          }

          if (file.endsWith("report.json")) {
            throw new TenonException(ErrorCode.CONFLICT, "Stopped.");
          }
        };
    try (JobRunner runner = new JobRunner(disk.job(shuffled(1000)), dir, 1, MEMORY)) {
      assertThat(runner.run(spec.request()).failure()).isNotNull();
    }
    long all = shuffleFiles.get(0);
    assertThat(all).isPositive();
    assertThat(shuffleFiles).containsExactly(all, all * 2 / 3, all / 3, 0L);

    Files.delete(Listing.under(Storage.anywhere(), Path.of(spec.out(), "leader")).get(0).toPath());
    assertThat(JobRunner.report(run(WHOLE, spec, MEMORY)))
        .isEqualTo(JobRunner.report(run(WHOLE, spec(), MEMORY)));
    Logs.assertVerified(Path.of(spec.out()));
  }

  /** Returns the bytes that matching has written, in a join that keeps the leader's whole order. */
  private long matchedInOrder(List<Row> followers, JoinReport expected) throws IOException {
    write("f/a", Format.TFRECORD, followers);
    // With this option the join is not streamed.
    JobView large =
        run(
            new Movement(1 << 20, () -> 0, 1 << 20),
            spec().with("partitions", 0).with("skipInvalid", true),
            MEMORY);

    assertThat(JobRunner.report(large)).isEqualTo(expected);
    return large.result().as(JoinReport.class).stages().stream()
        .filter(stage -> stage.name().equals("match"))
        .mapToLong(JoinReport.Stage::bytesWritten)
        .sum();
  }

  @Test
  void aLargeFollowersRowsAreSentOnlyWhereTheyLieScattered() throws IOException {
    ByteString filler = ByteString.copyFromUtf8("x".repeat(800));
    List<Row> rows =
        IntStream.range(0, 21_000).mapToObj(at -> new Row("k" + at, "row" + at, filler)).toList();
    write("l/a", Format.TFRECORD, rows);
    long size = Files.size(dir.resolve("l/a"));
    List<Row> scattered = new ArrayList<>(rows);
    Collections.shuffle(scattered, new Random(1));

    write("f/a", Format.TFRECORD, rows);
    JoinReport streamed =
        JobRunner.report(
            run(new Movement(1L << 30, () -> 0, 1 << 20), spec().with("partitions", 0), MEMORY));

    assertThat(streamed.pairs()).isEqualTo(rows.size());
    assertThat(matchedInOrder(rows, streamed)).isLessThan(size / 5);
    assertThat(matchedInOrder(scattered, streamed)).isGreaterThan(size);
  }
}
