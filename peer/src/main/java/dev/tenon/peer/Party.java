package dev.tenon.peer;

import static java.util.Objects.requireNonNull;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.JobView;
import dev.tenon.api.Tracker;
import dev.tenon.api.state.State;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Origin;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.PeerTerms;
import dev.tenon.jobs.join.state.Plans;
import dev.tenon.peer.mail.Ending;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.mail.Terms;
import dev.tenon.peer.proto.DataSourceMeta;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.News;
import dev.tenon.peer.proto.Role;
import dev.tenon.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * This party in one join: what it tells the peer of itself, and what follows from what it hears.
 */
final class Party {

  /** How long an ended job answers a caller that it cannot tell from a later join's. */
  private static final Duration ANSWERS_AFTER_END = Duration.ofMinutes(10);

  private static final String DIFFER = "The parties differ: ";

  final long job;
  final JoinPlan plan;
  final Origin.Peer remote;

  /** By which both parties know the join. */
  final String name;

  final Side side;
  final Notices notices;

  /** Released when the sender may have something to do. */
  final Semaphore wakeUp = new Semaphore(0);

  /** Why the peer's latest call was refused, for the operator; null once one is accepted. */
  volatile @Nullable String refusal;

  /** Whether the peer has confirmed the end of every partition that this party sends. */
  volatile boolean delivered;

  volatile boolean peerReady;

  /** What ended the latest sender that crashed. */
  volatile @Nullable String senderFault;

  /** The end of the job that the peer has been told of, or that a sender has given up on. */
  volatile long toldEnd;

  /** Whether the job has run while this port was open. */
  private final boolean fresh;

  private final Tracker tracker;
  private final Storage storage;
  private volatile JobView view;
  private volatile long lastSeenRunning = System.nanoTime();
  private volatile @Nullable Inbox inbox;
  private volatile Notices.@Nullable Address opened;

  Party(JobView view, Tracker tracker, State state, Storage storage, boolean fresh) {
    this.fresh = fresh || !view.ended();
    this.view = view;
    this.tracker = tracker;
    this.storage = storage;
    job = view.id();
    plan = Plans.of(view.spec());
    remote = plan.peer().orElseThrow();
    name = plan.output().name();
    side = requireNonNull(plan.party());
    notices = new Notices(state, job);
  }

  void refresh() {
    if (view.state() != JobView.State.SUCCEEDED) {
      view = tracker.job(job);
    }
    if (runs()) {
      lastSeenRunning = System.nanoTime();
    }
  }

  /**
   * Whether the job has planned afresh since its mailbox was opened, so that another instance must
   * serve it.
   */
  boolean isOutdated() {
    Notices.Address known = opened;
    return known != null
        && runs()
        && !known.equals(notices.address().get().value().as(Notices.Address.class));
  }

  boolean runs() {
    return !view.ended();
  }

  long endedAt() {
    return view.endedAt();
  }

  /** A job that found its output finished says so too, since the peer may have begun anew. */
  boolean hasToCall() {
    return runs() || ((failed() || fresh) && toldEnd != view.endedAt());
  }

  boolean failed() {
    return view.ended() && view.state() != JobView.State.SUCCEEDED;
  }

  /**
   * Absent until the job has been planned. It stays so for a run of the private protocol's version
   * 1, whose mailbox holds keys that must not be sent.
   */
  Optional<Inbox> inbox() {
    if (inbox == null) {
      Notices.Address address = notices.address().get().value().as(Notices.Address.class);
      synchronized (this) {
        boolean outdated = address != null && address.terms().hasOtherVersion();
        if (outdated && runs()) {
          Failure failure = new Failure(ErrorCode.CONFLICT, PeerTerms.BEGUN_WITH_VERSION_1);
          fail(new Ending(failure, Ending.Origin.HERE, failure.message()));
        } else if (inbox == null && address != null && !outdated) {
          opened = address;
          inbox = new Inbox(this, new Mailbox(storage, Path.of(address.folder())), address.terms());
        }
      }
    }
    return Optional.ofNullable(inbox);
  }

