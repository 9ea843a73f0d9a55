package dev.tenon.api.state;

/**
 * Named, durable values. A write that returns has been stored, exactly once. One that throws {@code
 * UNAVAILABLE}, after a minute of trying, was stored once or not at all.
 */
public interface State {
  Reference reference(String name);

  Counter counter(String name);

  Topic topic(String name);

  /** Names of a job's own, which are deleted when the job expires. */
  State ofJob(long job);
}
