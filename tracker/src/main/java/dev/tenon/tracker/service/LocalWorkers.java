package dev.tenon.tracker.service;

import dev.tenon.api.spi.JobType;
import java.util.List;

/**
 * How the tracker starts a worker in its own process, though it cannot name the worker's module.
 */
public interface LocalWorkers {
  /** Runs these job types and those on the class path. Returns what stops the worker. */
  Runnable start(Link link, List<JobType> types);
}
