package dev.tenon.tracker.state;

import dev.tenon.api.WorkerView;
import dev.tenon.tracker.lease.WorkerInfo;
import java.util.Set;
import java.util.TreeSet;

/**
 * What operators have asked of workers.
 *
 * @param disabled by name, so that it outlasts a restart
 * @param draining by session, so that it does not
 */
public record Modes(Set<String> disabled, Set<String> draining) {
  public static final Modes NONE = new Modes(Set.of(), Set.of());

  public WorkerView.Mode of(String session) {
    if (draining.contains(session)) {
      return WorkerView.Mode.DRAINING;
    }
    return disabled.contains(WorkerInfo.nameOf(session))
        ? WorkerView.Mode.DISABLED
        : WorkerView.Mode.ENABLED;
  }

  /** Also forgets the draining of sessions that are no longer among the living. */
  public Modes set(String session, WorkerView.Mode mode, Set<String> living) {
    Set<String> off = new TreeSet<>(disabled);
    Set<String> leaving = new TreeSet<>(draining);
    leaving.retainAll(living);
    switch (mode) {
      case ENABLED -> off.remove(WorkerInfo.nameOf(session));
      case DISABLED -> off.add(WorkerInfo.nameOf(session));
      case DRAINING -> leaving.add(session);
    }
    return new Modes(off, leaving);
  }
}
