package dev.tenon.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Submits and watches jobs, and steers workers. A call that returns has been stored. Every call may
 * throw a {@link TenonException}, and is safe to repeat. Tenon implements this interface and adds
 * to it.
 */
public interface Tracker {
  /** Stores a job. To repeat the call safely, give the request a key. */
  JobView submit(JobRequest request);

  JobView job(long id);

  /** What a job was submitted with. */
  JobRequest request(long id);

  /** Jobs, newest first. */
  Page<JobView> jobs(@Nullable String after, int limit);

  /** The jobs that fit a filter, newest first. */
  Page<JobView> findJobs(JobFilter filter, @Nullable String after, int limit);

  Map<JobView.State, Long> jobCounts();

  /** The tasks of any stage so far. Stages count from 0. */
  Page<TaskView> stageTasks(long job, int stage, @Nullable String after, int limit);

  /** The attempts at the job's latest planning. */
  List<TaskView.Attempt> planning(long job);

  List<Allocation> allocations();

  /** Ends a running job; a job that has ended stays as it is. */
  JobView cancel(long id);

  /**
   * Takes up a failed or cancelled job again. Tasks that were done stay done, except that one of
   * Tenon's own jobs which was refused before it published a block plans afresh.
   */
  JobView retry(long id);

  /** The tasks of the stage that the job is in, or ended in. */
  Page<TaskView> tasks(long job, @Nullable String after, int limit);

  /** The committed blocks of a job, by partition and number. */
  Page<Block> blocks(long job, @Nullable String after, int limit);

  /** Counts an event, which wakes the tasks that are parked on it. */
  void raise(String event);

  /** The name of an event of a job's own, whose count is deleted when the job expires. */
  static String eventOf(long job, String name) {
    return "job:" + job + ":" + name;
  }

  /** Ends a running job as failed, for a cause outside its tasks. */
  JobView fail(long id, Failure failure);

  /**
   * Says what outside its tasks holds a job up, in place of what they wait for; null takes it back.
   */
  void holdUp(long id, @Nullable String waitingFor);

  List<WorkerView> workers();

  /** The latest that have died or fallen silent within a day and are not back, newest first. */
  List<WorkerView.Lost> lostWorkers();

  /** Disabling holds for that name through restarts; draining holds until the worker has left. */
  WorkerView setMode(String worker, WorkerView.Mode mode);

  ClusterView cluster();
}