  DataSourceMeta meta() {
    return DataSourceMeta.newBuilder()
        .setName(name)
        .setPartitionNum(
            inbox()
                .map(open -> open.terms.partitions())
                .orElse(Math.max(1, plan.output().partitions())))
        .setStartTime(remote.options().startTime())
        .setEndTime(remote.options().endTime())
        .setNegativeSamplingRate((float) plan.negatives().rate())
        .build();
  }

  /**
   * Whether Fedlearner speaks of the same data source. A stranger's other one ends nothing, but is
   * shown.
   */
  boolean agrees(DataSourceMeta theirs) {
    boolean same = theirs.equals(meta());
    if (!same) {
      refusal = "its data source has " + describe(theirs) + ", and this one " + describe(meta());
    }
    return same;
  }

  private static String describe(DataSourceMeta meta) {
    return meta.getPartitionNum()
        + " partition(s), the times "
        + meta.getStartTime()
        + " to "
        + meta.getEndTime()
        + " and the negative rate "
        + meta.getNegativeSamplingRate();
  }

  /**
   * A job that has ended speaks only to the run that it knew, so that a later join of its name can
   * wait for its own peer.
   */
  boolean knows(String run) throws IOException {
    Optional<Inbox> open = inbox();
    Terms peer = open.isEmpty() ? null : open.get().mailbox.peer().orElse(null);
    boolean lately = runs() || System.nanoTime() - lastSeenRunning < ANSWERS_AFTER_END.toNanos();
    return (peer != null && peer.fromTenon())
        ? (runs() || peer.run().equals(run))
        : (lately && (runs() || peer == null || run.isEmpty()));
  }

  /** Whether what this run of the peer sends may be stored now. */
  boolean takesFrom(Mailbox mailbox, String run) throws IOException {
    return !failed()
        && mailbox.has(Mailbox.Mark.PROCESSING)
        && mailbox.peer().map(Terms::run).equals(Optional.of(run));
  }

  DataSourceStatus status() throws IOException {
    News.Builder news = News.newBuilder();
    DataSourceState state = DataSourceState.UNKNOWN;
    Inbox open = inbox().orElse(null);
    if (open != null) {
      news.setRun(open.terms.run()).setGrows(open.terms.grows()).putAllTerms(open.terms.options());
      if (open.mailbox.has(Mailbox.Mark.RECEIVED)) {
        news.setPeerRun(open.mailbox.peer().map(Terms::run).orElse(""));
      }
      state = open.mailbox.awaitsCheck() ? state : Steps.stateOf(open.mailbox);
    }
    JobView now = view;
    if (now.ended() && now.state() != JobView.State.SUCCEEDED) {
      state = DataSourceState.FAILED;
      Ending ending = Ending.of(now.failure(), notices.ending().get().value().as(Ending.class));
      news.setReason(ending.reason());
      if (ending.origin() == Ending.Origin.HERE) {
        news.setFailure(now.id() + "@" + now.endedAt());
      }
    }
    return DataSourceStatus.newBuilder()
        .setRole(side.pick(Role.LEADER, Role.FOLLOWER))
        .setState(state)
        .setNews(news)
        .build();
  }

