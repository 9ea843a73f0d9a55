package dev.tenon.peer.mail;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import org.junit.jupiter.api.Test;

class EndingTest {
  private static final Failure PRIVATE =
      new Failure(ErrorCode.BAD_INPUT, "The parties differ: /secret.csv, row 2 has no key.");

  @Test
  void onlyTheKindOfAFailureCrossesWhateverItsMessageSays() {
    assertThat(Ending.of(PRIVATE, null).reason())
        .isEqualTo("its job failed on bad input, which its own log names.");
  }

  @Test
  void aStoredEndingCountsForItsOwnFailureOnly() {
    Ending stored =
        new Ending(
            new Failure(ErrorCode.FAILED, "The peer has ended the join."),
            Ending.Origin.PEER,
            "along with this one");
    assertThat(Ending.of(stored.failure(), stored)).isEqualTo(stored);
    assertThat(Ending.of(PRIVATE, stored).origin()).isEqualTo(Ending.Origin.HERE);
    assertThat(Ending.of(null, stored).reason()).contains("cancelled");
  }

  @Test
  void aJobOfVersion1ThatThePeerEndedDoesNotEndThePeersNext() {
    assertThat(
            Ending.of(
                    new Failure(
                        ErrorCode.FAILED, "The peer has ended the join: its job was cancelled."),
                    null)
                .origin())
        .isEqualTo(Ending.Origin.PEER);
  }
}
