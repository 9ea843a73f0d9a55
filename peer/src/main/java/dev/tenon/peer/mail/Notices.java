package dev.tenon.peer.mail;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Tracker;
import dev.tenon.api.state.Counter;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.State;
import dev.tenon.api.state.Versioned;
import java.util.List;
import java.util.TreeSet;

/** The names in the tracker by which a party's tasks and its peer port find and wake each other. */
public record Notices(State state, long job) {
  /**
   * In place of a count of written blocks: all of them, and the leader knows that no more will
   * come.
   */
  public static final int ALL_WRITTEN = Integer.MAX_VALUE;

  /** In place of a partition, for the event of a change in the join's state. */
  public static final int WHOLE_JOIN = -1;

  /** Where a job's mailbox lies, and on what terms it joins. */
  public record Address(String folder, Terms terms, int restarts) {}

  /** The numbers of the cluster's latest two-party jobs, in rising order. */
  public static Reference jobs(State state) {
    return state.reference("tenon.parties");
  }

  public static List<Long> jobsIn(Versioned list) {
    return List.of(requireNonNullElse(list.value().as(Long[].class), new Long[0]));
  }

  public void announce() {
    for (boolean listed = false; !listed; ) {
      Versioned seen = jobs(state).get();
      TreeSet<Long> all = new TreeSet<>(jobsIn(seen));
      all.add(job);
      listed = jobs(state).compareAndSet(seen.version(), all);
    }
  }

  public Reference address() {
    return state.ofJob(job).reference("mailbox");
  }

  /** An {@link Ending} that says more than the default, stored just before the job fails. */
  public Reference ending() {
    return state.ofJob(job).reference("ending");
  }

  /** True once a peer port has taken up the job. */
  public Reference served() {
    return state.ofJob(job).reference("served");
  }

  /** Rises when a task has left something for the port. */
  public Counter posted() {
    return state.ofJob(job).counter("posted");
  }

  /** At the follower, how many of a partition's blocks the leader has written. */
  public Reference written(int partition) {
    return state.ofJob(job).reference("written." + partition);
  }

  /** At the follower, how many of a partition's blocks are in the tracker's index. */
  public Reference released(int partition) {
    return state.ofJob(job).reference("released." + partition);
  }

  /** What the port raises when it has left something for a partition's task. */
  public String event(int partition) {
    return Tracker.eventOf(job, "mail." + partition);
  }
}