  /** Takes in the peer's status, from its call or its answer. */
  synchronized void hear(DataSourceStatus peer) throws IOException {
    Inbox open = inbox().orElse(null);
    if (open == null || !runs() || peer.getState() == DataSourceState.UNKNOWN) {
      return;
    }
    Mailbox mailbox = open.mailbox;
    // A run that is done needs nothing of the peer, whatever that has begun since.
    if (mailbox.has(Mailbox.Mark.DONE)) {
      return;
    }
    News news = peer.getNews();
    String steps = PeerTerms.keyAs(side.pick(Side.FOLLOWER, Side.LEADER));
    Terms theirs =
        new Terms(
            news.getRun(),
            news.getGrows(),
            news.containsTerms(steps) ? Map.of(steps, news.getTermsOrThrow(steps)) : Map.of());
    Optional<Terms> known = mailbox.peer();
    if (peer.getState() == DataSourceState.FAILED) {
      if (known.isEmpty()) {
        mailbox.setPeer(theirs);
      }
      if (!peer.hasNews() || (!news.getFailure().isEmpty() && !mailbox.heard(news.getFailure()))) {
        // A Tenon that fails still tells its terms, which show whether they were the cause.
        boolean differ = !news.getRun().isEmpty() && difference(peer, open, known) != null;
        if (differ) {
          mailbox.mark(Mailbox.Mark.REFUSED);
        }
        // An earlier Tenon would word this difference without naming --share-keys.
        String privacy = differ ? open.terms.privacyDifference(side, termsOf(news)) : null;
        String reason = peer.hasNews() ? news.getReason() : "Fedlearner has failed or was aborted.";
        fail(
            Ending.ofPeer(
                new Failure(
                    differ ? ErrorCode.BAD_INPUT : ErrorCode.FAILED,
                    privacy == null ? Ending.BY_PEER + reason : DIFFER + privacy)));
        mailbox.setHeard(news.getFailure());
      }
      return;
    }
    // A peer that has finished with an earlier run will not call again.
    if (mailbox.awaitsCheck() && peer.getState() != DataSourceState.FINISHED) {
      return;
    }
    String difference = difference(peer, open, known);
    if (!mailbox.has(Mailbox.Mark.RECEIVED) && !known.equals(Optional.of(theirs))) {
      mailbox.setPeer(theirs);
    }
    if (difference != null) {
      mailbox.mark(Mailbox.Mark.REFUSED);
      // This is about both parties, so the peer may hear all of it.
      Failure failure = new Failure(ErrorCode.BAD_INPUT, DIFFER + difference);
      fail(new Ending(failure, Ending.Origin.HERE, failure.message()));
      return;
    }
    peerReady = peer.getState() == DataSourceState.READY;
    if (Steps.advance(side, mailbox, peer.getState(), delivered)) {
      changed();
    }
  }

  void fail(Ending ending) {
    notices.ending().set(ending);
    Failure failure = requireNonNull(ending.failure());
    fail(failure.code(), failure.message());
  }

  private static Terms termsOf(News news) {
    return new Terms(news.getRun(), news.getGrows(), news.getTermsMap());
  }

  private @Nullable String difference(DataSourceStatus peer, Inbox open, Optional<Terms> known)
      throws IOException {
    News news = peer.getNews();
    if (peer.getRole() != side.pick(Role.FOLLOWER, Role.LEADER)) {
      return "both have the role " + side.word() + "; give one the other --role.";
    }
    String privacy = open.terms.privacyDifference(side, termsOf(news));
    if (privacy != null) {
      return privacy;
    }
    List<String> terms = open.terms.differences(side, termsOf(news));
    if (!terms.isEmpty()) {
      return String.join("; ", terms) + "; make them the same.";
    }
    if (!peer.hasNews() && plan.rule().keys() > 1) {
      return "Fedlearner takes one key for a row; leave --or-key out.";
    }
    boolean theyRestarted =
        known.isPresent()
            && ((open.mailbox.has(Mailbox.Mark.RECEIVED)
                    && !known.get().run().equals(news.getRun()))
                || (open.mailbox.has(Mailbox.Mark.PROCESSING)
                    && known.get().grows() != news.getGrows()));
    boolean weRestarted =
        !news.getPeerRun().isEmpty() && !news.getPeerRun().equals(open.terms.run());
    if (theyRestarted
        || weRestarted
        || (!peer.hasNews() && Steps.outOfStep(side, open.mailbox, peer.getState()))) {
      return "one has started the join anew, and the other holds an earlier one; run both again"
          + " with --overwrite.";
    }
    return null;
  }

  /** Wakes whoever waits for the join's state. */
  void changed() {
    tracker.raise(notices.event(Notices.WHOLE_JOIN));
    wakeUp.release();
  }

  void arrived(int partition) {
    tracker.raise(notices.event(partition));
  }

  void holdUp(@Nullable String waitingFor) {
    tracker.holdUp(job, waitingFor);
  }

  void fail(ErrorCode code, String message) {
    view = tracker.fail(job, new Failure(code, message));
    wakeUp.release();
  }
}
