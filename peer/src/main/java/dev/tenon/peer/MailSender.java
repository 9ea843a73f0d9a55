package dev.tenon.peer;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.state.Subscription;
import dev.tenon.engine.plan.Side;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Terms;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.DataSourceStatus;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes one join's calls, on a thread of its own, so that no slot is spent on the network. It acts
 * when a task has posted something or the peer has called, and otherwise once a second.
 */
final class MailSender {
  private static final Logger LOG = LoggerFactory.getLogger(MailSender.class);
  private static final long BEAT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** How long the news of a failure is offered to a peer that does not answer. */
  private static final Duration TELLING = Duration.ofSeconds(5);

  /**
   * How long a party with nothing left to do waits for a peer that may never take the last step.
   */
  private static final Duration LINGER = Duration.ofSeconds(30);

  private final Party party;
  private final PeerSettings settings;
  private final BooleanSupplier leads;
  private final Thread thread = new Thread(this::run, "tenon-sender");
  private final AtomicBoolean posted = new AtomicBoolean();
  private @Nullable Delivery delivery;
  private DataSourceStatus told = DataSourceStatus.getDefaultInstance();
  private DataSourceStatus heard = DataSourceStatus.getDefaultInstance();
  private DataSourceState first = DataSourceState.UNKNOWN;
  private long toldAt;

  /** When nothing last stood in the way. */
  private long freeAt = System.nanoTime();

  private long changedAt = System.nanoTime();

  MailSender(Party party, PeerSettings settings, BooleanSupplier leads) {
    this.party = party;
    this.settings = settings;
    this.leads = leads;
    thread.setDaemon(true);
    thread.start();
  }

  boolean ended() {
    return !thread.isAlive();
  }

  /** Waits for the last word of a job that has ended. One that runs is left to the next start. */
  void finish() throws InterruptedException {
    party.wakeUp.release();
    if (!party.runs()) {
      thread.join(TELLING.multipliedBy(2).toMillis());
    }
    stop();
  }

  void stop() {
    thread.interrupt();
  }

  private void run() {
    try {
      settings.check(party.remote);
    } catch (TenonException e) {
      if (party.runs()) {
        party.fail(e.code(), String.valueOf(e.getMessage()));
      }
      party.toldEnd = party.endedAt();
      return;
    }
    try (Line line = new Line(party, party.remote.address(), Line.MASTER, settings);
        Subscription unused =
            party
                .notices
                .posted()
                .listen(
                    count -> {
                      posted.set(true);
                      party.wakeUp.release();
                    })) {
      party.notices.served().set(true);
      party.changed();
      for (party.refresh(); party.runs() && leads.getAsBoolean(); party.refresh()) {
        holdUp(attempt(line));
        pause(BEAT_NANOS);
      }
      if (!party.runs()) {
        tellEnd(line);
      }
    } catch (InterruptedException e) {
      LOG.debug("Closed.", e);
    } catch (IOException | RuntimeException e) {
      String cause = Failure.of(e).message();
      // The next sender starts within a second, and may well meet the same.
      if (!Thread.currentThread().isInterrupted() && !cause.equals(party.senderFault)) {
        LOG.warn(
            "The calls to the peer of job {} have stopped, and start again: {}",
            party.job,
            Json.of(cause),
            e);
      }
      party.senderFault = cause;
    } finally {
      if (delivery != null) {
        delivery.close();
      }
    }
  }

  private void holdUp(@Nullable String obstacle) {
    Duration timeout = party.plan.link().peerTimeout();
    freeAt = obstacle == null ? System.nanoTime() : freeAt;
    party.holdUp(obstacle);
    if (obstacle != null && timeout != null && System.nanoTime() - freeAt >= timeout.toNanos()) {
      party.fail(
          ErrorCode.FAILED,
          "--peer-timeout has passed while waiting for "
              + obstacle
              + ". The same command resumes.");
    }
  }

  private void pause(long nanos) throws InterruptedException {
    if (party.wakeUp.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
      party.wakeUp.drainPermits();
    }
  }

