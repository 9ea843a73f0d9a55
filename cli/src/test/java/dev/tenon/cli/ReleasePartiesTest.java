package dev.tenon.cli;

import static dev.tenon.cli.Release.NEW;
import static dev.tenon.cli.Release.OLD;
import static dev.tenon.cli.ReleaseLogs.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.join.plan.Side;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two parties need not upgrade together, nor between joins. */
@Tag("heavy")
class ReleasePartiesTest {
  private static final List<Object> OPTIONS =
      List.of("--joiner", "stream", "--negative-rate", 0.2, "--partitions", 3, "--block-rows", 200);

  @TempDir static Path shared;
  @TempDir Path dir;
  private static Path undisturbed;

  @BeforeAll
  static void joinUndisturbed() throws Exception {
    ReleaseLogs.csv(input(Side.LEADER), ReleaseLogs.leader(1, 12_000, START, 7200));
    ReleaseLogs.csv(input(Side.FOLLOWER), ReleaseLogs.follower(1, 12_000, START, 7200));
    undisturbed = shared.resolve("undisturbed");
    OLD.tenon(
            List.of("join", "--leader", input(Side.LEADER), "--follower", input(Side.FOLLOWER)),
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
    Side other = side.pick(Side.FOLLOWER, Side.LEADER);
    List<String> own = parties.command(side, input(side), OPTIONS);
    List<String> peers = parties.command(other, input(other), OPTIONS);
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
}
