package dev.tenon.cli;

import static dev.tenon.engine.plan.Side.FOLLOWER;
import static dev.tenon.engine.plan.Side.LEADER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.peer.PeerSettings;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain joins. {@link PrivateJoinTest} has the default. */
class TwoPartyTest {
  @TempDir Path dir;
  Parties parties;
  Path a;
  Path b;

  @BeforeEach
  void writeLogs() throws IOException {
    parties = new Parties(dir.resolve("out"), "--share-keys");
    a = Parties.log(dir.resolve("a.csv"), 3000, 1);
    b = Parties.log(dir.resolve("b.csv"), 3000, 2);
  }

  private void assertJoinsAsOne(Object... options) throws Exception {
    Future<Cli> leader = parties.start(LEADER, a, options);
    JoinReport follower = Parties.end(parties.start(FOLLOWER, b, options)).report();
    JoinReport alone = Cli.join(a, b, dir.resolve("alone"), options).report();
    assertThat(alone.pairs()).isPositive();
    assertThat(Parties.end(leader).report())
        .extracting(JoinReport::pairs, JoinReport::negatives, JoinReport::leader)
        .containsExactly(alone.pairs(), alone.negatives(), alone.leader());
    assertThat(follower.follower()).isEqualTo(alone.follower());
    parties.assertSameAs(dir.resolve("alone"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--partitions 5 --block-rows 100",
        "--key example_id,ad --duplicates last --negative-rate 0.5 --partitions 2",
        "--joiner stream --window 10m --negative-rate 1 --observed ..1700002000 --out-format"
            + " tfrecord --compression gzip",
        "--joiner attribution --or-key user,ad --window 20m --block-rows 50",
        "--or-key user --key-as sha256"
      })
  void writesWhatOnePartyWould(String options) throws Exception {
    assertJoinsAsOne(List.of(options.split(" ")));
  }

  @Test
  void joinsSortedPartitionFolders() throws Exception {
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
    assertJoinsAsOne("--joiner", "sort-run");
  }

  @Test
  void keepsTheLeaderRowsWithinBoundsAsOnePartyDoes() throws Exception {
    assertJoinsAsOne(
        "--joiner",
        "attribution",
        "--window",
        "2m",
        "--negative-rate",
        0.5,
        "--from",
        1_700_000_300,
        "--to",
        1_700_000_700);
  }

  @Test
  void saysWhatIsMissingAndGivesUpInTime() throws Exception {
    Cli alone = Parties.end(parties.start(LEADER, a, "--peer-timeout", "1s"));
    assertThat(alone.status()).isOne();
    assertThat(alone.err())
        .contains("--peer-timeout has passed", "does not take connections")
        .doesNotContain("--peer-listen");
    assertJoinsAsOne();
  }

  @Test
  void aPartyThatOverwritesHearsThatItsPeerHasNot() throws Exception {
    assertJoinsAsOne();
    try (Wiretap link = new Wiretap(parties.followerPort)) {
      parties.toFollower = link.port();
      Future<Cli> leader = parties.start(LEADER, a, "--overwrite");
      await().atMost(Processes.PATIENCE).until(link::wasCalled);
      Parties.end(parties.start(FOLLOWER, b)).ok();
      Parties.end(leader).refused("run both again with --overwrite");
    }
    parties.assertSameAs(dir.resolve("alone"));
  }

  @Test
  void aFinishedPartyNeedsNoPeerToSaySoAgain() throws Exception {
    assertJoinsAsOne();
    assertThat(Parties.end(parties.start(LEADER, a)).report())
        .isEqualTo(
            Json.parse(
                Files.readString(parties.out.resolve("leader/report.json")), JoinReport.class));
    Files.delete(Logs.files(parties.out.resolve("leader/data_block")).get(0));
    Parties.end(parties.start(LEADER, a)).refused("are missing", "--overwrite");
  }

  @Test
  void onlyKeysAndTimesCrossAndACutLinkLosesNothing() throws Exception {
    try (Wiretap toLeader = new Wiretap(parties.leaderPort);
        Wiretap toFollower = new Wiretap(parties.followerPort)) {
      parties.toLeader = toLeader.port();
      parties.toFollower = toFollower.port();
      toFollower.cutAfter(20_000);
      toLeader.cutAfter(15_000);
      Future<?> mended =
          CompletableFuture.runAsync(
              () -> {
                for (Wiretap link : List.of(toFollower, toLeader)) {
                  await().atMost(Processes.PATIENCE).until(link::isCut);
                  link.mend();
                }
              });
      assertJoinsAsOne(
          "--partitions",
          3,
          "--block-rows",
          100,
          "--joiner",
          "stream",
          "--negative-rate",
          1,
          "--observed",
          "all");
      mended.get(1, TimeUnit.SECONDS);
      assertThat(toFollower.seen())
          .contains("key00", "event_time")
          .doesNotContain("PRIVATE", "hidden", dir.toString());
      assertThat(toLeader.seen())
          .contains("key00")
          .doesNotContain("PRIVATE", "hidden", dir.toString());
      List<String> leaders = Cli.column(a, "example_id");
      assertThat(
              Cli.column(b, "example_id").stream().filter(key -> !leaders.contains(key)).limit(100))
          .isNotEmpty()
          .noneMatch(toLeader.seen()::contains);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--from 2024-01-01 | --from and --to is not given at the leader",
        "--partitions 3 | --partitions is 1 at the leader and 3 at the follower",
        "--key example_id,ad | the number of columns in --key",
        "--joiner stream | --joiner is exact at the leader and stream at the follower"
      })
  void namesADifferenceOnBothSidesBeforeAnyKeyIsSent(String options, String named)
      throws Exception {
    try (Wiretap link = new Wiretap(parties.followerPort)) {
      parties.toFollower = link.port();
      Future<Cli> leader = parties.start(LEADER, a);
      Parties.end(parties.start(FOLLOWER, b, List.of(options.split(" ")))).refused(named);
      Parties.end(leader).refused(named);
      assertThat(link.seen()).doesNotContain("key00");
      assertJoinsAsOne();
    }
  }

  @Test
  void namesFoldersThatFollowAnotherHash() throws Exception {
    Files.createDirectories(dir.resolve("a/partition_0001"));
    Files.move(a, Files.createDirectories(dir.resolve("a/partition_0000")).resolve("a.csv"));
    Future<Cli> leader = parties.start(LEADER, dir.resolve("a"));
    Parties.end(parties.start(FOLLOWER, b, "--partitions", 2))
        .refused("do not follow CityHash32 at the leader");
    Parties.end(leader).refused("do not follow CityHash32 at the leader");
  }

  @Test
  void badInputEndsBothAndItsContentStaysHome() throws Exception {
    String good = Files.readString(b);
    Files.writeString(b, good + "key1,PRIVATE-TIME,ad1,u1,x\n");
    Future<Cli> leader = parties.start(LEADER, a, "--joiner", "stream");
    Parties.end(parties.start(FOLLOWER, b, "--joiner", "stream"))
        .refused("row 3002", "PRIVATE-TIME");
    assertThat(Parties.end(leader).status()).isEqualTo(1);
    assertThat(Parties.end(leader).err())
        .contains("The peer has ended the join", "bad input")
        .doesNotContain("PRIVATE", "b.csv");
    Files.writeString(b, good);
    assertJoinsAsOne("--joiner", "stream");
  }

  @Test
  void refusesWhatNeedsTheOtherPartysColumnsAndPlainTextBeyondLoopback() {
    Cli.tenon(
            parties.command(
                LEADER,
                a,
                "--config",
                Path.of(System.getProperty("tenon.home"), "config/peer.yaml")))
        .refused("party.crt", "PEM");
    Cli.tenon(parties.command(LEADER, a, "--merge")).refused("--merge", "other party's columns");
    Cli.tenon(parties.command(FOLLOWER, b, "--negative-rate", 1, "--negative-filter", "ad=ad1"))
        .refused("--negative-filter");
    assertThatThrownBy(() -> new PeerSettings("0.0.0.0:1", null, null, null, null, false))
        .hasMessageContaining("--insecure");
    assertThatThrownBy(
            () ->
                new PeerSettings("127.0.0.1:1", null, null, null, null, false)
                    .check(
                        Plans.of(JoinSpec.of("/a", "peer:partner.invalid:1", "/out"))
                            .peer()
                            .orElseThrow()))
        .hasMessageContaining("--insecure");
  }

  @Tag("heavy")
  @Test
  void resumesAfterEitherSideIsKilledAtSeededPoints() throws Exception {
    a = Parties.log(dir.resolve("a.csv"), 60_000, 1);
    b = Parties.log(dir.resolve("b.csv"), 60_000, 2);
    List<Object> options = List.of("--partitions", 4, "--block-rows", 200, "--negative-rate", 0.3);
    Random random = new Random(Long.getLong("tenon.seed", 5));
    try (Processes processes = new Processes(dir);
        Wiretap toLeader = new Wiretap(parties.leaderPort);
        Wiretap toFollower = new Wiretap(parties.followerPort)) {
      parties.toLeader = toLeader.port();
      parties.toFollower = toFollower.port();
      // The link holds the join at each point, so that the kill cannot come after its end.
      toFollower.cutAfter(100_000 + random.nextInt(500_000));
      toLeader.cutAfter(100_000 + random.nextInt(200_000));
      Map<Side, Process> running = new EnumMap<>(Side.class);
      for (Side role : Side.values()) {
        running.put(role, processes.start(parties.command(role, role.pick(a, b), options)));
      }
      for (int point = 0; point < 3; point++) {
        await().atMost(Processes.PATIENCE).until(() -> toFollower.isCut() || toLeader.isCut());
        Side victim = point == 0 || (point == 2 && random.nextBoolean()) ? FOLLOWER : LEADER;
        running.get(victim).destroyForcibly().waitFor();
        toFollower.mend();
        toLeader.cutAfter(point == 2 ? Integer.MAX_VALUE : 50_000 + random.nextInt(150_000));
        running.put(victim, processes.start(parties.command(victim, victim.pick(a, b), options)));
      }
      for (Process party : running.values()) {
        assertThat(processes.exit(party)).as(processes.log(party)).isZero();
      }
    }
    Cli.join(a, b, dir.resolve("alone"), options).ok();
    parties.assertSameAs(dir.resolve("alone"));
  }

  @Test
  void aFollowerThatRefusesTheLeadersKeysSaysWhichToBoth() throws Exception {
    Future<Cli> leader =
        parties.start(LEADER, Logs.write(a.resolveSibling("repeats.csv"), "example_id\nx\ny\nx\n"));
    Cli follower =
        Parties.end(
            parties.start(
                FOLLOWER,
                Logs.write(a.resolveSibling("distinct.csv"), "example_id\nx\n"),
                "--duplicates",
                "error"));
    assertThat(follower.err()).contains("The peer's partition, row 3 repeats the key 'x'");
    assertThat(Parties.end(leader).err())
        .contains("it refused this party's keys: a partition, row 3 repeats the key 'x'");
  }

  @ParameterizedTest
  @CsvSource({"'x,2024-11-03 01:30', --clock-change later", "'6.0,2024-11-03 04:30', =double"})
  void aPartyStopsAtItsOwnRowWithTwoReadings(String row, String option) throws Exception {
    Object[] options = {"--joiner", "stream", "--zone", "America/New_York"};
    String header = "example_id,event_time\n";
    Path clear = Logs.write(a.resolveSibling("clear.csv"), header + "6,2024-11-03 04:00\n");
    Path doubtful = Logs.write(a.resolveSibling("doubtful.csv"), header + row + "\n");
    Future<Cli> leader = parties.start(LEADER, clear, options);

    Parties.end(parties.start(FOLLOWER, doubtful, options)).refused("row 2", option);
    assertThat(Parties.end(leader).err()).contains("bad input").doesNotContain("2024-11-03");
  }
}
