package dev.tenon.api.spi;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinProgress;
import java.util.List;

/** What a task sees. */
public interface TaskContext extends Context {
  String stage();

  Json payload();

  /** What the task last parked with, or {@link Json#NULL}. */
  Json checkpoint();

  /** Adds the next blocks of one partition to the job's index. Committing one again is harmless. */
  void commit(List<Block> blocks);

  /**
   * How often an event has happened so far. Read it before looking at what the event stands for.
   */
  long count(String event);

  /** Shows how far a join is in one partition, in place of what was shown for it before. */
  default void show(int partition, JoinProgress progress) {}
}
