package dev.tenon.jobs.join.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;
import dev.tenon.storage.InputFile;
import dev.tenon.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What a join resumes from, as version 1 wrote it. The files never change; a new version adds its
 * own.
 */
class UnfinishedRunTest {
  private static Path sample() throws Exception {
    return Path.of(UnfinishedRunTest.class.getResource("/run-v1").toURI());
  }

  @Test
  void aCheckpointOfVersion1OpensWhole() throws Exception {
    TimeSpan times = new TimeSpan(10, 20);
    InputState.Taken file =
        new InputState.Taken(0, new InputFile("/srv/a.csv", 30, 40), Share.ALL, 0, null);
    InputState read =
        new InputState(
            1,
            2,
            15,
            ScanSummary.valid(2, times),
            List.of(new InputState.Live(file, 2, times, "", List.of("AQ==", "", ""))),
            null);
    Tally tally = Tally.ofLeader(1, 0, new JoinReport.Counts(2, 1, 1, 0, 0, 0, 0, 0));
    assertThat(Storage.anywhere().readJson(sample().resolve("checkpoint.json"), Checkpoint.class))
        .contains(new Checkpoint(7, read, read, 2, new Pairing.Position(1, 1), 1, 1, 99, tally));
  }
}
