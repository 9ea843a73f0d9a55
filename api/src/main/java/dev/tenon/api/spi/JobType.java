package dev.tenon.api.spi;

/**
 * A kind of job. Workers find it through {@link java.util.ServiceLoader}.
 *
 * <p>Both methods may run more than once for the same work, even at the same time, and are
 * interrupted when their lease is lost. The tracker accepts one outcome.
 */
public interface JobType {
  String name();

  /** Runs before the first stage and after each one. */
  Plan plan(PlanContext context) throws Exception;

  /** Runs one task of a stage. */
  Outcome run(TaskContext context) throws Exception;
}
