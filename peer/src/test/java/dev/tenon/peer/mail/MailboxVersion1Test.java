package dev.tenon.peer.mail;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A mailbox, as version 1 wrote it. The files never change; a new version adds its own. */
class MailboxVersion1Test {
  private static Path sample() throws Exception {
    return Path.of(MailboxVersion1Test.class.getResource("/run-v1").toURI());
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
    assertThat(mailbox.span(0, 0))
        .returns(2L, KeySpan::end)
        .returns(5L, KeySpan::watermark)
        .returns(true, KeySpan::last);
  }

  @Test
  void aKeyFileOfVersion1OpensWhole() throws Exception {
    Mailbox mailbox = new Mailbox(Storage.anywhere(), sample());
    KeyCursor cursor = mailbox.keys(mailbox.spans(0, 0)).open();
    List<String> keys = List.of("first", "second");
    for (int at = 0; at < keys.size(); at++) {
      assertThat(cursor.next()).isTrue();
      RowKeys rows = cursor.rows();
      long time = 1_700_000_000L - at;
      assertThat(cursor.key()).hasToString(keys.get(at));
      assertThat(
              new long[] {
                cursor.index(),
                cursor.origin(),
                cursor.place(),
                rows.extents[at],
                rows.stamps[at],
                cursor.micros()
              })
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
}
