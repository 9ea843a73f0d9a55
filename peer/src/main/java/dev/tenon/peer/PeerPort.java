package dev.tenon.peer;

import static dev.tenon.api.TenonException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.api.Tracker;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Subscription;
import dev.tenon.api.state.Versioned;
import dev.tenon.peer.mail.Notices;
import dev.tenon.storage.Storage;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One port for all of a cluster's two-party joins, and a sender for each that runs. */
public final class PeerPort implements AutoCloseable {
  static final int MAX_MESSAGE_BYTES = 16 << 20;
  private static final Logger LOG = LoggerFactory.getLogger(PeerPort.class);
  private static final int THREADS = 4;

  /** How many ended joins are still answered for, and can be retried. */
  private static final int ENDED_JOBS = 1000;

  private final PeerSettings settings;
  private final Tracker tracker;
  private final State state;
  private final Storage storage;
  private final BooleanSupplier leads;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Server server;
  private final Thread supervisor = new Thread(this::superviseUntilClosed, "tenon-peer");
  private final Semaphore changed = new Semaphore(0);
  private final Map<Long, Party> parties = new HashMap<>();
  private final Map<Long, MailSender> senders = new HashMap<>();
  private volatile Map<Name, Party> byName = Map.of();

  /** Whether the jobs from before this port opened have been seen. */
  private boolean caughtUp;

  /** Each partner has names of its own, and reaches no join of another. */
  private record Name(String partner, String join) {}

  /** Listens at once. Every master answers calls, but only the one that leads makes them. */
  public PeerPort(
      PeerSettings settings,
      Tracker tracker,
      State state,
      List<Path> roots,
      BooleanSupplier leads) {
    this.settings = settings;
    this.tracker = tracker;
    this.state = state;
    this.leads = leads;
    storage = new Storage(roots);
    Function<String, Optional<Party>> find =
        name -> Optional.ofNullable(byName.get(new Name(PartnerCheck.caller(), name)));
    try {
      PartnerCheck callers = new PartnerCheck(settings.partners());
      server =
          NettyServerBuilder.forAddress(settings.socket(), settings.asServer(callers))
              .executor(threads)
              .maxInboundMessageSize(MAX_MESSAGE_BYTES)
              .maxConcurrentCallsPerConnection(4 * THREADS)
              .intercept(callers)
              .addService(new MasterService(find))
              .addService(new WorkerService(find))
              .addService(new PrivateService(find))
              .build()
              .start();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw badInput(
          "Cannot open the peer port %s (%s); check that it is free%s.",
          settings,
          requireNonNullElse(e.getCause(), e).getMessage(),
          settings.certificate() == null
              ? ""
              : ", and that the TLS files are PEM with a PKCS#8 key");
    }
    supervisor.setDaemon(true);
    supervisor.start();
  }

  public int port() {
    return server.getPort();
  }

  private void superviseUntilClosed() {
    Subscription listening = null;
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try {
          listening =
              listening != null ? listening : Notices.jobs(state).listen(list -> changed.release());
          supervise();
        } catch (TenonException e) {
          LOG.debug("The tracker does not answer; the peer port goes on asking it.", e);
        } catch (RuntimeException e) {
          LOG.warn("A look at the joins with peers failed, and is made again: {}", e.toString(), e);
        }
        if (changed.tryAcquire(1, TimeUnit.SECONDS)) {
          changed.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Closed.", e);
    } finally {
      if (listening != null) {
        listening.close();
      }
    }
  }

  private synchronized void supervise() {
    Versioned list = Notices.jobs(state).get();
    List<Long> listed = Notices.jobsIn(list);
    Map<Name, Party> named = new HashMap<>();
    for (long id : listed) {
      try {
        Party party =
            parties.computeIfAbsent(
                id, job -> new Party(tracker.job(job), tracker, state, storage, caughtUp));
        party.refresh();
        if (party.isOutdated()) {
          Optional.ofNullable(senders.remove(id)).ifPresent(MailSender::stop);
          party = new Party(tracker.job(id), tracker, state, storage, caughtUp);
          parties.put(id, party);
        }
        claimName(party, named);
      } catch (TenonException e) {
        if (e.code() == ErrorCode.UNAVAILABLE) {
          throw e;
        }
        LOG.debug("Job {} has expired or cannot be read, so its peer is not served.", id, e);
      }
    }
    byName = named;
    caughtUp = true;
    parties.keySet().retainAll(new HashSet<>(listed));
    Set<Long> forgotten =
        listed.stream()
            .filter(id -> !parties.containsKey(id) || !parties.get(id).runs())
            .sorted(Comparator.reverseOrder())
            .skip(ENDED_JOBS)
            .collect(Collectors.toSet());
    if (!forgotten.isEmpty()) {
      Notices.jobs(state)
          .compareAndSet(
              list.version(), listed.stream().filter(id -> !forgotten.contains(id)).toList());
    }
    senders.values().removeIf(MailSender::ended);
    for (Party party : named.values()) {
      if (party.hasToCall() && !senders.containsKey(party.job) && leads.getAsBoolean()) {
        senders.put(party.job, new MailSender(party, settings, leads));
      }
    }
  }

  /**
   * Calls name a join and nothing else. The name goes to the oldest job that runs, or else to the
   * newest.
   */
  private static void claimName(Party party, Map<Name, Party> named) {
    Name name = new Name(requireNonNullElse(party.plan.link().partner(), ""), party.name);
    Party older = named.get(name);
    if (older == null || !older.runs()) {
      named.put(name, party);
    } else if (party.runs()) {
      party.fail(
          ErrorCode.CONFLICT,
          "Job "
              + older.job
              + " is joining with a peer under the name "
              + party.name
              + "; give both parties another --name.");
    }
  }

  /** First gives each join that has ended a moment to tell its peer. */
  @Override
  public void close() {
    supervisor.interrupt();
    try {
      supervisor.join(1000);
      if (leads.getAsBoolean()) {
        supervise();
      }
      synchronized (this) {
        for (MailSender sender : senders.values()) {
          sender.finish();
        }
      }
      server.shutdown().awaitTermination(1, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      server.shutdownNow();
      threads.shutdownNow();
    }
  }
}
