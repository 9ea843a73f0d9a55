package dev.tenon.cli;

import static dev.tenon.engine.plan.Side.FOLLOWER;
import static dev.tenon.engine.plan.Side.LEADER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.Round;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrivateJoinTest {
  @TempDir Path dir;
  Parties parties;
  Path a;
  Path b;

  @BeforeEach
  void writeLogs() throws IOException {
    parties = new Parties(dir.resolve("out"));
    a = Parties.log(dir.resolve("a.csv"), 1000, 1);
    b = Parties.log(dir.resolve("b.csv"), 1000, 2);
  }

  private List<Cli> run(List<?> leaders, List<?> followers) throws Exception {
    Future<Cli> leader = parties.start(LEADER, a, leaders);
    Cli follower = Parties.end(parties.start(FOLLOWER, b, followers));
    return List.of(Parties.end(leader), follower);
  }

  /** The rows of a side by their own column, each with its mark. */
  private static List<String> rows(Path out, String side) {
    return Cli.rows(out.resolve(side)).stream()
        .map(
            row ->
                row.path("joined").toString().contains("0")
                    ? "negative " + row.path("hidden")
                    : row.get("hidden").toString())
        .toList();
  }

  private static List<String> pairs(Path out) {
    List<String> leaders = rows(out, "leader");
    List<String> followers = rows(out, "follower");
    assertThat(followers).hasSameSizeAs(leaders);
    return IntStream.range(0, leaders.size())
        .mapToObj(
            row ->
                leaders.get(row).startsWith("negative")
                    ? leaders.get(row)
                    : leaders.get(row) + followers.get(row))
        .sorted()
        .toList();
  }

  private void assertPairsAsPlain(List<String> options) {
    Cli.join(a, b, dir.resolve("alone"), options).ok();
    assertThat(pairs(parties.out)).isNotEmpty().isEqualTo(pairs(dir.resolve("alone")));
    for (Path folder :
        List.of(parties.out, parties.out.resolve("leader"), parties.out.resolve("follower"))) {
      Cli.tenon("verify", folder).ok();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--partitions 5 --block-rows 100",
        "--key user,ad --duplicates last --negative-rate 1 --partitions 3 --out-format parquet",
        "--joiner stream --window 3m --negative-rate 1 --out-format tfrecord --observed"
            + " 1700000100..1700000900",
        "--joiner attribution --window 4m --negative-rate 1 --seed 7 --partitions 2 --from"
            + " 1700000300 --to 1700000800 --observed all"
      })
  void givesThePairsOfAPlainJoin(String given) throws Exception {
    List<String> options = List.of(given.split(" "));
    List<Cli> both =
        run(List.of(given.replaceAll(" --(observed|seed) \\S+", "").split(" ")), options);
    both.forEach(Cli::ok);
    assertPairsAsPlain(options);
    JoinReport alone = Cli.join(a, b, dir.resolve("alone"), options).report();
    assertThat(both.get(0).report().leader()).isEqualTo(alone.leader());
    assertThat(both.get(1).report().follower()).isEqualTo(alone.follower());
  }

  @ParameterizedTest
  @ValueSource(strings = {"--private", "--share-keys"})
  void bothPartiesCensorAtTheHourInWhichTheFollowersLogEnds(String mode) throws Exception {
    String header = "example_id,event_time\n";
    a =
        Logs.write(
            dir.resolve("a.csv"),
            header
                + "a,2024-03-01T10:00:00.000000500Z\n"
                + "b,2024-03-01 10:45\n"
                + "c,2024-03-01 10:55\n"
                + "d,2024-03-01 10:56\n");
    b =
        Logs.write(
            dir.resolve("b.csv"),
            header + "a,2024-03-01T10:10:00.000000400Z\nc,2024-03-01 10:57\nz,2024-03-01 11:30\n");
    List<String> options =
        List.of(mode, "--joiner", "attribution", "--window", "10m", "--negative-rate", "1");
    List<Cli> both = run(options, options);
    assertThat(both.get(0).report().leader())
        .isEqualTo(new JoinReport.Counts(4, 1, 1, 0, 0, 0, 2, 0));
    assertThat(both.get(1).report().negatives()).isOne();
  }

  @Test
  void aFollowerWithAHoleInItsLogWritesNoNegatives() throws Exception {
    b =
        Logs.write(
            dir.resolve("b.csv"),
            IntStream.range(0, 240)
                .filter(hour -> hour / 24 != 4)
                .mapToObj(
                    hour -> String.format("k,2024-03-%02d %02d:00\n", 1 + hour / 24, hour % 24))
                .collect(Collectors.joining("", "example_id,event_time\n", "")));
    List<String> options =
        List.of("--joiner", "attribution", "--window", "10m", "--negative-rate", "1");
    List<Cli> both = run(options, options);
    both.get(1).refused("no rows on 2024-03-05");
    assertThat(both.get(0).status()).isNotZero();
  }

  @Test
  void joinsSortedFoldersAndRefusesOthers() throws Exception {
    for (String name : List.of("a", "b")) {
      Cli.tenon(
              "partition",
              "--input",
              dir.resolve(name + ".csv"),
              "--out",
              dir.resolve(name),
              "--partitions",
              3,
              "--sort",
              "key")
          .ok();
    }
    a = dir.resolve("a");
    b = dir.resolve("b");
    List<String> options = List.of("--joiner", "sort-run", "--negative-rate", "1");
    run(options, options).forEach(Cli::ok);
    assertPairsAsPlain(options);

    Logs.write(
        a.resolve("partition_0001/z.csv"),
        "example_id,event_time,ad,user,hidden\n"
            + IntStream.range(0, 70).mapToObj(row -> ",1,a,u,h\n").collect(Collectors.joining())
            + "x,1,a,u,h\ny,1,a,u,h\nz,1,a,u,h\n");
    run(List.of("--overwrite"), List.of("--overwrite"))
        .get(0)
        .refused("partition_0001 has the key", "CityHash32");
    Cli.tenon("verify", parties.out).ok();
  }

  @Test
  void unsharedNegativesAreSpreadEvenlyWhereverTheyLay() throws Exception {
    List<String> options = List.of("--negative-rate", "1");
    a = Logs.write(dir.resolve("all.csv"), "example_id\n3\n1\n8\n2\n7\n4\n6\n5\n");
    b = Logs.write(dir.resolve("some.csv"), "example_id\n1\n2\n3\n8\n");
    run(options, options).forEach(Cli::ok);
    assertThat(Cli.column(parties.out.resolve("follower"), "joined"))
        .containsExactly("1", "0", "1", "0", "1", "0", "1", "0");
    Cli.tenon("explain", parties.out.resolve("leader"), 1).refused("both inputs");
  }

  @Test
  void howManyUnsharedNegativesCrossSaysNothingOfTheirKeys() throws Exception {
    List<String> options = List.of("--negative-rate", "0.5", "--partitions", "3", "--overwrite");
    b = Logs.write(dir.resolve("one.csv"), "example_id\nshared\n");
    List<Long> counts = new ArrayList<>();
    for (String prefix : List.of("a", "b")) {
      a =
          Logs.write(
              dir.resolve(prefix + "-keys.csv"),
              IntStream.range(0, 2000)
                  .mapToObj(row -> prefix + row + "\n")
                  .collect(Collectors.joining("", "example_id\nshared\n", "")));
      JoinReport report = run(options, options).get(0).report();
      assertThat(report.leader().rows()).isEqualTo(2001);
      counts.add(report.negatives());
    }
    assertThat(counts.get(0)).isBetween(900L, 1100L).isEqualTo(counts.get(1));
  }

  @Test
  void aLaterJoinDoesNotTrustFoldersThatWereDealtNegatives() throws Exception {
    List<String> options =
        List.of("--negative-rate", "1", "--partitions", "4", "--duplicates", "first");
    run(options, options).forEach(Cli::ok);
    Cli.tenon("partition", "--input", a, "--out", dir.resolve("again"), "--partitions", 4).ok();
    assertThat(
            Cli.join(
                    parties.out.resolve("leader"),
                    dir.resolve("again"),
                    dir.resolve("next"),
                    "--duplicates",
                    "first")
                .report()
                .pairs())
        .isEqualTo(1000);
  }

  @Test
  void noKeyCrossesAndNothingOfAnUnsharedRow() throws Exception {
    a = side("a", "LEFT", 1_711_111_000);
    b = side("b", "RIGHT", 1_722_222_000);
    List<String> options =
        List.of(
            "--joiner",
            "attribution",
            "--negative-rate",
            "1",
            "--partitions",
            "4",
            "--key-as",
            "lower");
    try (Wiretap toLeader = new Wiretap(parties.leaderPort);
        Wiretap toFollower = new Wiretap(parties.followerPort)) {
      parties.toLeader = toLeader.port();
      parties.toFollower = toFollower.port();
      List<Cli> both = run(options, options);
      assertThat(both.get(0).report().keys().distinct())
          .isEqualTo(new JoinReport.Overlap(300, 300, 100));
      assertThat(both.get(1).report().keys().steps()).containsOnlyKeys("leader", "follower");
      assertPairsAsPlain(options);
      // A shared row's time crosses, which shows that the recording holds the rows.
      assertThat(toFollower.seen()).contains(varint(1_700_000_017));
      assertThat(toLeader.seen()).contains("joined.partition_0003");
      String wire = toLeader.seen() + toFollower.seen();
      assertThat(wire).doesNotContain("both-");
      for (int row = 0; row < 100; row++) {
        assertThat(hashes("both-" + row)).noneMatch(wire::contains);
      }
      for (Side side : Side.values()) {
        Cli other = both.get(side.pick(1, 0));
        StringBuilder held = new StringBuilder(wire + other.out() + other.err());
        for (Path file : all(parties.out.resolve(side.pick("follower", "leader")))) {
          held.append(Files.readString(file, ISO_8859_1));
        }
        assertThat(held).contains("both-17", "1700000017");
        assertThat(traces(side.pick("LEFT", "RIGHT"), side.pick(1_711_111_000L, 1_722_222_000L)))
            .noneMatch(held.toString()::contains);
        assertThat(held).doesNotContainIgnoringCase(side.pick("left-", "right-"));
      }
    }
    assertThat(all(parties.out)).noneMatch(file -> file.toString().contains("scratch"));
    // In turn, whatever their keys.
    for (int partition = 0; partition < 4; partition++) {
      assertThat(
              Cli.column(
                  parties.out.resolve("leader/data_block/partition_000" + partition), "joined"))
          .filteredOn("0"::equals)
          .hasSize(50);
    }
  }

  private Path side(String name, String own, long time) throws IOException {
    return Logs.write(
        dir.resolve(name + ".csv"),
        IntStream.range(0, 300)
            .mapToObj(
                row ->
                    (row < 100
                            ? "both-" + row + "," + (1_700_000_000 + row)
                            : own + "-" + row + "," + (time + row))
                        + ","
                        + name
                        + row
                        + "\n")
            .collect(Collectors.joining("", "example_id,event_time,hidden\n", "")));
  }

  /** Each unshared key's hashes and its time, in the forms in which a program would write them. */
  private static List<String> traces(String own, long time) throws Exception {
    List<String> traces = new ArrayList<>();
    for (int row = 100; row < 300; row++) {
      traces.addAll(hashes(own + "-" + row));
      traces.addAll(hashes(own.toLowerCase(Locale.ROOT) + "-" + row));
      for (long stamp : List.of(time + row, (time + row) * 1_000_000)) {
        traces.addAll(List.of(Long.toString(stamp), varint(stamp)));
      }
    }
    return traces;
  }

  private static List<String> hashes(String key) throws Exception {
    List<String> hashes = new ArrayList<>();
    for (String algorithm : List.of("MD5", "SHA-1", "SHA-256", "SHA-512")) {
      byte[] hash =
          Arrays.copyOf(MessageDigest.getInstance(algorithm).digest(key.getBytes(UTF_8)), 8);
      hashes.addAll(List.of(new String(hash, ISO_8859_1), HexFormat.of().formatHex(hash)));
    }
    return hashes;
  }

  private static String varint(long value) {
    return new String(new Bytes().putVarint(value).copy(), ISO_8859_1);
  }

  private static List<Path> all(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private List<Path> secrets() throws IOException {
    return all(parties.out).stream().filter(file -> file.endsWith("secret")).toList();
  }

  @Test
  void stopsAtItsLimitsBeforeAnyKeyIsKnownAndTwoRunsShareNoValue() throws Exception {
    try (TamperingLink link = new TamperingLink(parties.followerPort, List::of)) {
      parties.toFollower = link.port();
      List<Cli> both = run(List.of("--max-peer-keys", 100), List.of());
      assertThat(both).extracting(Cli::status).containsOnly(1);
      assertThat(both).extracting(Cli::err).allMatch(err -> err.contains("--max-peer-keys"));
      // The leader may stop before even its own count has left.
      assertThat(link.seen).extracting(Batch::getRound).isSubsetOf(Round.OPENING);

      List<Set<ByteString>> values = new ArrayList<>();
      for (int run = 0; run < 2; run++) {
        link.seen.clear();
        both = run(List.of("--overwrite"), List.of("--overwrite", "--min-overlap", 900));
        assertThat(both)
            .extracting(Cli::err)
            .allMatch(err -> err.contains("--min-overlap") && err.contains("neither has learnt"));
        assertThat(link.seen)
            .extracting(Batch::getRound)
            .contains(Round.TAGS)
            .doesNotContain(Round.RANKS);
        values.add(
            link.seen.stream()
                .filter(batch -> batch.getRound() == Round.POINTS || batch.getRound() == Round.TAGS)
                .map(Batch::getContent)
                .flatMap(
                    all ->
                        IntStream.range(0, all.size() / 16)
                            .mapToObj(at -> all.substring(at * 16, at * 16 + 16)))
                .collect(Collectors.toSet()));
      }
      assertThat(values.get(0)).hasSizeGreaterThan(1000).doesNotContainAnyElementsOf(values.get(1));
    }
  }

  @Test
  void goesOnWithALowerLimitAndFailsWithoutItsSecret() throws Exception {
    run(List.of("--min-overlap", 900), List.of());
    assertThat(secrets()).hasSize(2);
    Path secret =
        secrets().stream()
            .filter(file -> file.startsWith(parties.out.resolve("leader")))
            .findAny()
            .orElseThrow();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
        .isEqualTo("rw-------");
    Files.move(secret, dir.resolve("aside"));
    run(List.of(), List.of()).get(0).refused("secret is gone", "--overwrite");
    Files.move(dir.resolve("aside"), secret);
    run(List.of("--min-overlap", 100), List.of()).forEach(Cli::ok);
    assertPairsAsPlain(List.of());
  }

  static Stream<Arguments> breaches() {
    ByteString zero = ByteString.copyFrom(new byte[32]);
    return Stream.of(
        breach(Round.POINTS, all -> zero.concat(all.substring(32)), "a point of low order"),
        breach(Round.POINTS, all -> all.substring(1), "points are not 32 bytes long"),
        breach(Round.POINTS, all -> zero.concat(all), "points for"),
        breach(Round.POINTS, all -> all.substring(32).concat(all.substring(0, 32)), "out of order"),
        breach(Round.TAGS, all -> all.substring(16), "tags for"),
        breach(Round.PROOF, all -> zero, "cannot prove"),
        breach(Round.OPENING, null, "again with other bytes"));
  }

  /** With no change, the batch is followed by an empty one in its place. */
  private static Arguments breach(Round round, UnaryOperator<ByteString> change, String named) {
    Function<Batch, List<Batch>> tamper =
        batch ->
            batch.getRound() != round
                ? List.of(batch)
                : change == null
                    ? List.of(batch, batch.toBuilder().clearContent().build())
                    : List.of(
                        batch.toBuilder().setContent(change.apply(batch.getContent())).build());
    return Arguments.of(named, tamper);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("breaches")
  void refusesAPeerThatBreaksTheProtocol(String named, Function<Batch, List<Batch>> tamper)
      throws Exception {
    try (TamperingLink link = new TamperingLink(parties.followerPort, tamper)) {
      parties.toFollower = link.port();
      List<Cli> both = run(List.of(), List.of());
      both.get(1).refused("The peer has broken the protocol", named);
      assertThat(both.get(0).err()).contains(named);
    }
  }

  @Test
  void neverFallsBack() throws Exception {
    try (Wiretap link = new Wiretap(parties.followerPort)) {
      parties.toFollower = link.port();
      for (Cli party : run(List.of("--private"), List.of("--share-keys"))) {
        party.refused("the follower shares its keys", "--share-keys on both");
      }
      assertThat(link.seen()).doesNotContain("key00");
    }
    Cli.tenon(parties.command(LEADER, a, "--share-keys", "--private")).refused("a private join");
    Cli.tenon(parties.command(LEADER, a, "--share-keys", "--min-overlap", 1))
        .refused("a private join");
    Cli.join(a, b, dir.resolve("alone"), "--private").refused("another party");
  }

  @Test
  void aRefusalOfTheLeadersKeysQuotesNoneToIt() throws Exception {
    a = Logs.write(dir.resolve("repeats.csv"), "example_id\ntwice\nonce\ntwice\n");
    b = Logs.write(dir.resolve("distinct.csv"), "example_id\ntwice\n");
    List<Cli> both = run(List.of(), List.of("--duplicates", "error"));
    both.get(1).refused("repeats the key 'twice'");
    assertThat(both.get(0).err()).contains("bad input").doesNotContain("twice");
  }

  @Tag("heavy")
  @Test
  void resumesAfterEitherSideIsKilledInEachRound() throws Exception {
    a = Parties.log(dir.resolve("a.csv"), 30_000, 1);
    b = Parties.log(dir.resolve("b.csv"), 30_000, 2);
    List<String> options = List.of("--partitions", "3", "--negative-rate", "1");
    try (Processes processes = new Processes(dir);
        Wiretap link = new Wiretap(parties.followerPort)) {
      parties.toFollower = link.port();
      // About 19,000 keys: 600 kB of points in two buckets, 300 kB of tags, and then ranks and
      // rows.
      link.cutAfter(400_000);
      Map<Side, Process> running = new EnumMap<>(Side.class);
      for (Side role : Side.values()) {
        running.put(role, processes.start(parties.command(role, role.pick(a, b), options)));
      }
      for (int point = 0; point < 3; point++) {
        await().atMost(Processes.PATIENCE).until(link::isCut);
        Side victim = point == 1 ? LEADER : FOLLOWER;
        running.get(victim).destroyForcibly().waitFor();
        link.cutAfter(point == 2 ? Integer.MAX_VALUE : 520_000);
        running.put(victim, processes.start(parties.command(victim, victim.pick(a, b), options)));
      }
      for (Process party : running.values()) {
        assertThat(processes.exit(party)).as(processes.log(party)).isZero();
      }
    }
    assertPairsAsPlain(options);
  }
}
