package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.InputSpec;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.scan.Movement;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.input.Listing;
import dev.tenon.formats.input.RowFiles;
import dev.tenon.formats.rows.Reading;
import dev.tenon.formats.rows.Rows;
import dev.tenon.formats.rows.Values;
import dev.tenon.jobs.explain.JoinExplanation;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.storage.Storage;
import dev.tenon.testing.JobRun;
import dev.tenon.testing.JobRunner;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Parquet's own ways through a join: the leader's whole order, row groups, and files that differ.
 */
class ParquetJoinTest {
  private static final String IDS = "id,y\na,1\nb,0\nc,1\n";

  @TempDir Path dir;

  /** The folder of these rows as Parquet, in their order. */
  private static Path parquet(Joins joins, String csv, String options) throws IOException {
    joins.ok(csv, "id\n", "'negativeRate': 1, 'mark': 'none', 'outFormat': 'PARQUET'" + options);
    return joins.out.resolve("leader");
  }

  private static String log(Random random, int rows) {
    return IntStream.range(0, rows)
        .mapToObj(
            at ->
                (random.nextInt(20) == 0 ? "" : "k" + random.nextInt(rows))
                    + ","
                    + random.nextInt(50)
                    + ","
                    + at
                    + "\n")
        .collect(Collectors.joining("", "id,t,n\n", ""));
  }

