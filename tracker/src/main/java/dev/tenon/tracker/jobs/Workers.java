package dev.tenon.tracker.jobs;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import dev.tenon.api.WorkerView;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Heartbeat;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.Key;
import dev.tenon.tracker.ledger.Ledger;
import dev.tenon.tracker.state.LostWorkers;
import dev.tenon.tracker.state.Modes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who is alive, which may be forgotten at any time, and what operators want of them, which is
 * stored.
 */
public final class Workers {
  /** A worker that is silent this long loses its tasks. */
  public static final long LEASE_MILLIS = 10_000;

  private static final long FORGET_MILLIS = 3 * LEASE_MILLIS;

  /**
   * Less than any lease, so that a session which was heard this lately cannot have lost its name.
   */
  private static final long NAME_HOLDS_MILLIS = 4000;

  private static final long LOST_MILLIS = 86_400_000;
  private static final int LISTED_TASKS = 64;

  private final Ledger ledger;

  /**
   * When this master last heard each session. It spares a look at all workers for each heartbeat.
   */
  private final Map<String, Long> admitted = new ConcurrentHashMap<>();

  /** The latest heartbeat of a session. There is none once the worker is known to be gone. */
  public record Seen(@Nullable Heartbeat heartbeat, long at) {
    public long leaseMillis() {
      return heartbeat == null || heartbeat.leaseMillis() <= 0
          ? LEASE_MILLIS
          : Math.min(LEASE_MILLIS, heartbeat.leaseMillis());
    }
  }

  public Workers(Ledger ledger) {
    this.ledger = ledger;
  }

  void record(String session, @Nullable Heartbeat heartbeat) {
    ledger.entries.putHeartbeat(
        session, Json.of(new Seen(heartbeat, ledger.entries.now())).toString());
  }

  /** Records a heartbeat, unless another worker that lives has the name. */
  void admit(Heartbeat heartbeat) {
    String session = heartbeat.worker().session();
    long now = ledger.entries.now();
    if (now - admitted.getOrDefault(session, Long.MIN_VALUE / 2) <= NAME_HOLDS_MILLIS) {
      record(session, heartbeat);
    } else {
      synchronized (this) {
        admitted.values().removeIf(at -> now - at > NAME_HOLDS_MILLIS);
        if (living().keySet().stream()
            .map(Heartbeat::worker)
            .anyMatch(
                other ->
                    other.name().equals(heartbeat.worker().name())
                        && !other.session().equals(session))) {
          throw new TenonException(
              ErrorCode.CONFLICT,
              "Another worker is named "
                  + heartbeat.worker().name()
                  + "; stop it, or choose another --name.");
        }
        record(session, heartbeat);
        // It may have been taken for lost while it was frozen or cut off.
        ledger.update(
            Key.LOST_WORKERS,
            LostWorkers.class,
            () -> LostWorkers.NONE,
            all -> all.without(session));
      }
    }
    admitted.put(session, now);
  }

  public Map<String, Seen> seen() {
    Map<String, Seen> seen = new TreeMap<>();
    ledger
        .entries
        .heartbeats()
        .forEach(
            (session, json) -> {
              if (!session.startsWith(Key.READER_HEARTBEATS)) {
                seen.put(session, Json.parse(json, Seen.class));
              }
            });
    return seen;
  }

  public void forgetOld(Map<String, Seen> seen, long now) {
    seen.forEach(
        (session, last) -> {
          if (now - last.at() > FORGET_MILLIS) {
            ledger.entries.putHeartbeat(session, null);
          }
        });
  }

  /** The living, each with the age of its heartbeat. */
  public Map<Heartbeat, Long> living() {
    long now = ledger.entries.now();
    Map<Heartbeat, Long> living = new LinkedHashMap<>();
    for (Seen last : seen().values()) {
      if (last.heartbeat() != null && now - last.at() <= last.leaseMillis()) {
        living.put(last.heartbeat(), Math.max(0, now - last.at()));
      }
    }
    return living;
  }

  private static List<WorkerView.Task> tasksOf(Heartbeat beat) {
    return beat.held().stream()
        .map(
            held ->
                new WorkerView.Task(
                    held.lease().job(),
                    held.lease().plans() ? -1 : held.lease().step() / 2,
                    held.lease().task(),
                    held.fraction()))
        .toList();
  }

  /** Remembers a worker that has gone silent, unless it has said that it leaves. */
  public void noteLost(String session, @Nullable Seen last) {
    Heartbeat beat = last == null ? null : last.heartbeat();
    if (last != null && beat != null) {
      WorkerView.Lost lost =
          new WorkerView.Lost(
              beat.worker().name(), last.at(), tasksOf(beat).stream().limit(LISTED_TASKS).toList());
      ledger.update(
          Key.LOST_WORKERS,
          LostWorkers.class,
          () -> LostWorkers.NONE,
          all -> all.with(session, lost));
    }
  }

  List<WorkerView.Lost> lost() {
    long since = ledger.entries.now() - LOST_MILLIS;
    return ledger
        .find(Key.LOST_WORKERS, LostWorkers.class)
        .orElse(LostWorkers.NONE)
        .sessions()
        .values()
        .stream()
        .filter(lost -> lost.heardAt() > since)
        .sorted(Comparator.comparingLong(WorkerView.Lost::heardAt).reversed())
        .toList();
  }

  Modes modes() {
    return ledger
        .find(Key.MODES, Modes.class)
        .orElseGet(
            () -> {
              // An absent entry is not cached, and this one is read with every claim.
              ledger.entries.createAll(Map.of(Key.MODES, Json.of(Modes.NONE).toString()));
              return Modes.NONE;
            });
  }

  List<WorkerView> views() {
    Modes modes = modes();
    List<WorkerView> views = new ArrayList<>();
    living()
        .forEach(
            (beat, age) ->
                views.add(
                    new WorkerView(
                        beat.worker().name(),
                        beat.draining()
                            ? WorkerView.Mode.DRAINING
                            : modes.of(beat.worker().session()),
                        beat.worker().slots(),
                        beat.held().size(),
                        beat.worker().labels(),
                        beat.worker().jobTypes(),
                        age,
                        beat.usage(),
                        tasksOf(beat),
                        beat.worker().url())));
    return views;
  }

  WorkerView setMode(String name, WorkerView.Mode mode) {
    Set<String> sessions =
        living().keySet().stream().map(beat -> beat.worker().session()).collect(Collectors.toSet());
    WorkerView found =
        views().stream()
            .filter(view -> view.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new TenonException(
                        ErrorCode.NOT_FOUND, "No worker named " + name + " is connected."));
    if (found.mode() == WorkerView.Mode.DRAINING && mode != WorkerView.Mode.DRAINING) {
      throw new TenonException(
          ErrorCode.CONFLICT, "The worker " + name + " is leaving; start it again once it has.");
    }
    for (String session : sessions) {
      if (WorkerInfo.nameOf(session).equals(name)) {
        ledger.update(
            Key.MODES, Modes.class, () -> Modes.NONE, modes -> modes.set(session, mode, sessions));
      }
    }
    ledger.entries.signal(Dispatch.WORK);
    return new WorkerView(
        name,
        mode,
        found.slots(),
        found.running(),
        found.labels(),
        found.jobTypes(),
        found.heartbeatAgeMillis(),
        found.usage(),
        found.tasks(),
        found.url());
  }
}
