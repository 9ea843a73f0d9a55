package dev.tenon.peer;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.peer.mail.Batches;
import dev.tenon.peer.mail.Batches.Way;
import dev.tenon.peer.mail.Ending;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.Go;
import dev.tenon.peer.proto.Opening;
import dev.tenon.peer.proto.PrivateJoinGrpc;
import dev.tenon.peer.proto.Receipt;
import dev.tenon.peer.proto.Round;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;

/** Stores the batches of a private join's intersection. The job's tasks judge what is in them. */
final class PrivateService extends PrivateJoinGrpc.PrivateJoinImplBase {
  private final Function<String, Optional<Party>> parties;

  PrivateService(Function<String, Optional<Party>> parties) {
    this.parties = parties;
  }

  @Override
  public void deliver(Batch batch, StreamObserver<Receipt> caller) {
    CallAnswers.give(
        caller,
        () -> {
          Party party = parties.apply(batch.getName()).orElseThrow(PrivateService::notNow);
          Mailbox mailbox =
              party
                  .inbox()
                  .filter(inbox -> inbox.terms.hidesKeys())
                  .orElseThrow(PrivateService::notNow)
                  .mailbox;
          // Under the party's lock, so that the peer's run cannot change between the check and the
          // write.
          synchronized (party) {
            if (!party.takesFrom(mailbox, batch.getRun())) {
              throw notNow();
            }
            return Receipt.newBuilder().setNext(store(party, new Batches(mailbox), batch)).build();
          }
        });
  }

  private static RuntimeException notNow() {
    return Status.FAILED_PRECONDITION
        .withDescription("it has no such private join in progress")
        .asRuntimeException();
  }

  /** Returns the next batch of the round that is missing. */
  private static int store(Party party, Batches batches, Batch batch) throws IOException {
    Round round = batch.getRound();
    int count = round == Round.UNRECOGNIZED ? 0 : batches.count(round);
    if (batch.getNumber() < 0 || batch.getNumber() >= count) {
      throw refuse(party, "it sent a batch that no round has");
    }
    // A party that has the shared keys needs nothing more, and may have deleted the rest.
    if (round != Round.STORED && batches.has(Way.OUT, Round.STORED, 0)) {
      return count;
    }
    checkForm(party, batch);
    batches.mailbox().mark(Mailbox.Mark.RECEIVED);
    if (!batches.put(Way.IN, round, batch.getNumber(), batch.getContent().toByteArray())) {
      throw refuse(party, "it sent a batch again with other bytes");
    }
    int next = batch.getNumber() + 1;
    while (next < count && batches.has(Way.IN, round, next)) {
      next++;
    }
    if (next == count) {
      party.changed();
    }
    return next;
  }

  @SuppressWarnings("IgnoredPureGetter") // Parsing is the check.
  private static void checkForm(Party party, Batch batch) {
    try {
      if (batch.getRound() == Round.OPENING) {
        Opening.parseFrom(batch.getContent());
      } else if (batch.getRound() == Round.GO) {
        Go.parseFrom(batch.getContent());
      }
    } catch (InvalidProtocolBufferException e) {
      throw refuse(party, "it sent a message that cannot be parsed");
    }
  }

  private static RuntimeException refuse(Party party, String how) {
    party.fail(Ending.ofBreach(how));
    return CallAnswers.invalid(how);
  }
}
