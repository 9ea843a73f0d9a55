package dev.tenon.peer;

import dev.tenon.engine.plan.Side;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.proto.DataSourceState;
import java.io.IOException;

/** Init, Processing, Ready and Finished, in which the leader moves first at every step. */
final class Steps {
  private Steps() {}

  static DataSourceState stateOf(Mailbox mailbox) {
    if (mailbox.has(Mailbox.Mark.READY)) {
      return mailbox.has(Mailbox.Mark.FINISHED) ? DataSourceState.FINISHED : DataSourceState.READY;
    }
    return mailbox.has(Mailbox.Mark.PROCESSING) ? DataSourceState.PROCESSING : DataSourceState.INIT;
  }

  /** Takes the step that the peer's state allows, and says whether there was one. */
  static boolean advance(Side side, Mailbox mailbox, DataSourceState peer, boolean delivered)
      throws IOException {
    DataSourceState own = stateOf(mailbox);
    int ahead = peer.getNumber() - own.getNumber();
    boolean written = mailbox.has(Mailbox.Mark.WRITTEN) && (side == Side.FOLLOWER || delivered);
    if (own == DataSourceState.FINISHED) {
      boolean done = ahead == 0 && !mailbox.has(Mailbox.Mark.DONE);
      if (done) {
        mailbox.mark(Mailbox.Mark.DONE);
      }
      return done;
    }
    if (ahead < side.pick(0, 1) || (own == DataSourceState.PROCESSING && !written)) {
      return false;
    }
    mailbox.mark(
        own == DataSourceState.INIT
            ? Mailbox.Mark.PROCESSING
            : own == DataSourceState.PROCESSING ? Mailbox.Mark.READY : Mailbox.Mark.FINISHED);
    advance(side, mailbox, peer, delivered);
    return true;
  }

  /** Fedlearner names no run, so only its state can show that one of the two has started again. */
  static boolean outOfStep(Side side, Mailbox mailbox, DataSourceState peer) {
    int ahead = peer.getNumber() - stateOf(mailbox).getNumber();
    boolean pastInit = side.pick(mailbox.has(Mailbox.Mark.RECEIVED), ahead < 0);
    return ahead > side.pick(0, 1) || (peer == DataSourceState.INIT && pastInit);
  }
}
