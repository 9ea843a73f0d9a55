package dev.tenon.jobs.join.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import dev.tenon.api.join.Format;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.Output;
import dev.tenon.formats.rows.Shape;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredJournalTest {
  private static Checkpoint step(long number) {
    return new Checkpoint(
        number, InputState.START, InputState.START, 0, Pairing.Position.START, 0, 0, 0, Tally.NONE);
  }

  /** An attempt that is told otherwise deletes the key files that its own step no longer needs. */
  @Test
  void anAttemptThatOthersHaveOvertakenIsToldSo(@TempDir Path dir) throws IOException {
    Run run = run(dir);
    StoredJournal files = new StoredJournal(run, 0);
    files.createFolders();
    assertThat(files.save(step(1))).isTrue();
    assertThat(files.save(step(1))).isFalse();
    assertThat(files.save(step(2))).isTrue();
    assertThat(files.save(step(1))).isFalse();
    assertThat(files.latest()).isEqualTo(step(2));
  }

  private static Run run(Path dir) throws IOException {
    Shape none = new Shape(Format.CSV, List.of());
    Run run =
        new Run(
            Storage.anywhere(),
            new Output(dir),
            new Manifest(
                Manifest.VERSION,
                "run-1",
                "job",
                Json.of(JoinSpec.of("-", "-", "-")),
                List.of(),
                List.of(),
                Map.of(),
                new Layout(none, none),
                List.of(0),
                false,
                List.of(),
                0,
                false,
                false,
                Map.of(),
                List.of()));
    run.storage().createFolders(run.scratch());
    return run;
  }

  @Test
  void anotherPartitionTakesOverAClaimThatHasRunOutAndKeepsItsWay(@TempDir Path dir)
      throws IOException {
    SharedScans scans = new SharedScans(run(dir), Side.LEADER);
    SharedScans.Claim first = new SharedScans.Claim(70, true, 100);
    assertThat(scans.claim(0, first, 0)).isEqualTo(first);
    assertThat(scans.claim(0, new SharedScans.Claim(1, false, 199), 99)).isEqualTo(first);
    SharedScans.Claim second = new SharedScans.Claim(2, true, 200);
    assertThat(scans.claim(0, new SharedScans.Claim(2, false, 200), 100)).isEqualTo(second);
    assertThat(scans.claim(0, new SharedScans.Claim(1, false, 201), 101)).isEqualTo(second);
  }
}
