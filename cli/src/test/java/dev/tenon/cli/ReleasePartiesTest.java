package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static dev.tenon.cli.ReleaseLogs.START;
import static dev.tenon.engine.plan.Side.FOLLOWER;
import static dev.tenon.engine.plan.Side.LEADER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tenon.engine.plan.Side;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The parties of a plain join need not upgrade together, nor between joins. */
@Tag("heavy")
class ReleasePartiesTest {
  private static final List<Object> OPTIONS =
      List.of(
          "--joiner",
          "stream",
          "--observed",
          "..4000000000",
          "--negative-rate",
          0.2,
          "--partitions",
          3,
          "--block-rows",
          200);

  @TempDir static Path shared;
  @TempDir Path dir;
  private static Path undisturbed;

  @BeforeAll
  static void joinUndisturbed() throws Exception {
    ReleaseLogs.csv(input(LEADER), ReleaseLogs.leader(1, 12_000, START, 7200));
    ReleaseLogs.csv(input(FOLLOWER), ReleaseLogs.follower(1, 12_000, START, 7200));
    undisturbed = shared.resolve("undisturbed");
    OLD.tenon(
            List.of("join", "--leader", input(LEADER), "--follower", input(FOLLOWER)),
            List.of("--out", undisturbed),
            OPTIONS)
        .ok();
  }

  private static Path input(Side side) {
    return shared.resolve(side.pick("l.csv", "f.csv"));
  }

  @ParameterizedTest(name = "an old {0}, killed with its {1} peer, resumes as {2}")
  @CsvSource({
    // Both upgrade, and find the release's mailboxes.
    "LEADER, OLD, NEW",
    "FOLLOWER, OLD, NEW",
    // Only the peer has upgraded, so that every message crosses between the versions.
    "LEADER, NEW, OLD",
    "FOLLOWER, NEW, OLD"
  })
  void aJoinKilledHalfWayResumes(Side side, Release peerBefore, Release after) throws Exception {
    Parties parties = new Parties(dir.resolve("out"));
    Side other = side.pick(FOLLOWER, LEADER);
    List<String> own = parties.command(side, input(side), OPTIONS);
    // Only a run that the new version begins needs the flag.
    List<String> sharing = peerBefore == NEW ? List.of("--share-keys") : List.of();
    List<String> peers = parties.command(other, input(other), OPTIONS, sharing);
    Path folder = parties.out.resolve(side.pick("leader", "follower"));
    try (Processes processes = new Processes(dir)) {
      peerBefore.start(processes, peers);
      ReleaseCrash.run(processes, ReleaseCrash.afterBlock(folder, 1, 5), own);
    }
    assertThat(folder.resolve("report.json")).doesNotExist();
    ReleaseBlocks left = ReleaseBlocks.in(parties.out);

    try (Processes processes = new Processes(dir)) {
      for (Process party : List.of(after.start(processes, own), NEW.start(processes, peers))) {
        assertThat(processes.exit(party)).as(processes.log(party)).isZero();
      }
    }
    left.assertKept();
    parties.assertSameAs(undisturbed);
    assertThat(ReleaseBlocks.report(parties.out.resolve("follower")))
        .usingRecursiveComparison()
        .comparingOnlyFields("pairs", "negatives", "blocks", "follower")
        .isEqualTo(ReleaseBlocks.report(undisturbed));
  }

  private void runBoth(Release release, Parties parties, Object... options) throws Exception {
    try (Processes processes = new Processes(dir)) {
      Process leader =
          release.start(
              processes, parties.command(LEADER, input(LEADER), OPTIONS, List.of(options)));
      release.tenon(parties.command(FOLLOWER, input(FOLLOWER), OPTIONS, List.of(options))).ok();
      assertThat(processes.exit(leader)).as(processes.log(leader)).isZero();
    }
  }

  private static void assumePrivateJoins() throws Exception {
    assumeTrue(OLD.tenon("join", "--help").out().contains("--private"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFinishedJoinIsFoundDone(boolean isPrivate) throws Exception {
    if (isPrivate) {
      assumePrivateJoins();
    }
    Parties parties = new Parties(dir.resolve("out"));
    runBoth(OLD, parties, isPrivate ? List.of("--private") : List.of());
    ReleaseBlocks left = ReleaseBlocks.in(parties.out);
    for (Side side : Side.values()) {
      assertThat(NEW.tenon(parties.command(side, input(side), OPTIONS)).report().digest())
          .isEqualTo(ReleaseBlocks.report(parties.out.resolve(side.word())).digest());
    }
    left.assertKept();
    NEW.tenon("verify", parties.out).ok();
  }

  @Test
  void aPrivateJoinKilledHalfWayStartsAgain() throws Exception {
    assumePrivateJoins();
    Parties parties = new Parties(dir.resolve("out"), "--private");
    try (Processes processes = new Processes(dir)) {
      OLD.start(processes, parties.command(FOLLOWER, input(FOLLOWER), OPTIONS));
      ReleaseCrash.run(
          processes,
          ReleaseCrash.afterBlock(parties.out.resolve("leader"), 1, 5),
          parties.command(LEADER, input(LEADER), OPTIONS));
    }
    runBoth(NEW, parties);
    Parties fresh = new Parties(dir.resolve("fresh"));
    runBoth(NEW, fresh);
    parties.assertSameAs(fresh.out);
  }

  @ParameterizedTest
  @CsvSource({"false, the follower shares its keys", "true, version 1"})
  void aPrivatePartyRefusesAnOldPeerByName(boolean isPrivate, String named) throws Exception {
    if (isPrivate) {
      assumePrivateJoins();
    }
    Parties parties = new Parties(dir.resolve("out"));
    try (Processes processes = new Processes(dir)) {
      List<String> flag = isPrivate ? List.of("--private") : List.of();
      OLD.start(processes, parties.command(FOLLOWER, input(FOLLOWER), OPTIONS, flag));
      NEW.tenon(parties.command(LEADER, input(LEADER), OPTIONS)).refused(named);
    }
  }
}
