package dev.tenon.peer;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.proto.StartPartitionResponse;
import java.io.IOException;

/**
 * What this party sends of one partition, or of a private join's intersection. Each round starts
 * where the peer says that it stands.
 */
interface Flow {
  /** Sends what there is, and says whether the peer has confirmed the partition's end. */
  boolean round(Line line) throws IOException;

  /** Refuses a peer that has more than this run can have sent it. */
  static void checkStart(
      StartPartitionResponse start, Mailbox mailbox, int partition, long end, boolean ended)
      throws IOException {
    boolean begun = mailbox.begun(partition);
    if (start.getFinished()
        ? !(begun && ended)
        : start.getNextIndex() < 0 || start.getNextIndex() > (begun ? end : 0)) {
      throw new TenonException(
          ErrorCode.CONFLICT,
          "The peer holds more of partition "
              + partition
              + " than this run has sent; run both parties again with --overwrite.");
    }
    mailbox.begin(partition);
  }
}
