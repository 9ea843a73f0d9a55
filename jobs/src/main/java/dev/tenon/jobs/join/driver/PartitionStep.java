package dev.tenon.jobs.join.driver;

import dev.tenon.engine.write.Tally;
import dev.tenon.jobs.join.state.Checkpoint;
import java.io.IOException;
import java.util.Optional;

/** What a partition does with the keys that it has read. */
public interface PartitionStep {
  /** Writes what can be decided, and returns the next checkpoint. */
  Checkpoint take(PartitionDriver partition, Checkpoint from, Watermarks read) throws IOException;

  /** Hears that a checkpoint of its own is stored. */
  default void stored(Checkpoint from, Checkpoint at) throws IOException {}

  /** What the partition waits for after this checkpoint, unless it is the last. */
  Optional<Pause> awaited(Checkpoint at, Watermarks read) throws IOException;

  /** The partition's counts, at its last checkpoint. */
  default Tally total(Checkpoint last) throws IOException {
    return last.tally();
  }
}
