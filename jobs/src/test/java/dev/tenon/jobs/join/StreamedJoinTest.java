package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.input.Listing;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A leader that streams past its follower gives the bytes and counts that partitions give. */
class StreamedJoinTest {
  @TempDir Path dir;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("tenon.seeds", 18));
  }

  private static String table(Random random, int rows, int keys, String value) {
    return IntStream.range(0, rows)
        .mapToObj(
            row ->
                "%s,%d,%s\n"
                    .formatted(
                        random.nextInt(40) == 0 ? "" : "k" + random.nextInt(keys),
                        1_700_000_000 + row,
                        random.nextInt(40) == 0 ? "\"a,b\"" : "v" + row))
        .collect(Collectors.joining("", "id,event_time," + value + "\n", ""));
  }

  /** Returns the rows in a format, in one folder with no partitions. */
  private Path as(Format format, String csv, String name) throws IOException {
    Path folder = Files.createDirectories(dir.resolve(name));
    try (Joins joins = new Joins(Files.createDirectories(dir.resolve(name + "-made")))) {
      joins.ok(
          csv,
          "id\nabsent\n",
          "'outFormat': '%s', 'negativeRate': 1, 'mark': 'gone', 'blockRows': 150"
              .formatted(format));
      for (InputFile file : Listing.under(Storage.anywhere(), joins.out.resolve("leader"))) {
        Files.copy(file.toPath(), folder.resolve(file.toPath().getFileName()));
      }
    }
    return folder;
  }

  private static boolean wasStreamed(Joins joins) throws IOException {
    return Run.find(Storage.anywhere(), new Output(joins.out)).orElseThrow().manifest().streamed();
  }

  private static List<Object> outcome(JoinReport report) {
    return List.of(
        report.pairs(), report.negatives(), report.leader(), report.follower(), report.digest());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void bothWaysGiveTheSameInAnyBatches(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Format format = List.of(Format.PARQUET, Format.CSV, Format.TFRECORD).get(seed % 3);
    Path leader = as(format, table(random, 300, 200, "n"), "leader");
    String rows = table(random, 60, random.nextBoolean() ? 100 : 3000, "v") + "k7,1,seven\n";
    Path follower = as(random.nextInt(3) > 0 ? format : Format.CSV, rows, "follower");
    String options =
        "'negativeRate': %d, 'merge': %s, 'duplicates': '%s', 'blockRows': 160, 'memory': %%d"
            .formatted(
                random.nextInt(2),
                format != Format.TFRECORD && random.nextInt(3) > 0,
                List.of("ALL", "ALL", "FIRST", "LAST").get(random.nextInt(4)));
    long orderedBytes = random.nextBoolean() ? 2500 : 32 << 20;
    try (Joins joins = new Joins(dir, new Movement(1500, () -> 0, orderedBytes, 1 + seed * seed))) {
      JoinReport streamed = joins.ok(leader, follower, options.formatted(0));
      assertThat(wasStreamed(joins)).isTrue();
      JoinReport partitioned =
          joins.ok(leader, follower, options.formatted(0) + ", 'stats': ['gone']");
      assertThat(wasStreamed(joins)).isFalse();

      assertThat(outcome(streamed)).isEqualTo(outcome(partitioned));
    }
  }

  @Test
  void anExplanationDoesNotTellWhichWayWasChosen() throws IOException {
    Path rows = Logs.counting(dir.resolve("rows.csv"), 0, 150_000, 1);
    List<JoinExplanation> found = new ArrayList<>();
    try (Joins joins = new Joins(dir, new Movement(1 << 20, () -> 1 << 30, 1 << 20))) {
      for (String options : List.of("", ", 'stats': ['gone'], 'memory': 1048576")) {
        joins.ok(rows, rows, "'key': ['example_id']" + options);
        assertThat(wasStreamed(joins)).isEqualTo(options.isEmpty());
        assertThat(
                Run.find(Storage.anywhere(), new Output(joins.out))
                        .orElseThrow()
                        .manifest()
                        .partitions()
                        .size()
                    > 1)
            .isEqualTo(!options.isEmpty());
        found.add(JoinExplanation.of(Storage.anywhere(), joins.out, List.of("k19000")));
      }
    }
    assertThat(found.get(1)).isEqualTo(found.get(0));
    assertThat(found.get(1).leader())
        .extracting(JoinExplanation.Found::index)
        .containsExactly(19_000L);
  }

  @Test
  void aLargeFlatCsvKeepsItsWholeOrderWhereRangesBeginInsideQuotes() throws IOException {
    String decoys = "k1,x\n".repeat(300);
    String leader =
        IntStream.range(0, 6)
            .mapToObj(row -> "k%d,\"\n%s\"\n".formatted(5 - row, decoys))
            .collect(Collectors.joining("", "id,text\n", ""));
    try (Joins joins = new Joins(dir, new Movement(700, () -> 0, 700))) {
      joins.ok(leader, "id,v\nk1,a\nk2,b\nk5,c\n", "'merge': true, 'drop': ['text']");

      assertThat(joins.rows("merged"))
          .containsExactly("{'id':'k5','v':'c'}", "{'id':'k2','v':'b'}", "{'id':'k1','v':'a'}");
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5, 1})
  void littleMemoryGivesAnOrderedJoinMorePartitionsUnlessTheyDrawItsNegatives(double rate)
      throws IOException {
    Random random = new Random(1);
    Path leader = Files.writeString(dir.resolve("l.csv"), table(random, 5000, 90_000, "n"));
    Path follower =
        Files.writeString(
            dir.resolve("f.csv"),
            table(random, 120_000, 90_000, "v").replaceAll("\nk(?=\\d*[1-9],)", "\nK"));
    String options = "'negativeRate': " + rate + ", 'stats': ['gone'], 'memory': ";

    try (Joins joins = new Joins(dir, new Movement(64 << 20, () -> 1 << 30, 2500))) {
      JoinReport roomy = joins.ok(leader, follower, options + 0);
      JoinReport tight = joins.ok(leader, follower, options + (1 << 20));

      assertThat(tight).isEqualTo(roomy);
      assertThat(tight.warnings()).anyMatch(warning -> warning.contains("letter case"));
      assertThat(
              Run.find(Storage.anywhere(), new Output(joins.out))
                      .orElseThrow()
                      .manifest()
                      .partitions()
                      .size()
                  > 1)
          .isEqualTo(rate != 0.5);
    }
  }

  @Test
  void aFollowerThatTurnsOutTooLargeGoesToPartitions() throws IOException {
    String keys =
        IntStream.range(0, 60_000)
            .mapToObj(row -> row + "\n")
            .collect(Collectors.joining("", "id\n", ""));
    try (Joins joins = new Joins(dir)) {
      assertThat(joins.ok("id\n7\n59999\n60000\n", keys, "'memory': 1048576").pairs()).isEqualTo(2);
      assertThat(wasStreamed(joins)).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CSV", "PARQUET"})
  void aTableGrowsIfItsLaterRowsAreShorterThanItsFirst(Format format) throws IOException {
    Random random = new Random(1);
    String rows =
        IntStream.range(0, 3000)
            .mapToObj(
                row ->
                    "k%d,%s\n"
                        .formatted(
                            row,
                            row < 150
                                ? new BigInteger(2000, random).toString(36) + "z"
                                : "v" + row))
            .collect(Collectors.joining("", "id,v\n", ""));
    Path follower = as(format, rows, "follower");
    try (Joins joins = new Joins(dir, new Movement(16_000, () -> 0))) {
      joins.ok(
          "id\nk2999\nk150\n",
          follower,
          "'merge': true, 'options': {'follower': {'select': ['v']}}");
      assertThat(wasStreamed(joins)).isTrue();
      assertThat(joins.rows("merged"))
          .containsExactly("{'id':'k2999','v':'v2999'}", "{'id':'k150','v':'v150'}");
    }
  }

  @Test
  void aFollowerThatDiffersBetweenTwoLoadsIsJoinedAnew() throws IOException {
    Path follower = Files.writeString(dir.resolve("f.csv"), "id,v\nk1,old\nk900,old\n");
    String leader =
        IntStream.range(0, 1000)
            .mapToObj(row -> "k" + row + "\n")
            .collect(Collectors.joining("", "id\n", ""));
    try (Joins joins = new Joins(dir, new Movement(1000, () -> 0, 1000))) {
      joins.ok(leader, follower, "'merge': true");
      Path out = joins.out;
      Run run = Run.find(Storage.anywhere(), new Output(out)).orElseThrow();
      Files.delete(run.report());
      Files.delete(run.joinedFile(0));
      FileTime time = Files.getLastModifiedTime(follower);
      Files.setLastModifiedTime(Files.writeString(follower, "id,v\nk1,new\nk900,new\n"), time);

      joins.ok(
          Path.of(run.manifest().leader().get(0).path()),
          follower,
          Map.of("merge", true, "out", out.toString()));

      assertThat(joins.rows("merged"))
          .containsExactly("{'id':'k1','v':'new'}", "{'id':'k900','v':'new'}");
    }
  }

  @Test
  void aFollowerInFoldersIsConvertedWithTheColumnsOfAllItsPartitions() throws IOException {
    for (int partition = 0; partition < 2; partition++) {
      String file = "partition_000" + partition + "/rows";
      Logs.write(dir.resolve("leader/" + file + ".csv"), "id\nk" + partition + "\n");
      Logs.write(
          dir.resolve("follower/" + file + ".jsonl"),
          "{\"id\":\"k%d\",\"v%<d\":1}\n".formatted(partition));
    }
    try (Joins joins = new Joins(dir)) {
      assertThat(
              joins
                  .ok(dir.resolve("leader"), dir.resolve("follower"), "'merge': true")
                  .partitions())
          .isEqualTo(2);
      assertThat(joins.rows("merged"))
          .hasSize(2)
          .allMatch(row -> row.contains("v0") && row.contains("v1"));
    }
  }

  @Test
  void aKeyOfAStreamedLeaderIsStillNamedAsTheLikelyCause() throws IOException {
    try (Joins joins = new Joins(dir)) {
      assertThat(joins.ok("id\nAbc\n", "id\nabc\n", "").warnings())
          .anyMatch(text -> text.contains("letter case"));
      assertThat(wasStreamed(joins)).isTrue();
    }
  }

  @Test
  void theFoldersOfAnOutputInTheLeadersOrderAreNotTakenToLieByKey() throws IOException {
    List<String> keys = IntStream.range(0, 400).mapToObj(key -> "key-" + key + "\n").toList();
    List<String> reversed = new ArrayList<>(keys);
    Collections.reverse(reversed);
    String rising = "id\n" + String.join("", keys);
    try (Joins joins = new Joins(dir, new Movement(1000, () -> 0, 1000))) {
      assertThat(joins.ok(rising, rising, "").partitions()).isGreaterThan(1);
      Path leader = joins.out.resolve("leader/data_block");
      joins.ok("id\n" + String.join("", reversed), rising, "");

      assertThat(joins.ok(leader, joins.out.resolve("leader/data_block"), "").pairs())
          .isEqualTo(400);
    }
  }
}