  /** Returns what stands in the way, or null. */
  private @Nullable String attempt(Line line) {
    try {
      Inbox inbox = party.inbox().orElse(null);
      return inbox == null ? null : step(line, inbox);
    } catch (StatusRuntimeException e) {
      toldAt = System.nanoTime() - BEAT_NANOS;
      String trouble = line.trouble(e);
      boolean replaces =
          party.inbox().filter(inbox -> inbox.mailbox.awaitsReplacement()).isPresent();
      return party.refusal != null
          ? refused(line)
          : replaces ? trouble + "; it too must run with --overwrite" : trouble;
    } catch (IOException | UncheckedIOException e) {
      return "this party's storage: " + Failure.of(e).message();
    } catch (TenonException e) {
      if (!e.code().retryable()) {
        party.fail(e.code(), String.valueOf(e.getMessage()));
      }
      return null;
    }
  }

  private String refused(Line line) {
    return "the peer at " + line.address + ", whose call was refused: " + party.refusal;
  }

  private @Nullable String step(Line line, Inbox inbox) throws IOException {
    DataSourceStatus own = party.status();
    Terms peer = inbox.mailbox.peer().orElse(null);
    boolean tenon = peer == null || peer.fromTenon();
    if (own.getState() != told.getState()) {
      changedAt = System.nanoTime();
    }
    first = first == DataSourceState.UNKNOWN ? own.getState() : first;
    // A follower that was away in Ready may have missed the leader's last step, and its exit.
    boolean last =
        own.getState() == DataSourceState.FINISHED
            || (party.side == Side.FOLLOWER
                && own.getState() == DataSourceState.READY
                && (!tenon || first == DataSourceState.READY));
    if (last && System.nanoTime() - changedAt > LINGER.toNanos()) {
      inbox.mailbox.mark(Mailbox.Mark.DONE);
      party.changed();
    }
    // To a Tenon, the call is also the word that there is something new.
    if (posted.getAndSet(false) || !own.equals(told) || System.nanoTime() - toldAt >= BEAT_NANOS) {
      told = own;
      toldAt = System.nanoTime();
      heard = line.status(own);
      party.hear(heard);
    }
    if (heard.getState() == DataSourceState.FAILED) {
      return "the peer at " + line.address + " to retry its job";
    }
    String obstacle =
        peer != null && own.getState() == DataSourceState.PROCESSING ? deliver(inbox, peer) : null;
    if (own.getState() == DataSourceState.INIT) {
      return "the peer at " + line.address + " to start";
    }
    return party.refusal == null ? obstacle : refused(line);
  }

  private @Nullable String deliver(Inbox inbox, Terms peer) throws IOException {
    if (delivery == null || !delivery.peer.equals(peer)) {
      if (delivery != null) {
        delivery.close();
      }
      delivery = new Delivery(party, inbox, peer, settings);
    }
    String obstacle = delivery.round();
    if (delivery.complete() && !party.delivered) {
      posted.set(true);
      party.wakeUp.release();
    }
    party.delivered = delivery.complete();
    return obstacle;
  }

  private void tellEnd(Line line) throws IOException, InterruptedException {
    party.holdUp(null);
    DataSourceStatus own = party.status();
    // Only a failure that began here is worth waiting for a peer that may be starting.
    long patience = own.getNews().getFailure().isEmpty() ? 0 : TELLING.toNanos();
    for (long start = System.nanoTime();
        party.toldEnd != party.endedAt() && own.getState() != told.getState();
        pause(BEAT_NANOS / 4)) {
      try {
        DataSourceStatus answer = line.status(own);
        if (!answer.hasNews() && party.failed()) {
          line.abort();
        }
        if (answer.getState() != DataSourceState.UNKNOWN) {
          break;
        }
      } catch (StatusRuntimeException | Line.Declined e) {
        line.redial();
      }
      if (System.nanoTime() - start >= patience) {
        break;
      }
    }
    party.toldEnd = party.endedAt();
  }
}
