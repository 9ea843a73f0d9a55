package dev.tenon.jobs.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.join.JoinReport;
import dev.tenon.join.keys.KeyCursor;
import dev.tenon.join.keys.KeyRow;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Parcel;
import dev.tenon.join.party.Terms;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.ScanSummary;
import dev.tenon.join.scan.Share;
import dev.tenon.join.write.Pairing;
import dev.tenon.join.write.Tally;
import dev.tenon.records.storage.InputFile;
import dev.tenon.records.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
  void aMailboxOfVersion1OpensWhole() throws Exception {
    Mailbox mailbox = new Mailbox(Storage.anywhere(), sample());
    assertThat(Mailbox.Mark.values())
        .filteredOn(mailbox::has)
        .containsExactly(Mailbox.Mark.PROCESSING);
    assertThat(mailbox.peer()).contains(new Terms("run-1", true, Map.of("--partitions", "1")));
    assertThat(mailbox.begun(0)).isTrue();
    assertThat(mailbox.blocks(0)).contains(1);
    assertThat(mailbox.meta(0, 0).meta().getIndicesList()).containsExactly(1L);
    assertThat(mailbox.meta(0, 0).hash().toStringUtf8()).isEqualTo("hash");
    assertThat(mailbox.parcel(0, 0))
        .returns(2L, Parcel::end)
        .returns(5L, Parcel::watermark)
        .returns(true, Parcel::last);
  }

  @Test
  void aKeyFileOfVersion1OpensWhole() throws Exception {
    Mailbox mailbox = new Mailbox(Storage.anywhere(), sample());
    KeyCursor cursor = mailbox.keys(mailbox.parcels(0, 0)).open();
    List<String> keys = List.of("first", "second");
    for (int at = 0; at < keys.size(); at++) {
      assertThat(cursor.next()).isTrue();
      KeyRow row = cursor.row;
      long time = 1_700_000_000L - at;
      assertThat(row.key).hasToString(keys.get(at));
      assertThat(
              new long[] {row.index, row.origin, row.location, row.length, row.stamp, row.micros})
          .containsExactly(
              at,
              (3L << 40) + 2 + at,
              (6L << 40) + 500 - 300L * at,
              200L + at,
              time,
              time * 1_000_000);
    }
    assertThat(cursor.next()).isFalse();
  }

  @Test
  void aCheckpointOfVersion1OpensWhole() throws Exception {
    TimeSpan times = new TimeSpan(10, 20);
    InputState.Taken file =
        new InputState.Taken(0, new InputFile("/srv/a.csv", 30, 40), Share.ALL, 0);
    InputState read =
        new InputState(
            1,
            2,
            15,
            new ScanSummary(2, 0, 0, null, 0, times, List.of()),
            List.of(new InputState.Live(file, 2, times, "", List.of("AQ==", "", ""))));
    Tally tally = Tally.ofLeader(1, 0, new JoinReport.Counts(2, 1, 1, 0, 0, 0, 0));
    assertThat(Storage.anywhere().readJson(sample().resolve("checkpoint.json"), Checkpoint.class))
        .contains(new Checkpoint(7, read, read, 2, new Pairing.Position(1, 1), 1, 1, 99, tally));
  }
}