  @Test
  void anOrderedOutputHasTheRowsOfOnePartitionInAnyLayout() throws IOException {
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      try (Joins joins =
          new Joins(
              Files.createDirectory(dir.resolve("seed" + seed)),
              new Movement(2000, () -> 0, 3000))) {
        Path leader =
            parquet(joins, log(random, 400), ", 'blockRows': " + (20 + random.nextInt(200)));
        String follower = log(random, 400);
        String options =
            List.of(
                        "'duplicates': 'ALL'",
                        "'duplicates': 'LAST'",
                        "'joiner': 'STREAM', 'window': 9000",
                        "'joiner': 'ATTRIBUTION', 'window': 9000")
                    .get(seed % 4)
                + ", 'time': 't', 'negativeRate': 0.5, 'where': 'n % 7 > 0', 'blockRows': 50,"
                + " 'merge': "
                + (seed < 4);
        String side = seed < 4 ? "merged" : "follower";
        JoinReport whole = joins.ok(leader, follower, options + ", 'partitions': 1");
        List<String> expected = joins.rows(side);
        JoinReport ordered = joins.ok(leader, follower, options);
        assertThat(ordered.partitions()).isGreaterThan(1);
        assertThat(joins.rows(side))
            .as("seed %d", seed)
            .hasSizeGreaterThan(100)
            .isEqualTo(expected);
        assertThat(List.of(ordered.leader(), ordered.follower(), ordered.windows()))
            .isEqualTo(List.of(whole.leader(), whole.follower(), whole.windows()));
      }
    }
  }

  @Test
  void pagesAreCopiedWhereEachRowIsWrittenOnceAndGiveTheSameRows() throws IOException {
    try (Joins joins = new Joins(dir, new Movement(2000, () -> 0, 6000))) {
      Path leader = parquet(joins, log(new Random(1), 400), ", 'blockRows': 30");
      String follower = log(new Random(2), 400);
      for (String choice :
          List.of(
              "'drop': ['t']",
              "'select': ['n', 'id']",
              "'types': {'t': 'text'}",
              "'where': 'n <> 200'",
              "'where': 'n >= 90'")) {
        String options =
            "'merge': true, 'negativeRate': 1, 'duplicates': 'FIRST', 'blockRows': 70, " + choice;
        joins.ok(leader, follower, options + ", 'partitions': 1");
        List<String> expected = joins.rows("merged");
        joins.ok(leader, follower, options);
        assertThat(joins.rows("merged")).as(choice).isEqualTo(expected);
        // Such a block has whole row groups. The last filter leaves just one in the first range.
        assertThat(
                MetaFile.read(
                        Storage.anywhere(),
                        joins.out.resolve(
                            "_merged_blocks/partition_0000/joined.partition_0000.00000000.meta"))
                    .getRows())
            .as(choice)
            .isEqualTo(choice.contains("90") ? 30 : 60);
      }
    }
  }

  @Test
  void theFolderHoldsNothingButTheTableAndALostBlockIsWrittenAgain() throws IOException {
    try (Joins joins = new Joins(dir)) {
      Path leader = parquet(joins, "id,x\nc,1\nq,2\na,3\n", "");
      Path follower = Logs.write(dir.resolve("ids"), IDS);
      String options =
          "'merge': true, 'negativeRate': 1, 'blockRows': 2, 'out': '" + dir.resolve("out") + "'";
      JoinReport report = joins.ok(leader, follower, options);
      List<String> names = Logs.names(joins.out.resolve("merged"));
      assertThat(names)
          .filteredOn(name -> !name.startsWith("_"))
          .hasSize(2)
          .allMatch(name -> name.matches("[^/]+\\.parquet"));
      assertThat(
              JoinExplanation.of(Storage.anywhere(), joins.out, List.of("a"))
                  .follower()
                  .get(0)
                  .fate())
          .isEqualTo("matched: block joined.partition_0000.00000001.0-0 row 1");
      assertThat(
              JoinExplanation.of(Storage.anywhere(), joins.out, List.of("q"))
                  .leader()
                  .get(0)
                  .fate())
          .endsWith("as a negative in block joined.partition_0000.00000000.0-0 row 2");
      Files.delete(joins.out.resolve("merged").resolve(names.get(names.size() - 1)));
      assertThat(Verification.of(Storage.anywhere(), List.of(joins.out), List.of("id")).ok())
          .isFalse();
      assertThat(joins.ok(leader, follower, options)).isEqualTo(report);
      joins.ok(leader, follower, options + ", 'overwrite': true, 'outFormat': 'CSV'");
      assertThat(Logs.names(joins.out.resolve("merged")))
          .allMatch(
              name -> name.startsWith("data_block/") || name.matches("columns.json|_SUCCESS"));
      joins.ok(leader, follower, options + ", 'overwrite': true, 'where': 'x > 9'");
      assertThat(Logs.names(joins.out.resolve("merged")))
          .containsExactly("_SUCCESS", "joined.empty.parquet");
    }
  }

  @Test
  void filesMayDifferInOrderColumnsAndWidthButNotInKind() throws IOException {
    try (Joins joins = new Joins(dir)) {
      Path folder = dir.resolve("folder");
      List<Path> parts =
          List.of(
              parquet(joins, "id,n,s\na,1,x\n", ", 'types': {'n': 'int8'}"),
              parquet(joins, "n,id\n2.5,b\n", ""),
              parquet(joins, "id,n\nc,text\n", ""));
      for (int at = 0; at < parts.size(); at++) {
        Logs.write(
            folder.resolve(at + ".parquet"),
            Files.readAllBytes(Listing.under(Storage.anywhere(), parts.get(at)).get(0).toPath()));
      }
      assertThat(joins.refused(folder, IDS, ""))
          .contains("'n' is double in", "0.parquet", "text in", "2.parquet");
      assertThat(joins.ok(folder, IDS, "'drop': ['n']").pairs()).isEqualTo(3);
      Files.delete(folder.resolve("2.parquet"));
      joins.ok(folder, IDS, "'drop': ['none']");
      assertThat(joins.rows("leader"))
          .containsExactly("{'id':'a','n':1.0,'s':'x'}", "{'id':'b','n':2.5,'s':null}");
      assertThat(joins.refused(folder, IDS, "'key': ['n'], 'followerKey': ['y']"))
          .contains("float");
    }
  }

  @Test
  void damageIsRefusedByItsCauseAndReplacesNothing() throws IOException {
    try (Joins joins = new Joins(dir)) {
      Path good = parquet(joins, "id,x\na,some text to damage\n", ", 'compression': 'NONE'");
      byte[] bytes = Files.readAllBytes(Listing.under(Storage.anywhere(), good).get(0).toPath());
      assertThat(joins.refused(Arrays.copyOf(bytes, bytes.length - 9), IDS, ""))
          .contains("cut off");
      bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("to damage")] ^= 1;
      String out = "'overwrite': true, 'out': '" + dir.resolve("out") + "'";
      joins.ok(good, IDS, out);
      assertThat(joins.run(bytes, IDS, out).failure().message()).contains("checksum");
      Logs.assertVerified(joins.out);
      assertThat(joins.run(bytes, IDS, "'merge': true, 'compression': 'NONE'").failure().message())
          .contains("column x", "checksum");
      assertThat(joins.ok(bytes, IDS, "'drop': ['x']").pairs()).isEqualTo(1);
    }
  }

  @Test
  void onABucketOnlyTheNeededColumnsAreFetched() throws IOException {
    Random random = new Random(1);
    Path leader;
    try (Joins joins = new Joins(dir)) {
      leader =
          parquet(
              joins,
              IntStream.range(0, 20_000)
                  .mapToObj(at -> at + "," + new BigInteger(600, random).toString(36) + "\n")
                  .collect(Collectors.joining("", "id,wide\n", "")),
              "");
    }
    Path file = Listing.under(Storage.anywhere(), leader).get(0).toPath();
    WatchedDisk bucket = new WatchedDisk();
    bucket.remote = true;
    try (JobRunner runner = new JobRunner(bucket.job(Movement.USUAL), dir, 2, 64 << 20)) {
      JoinSpec spec =
          JoinSpec.of(
              leader.toString(),
              Logs.write(dir.resolve("f"), "id\n7\n").toString(),
              dir.resolve("out").toString());
      assertThat(
              JobRunner.report(
                      runner.run(
                          spec.with("key", List.of("id")).with("select", List.of("id")).request()))
                  .pairs())
          .isOne();
    }
    assertThat(bucket.read.get(file).sum()).isLessThan(Files.size(file) / 4);
  }

  @Test
  void statisticsSpareTheRowsThatCannotPass() throws IOException {
    try (Joins joins = new Joins(dir)) {
      Path leader = parquet(joins, log(new Random(1), 100), ", 'blockRows': 10");
      JoinReport report =
          joins.ok(leader, IDS, "'where': 'n between 25 and 44', 'negativeRate': 1");
      assertThat(
              List.of(
                  report.negatives(),
                  report.leader().filtered(),
                  report.skipped().get("leader").rows()))
          .containsExactly(20L, 10L, 70L);
    }
  }

  @Test
  void pagesAreNotCopiedUnderOtherLevels() throws IOException {
    // A map whose keys are optional, from apache/parquet-testing.
    Path given = Logs.shared("../cases/optional-map-keys");
    Path out = dir.resolve("out");
    JobRun.join(
            given.resolve("l"),
            given.resolve("f.csv"),
            out,
            "key",
            List.of("id"),
            "merge",
            true,
            "negativeRate",
            1,
            "compression",
            "gzip")
        .ok();
    Path file = Listing.of(Storage.anywhere(), out + "/merged").files().get(0).toPath();
    try (Rows rows =
        RowFiles.open(Storage.anywhere(), file, Reading.of(InputSpec.USUAL, List.of()))) {
      assertThat(rows.next()).isTrue();
      assertThat(Values.json(rows.fields().get("my_map")))
          .isEqualTo("{\"parent\":\"another\",\"name\":\"report\"}");
    }
  }
}
