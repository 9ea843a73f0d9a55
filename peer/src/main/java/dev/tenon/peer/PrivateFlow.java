package dev.tenon.peer;

import dev.tenon.peer.mail.Batches;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.proto.Round;
import java.io.IOException;
import java.util.Optional;

/** Sends the batches of a private join's intersection in their order, as its tasks leave them. */
final class PrivateFlow implements Flow {
  private final Party party;
  private final Batches batches;
  private int place;
  private int next;

  PrivateFlow(Party party, Mailbox mailbox) {
    this.party = party;
    batches = new Batches(mailbox);
  }

  @Override
  public boolean round(Line line) throws IOException {
    // A peer that has stored the shared keys has had all other rounds, which may be deleted here.
    if (place < Batches.ALL.indexOf(Round.STORED) && batches.has(Way.IN, Round.STORED, 0)) {
      place = Batches.ALL.indexOf(Round.STORED);
      next = 0;
    }
    for (; place < Batches.ALL.size(); party.refresh()) {
      Round round = Batches.ALL.get(place);
      Optional<byte[]> batch = batches.find(Way.OUT, round, next);
      if (batch.isEmpty() || !party.runs()) {
        return false;
      }
      next = Math.max(next + 1, line.deliver(round, next, batch.get()));
      if (next >= batches.count(round)) {
        place++;
        next = 0;
      }
    }
    return true;
  }
}
