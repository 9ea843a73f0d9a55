package dev.tenon.jobs.join.driver;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.jobs.join.state.InputState;
import java.io.IOException;
import java.util.Map;

/** Where one side's keys and rows come from, for one attempt at a partition. */
public interface KeySupplier {
  /** The events on which more may come, counted before anything was read. */
  default Map<String, Long> events() {
    return Map.of();
  }

  /** Takes in what has come since a state, or as much of it as suits one step. */
  InputState readOn(InputState from) throws IOException;

  /** Whether more has come than this state holds. */
  default boolean hasMore(InputState read) {
    return false;
  }

  /**
   * Whether the next keys are being scanned by another task, which raises no event when it is done.
   */
  default boolean isHeldUp() {
    return false;
  }

  /** Whether this state holds all that will ever come. */
  boolean ended(InputState read);

  Keys keys(InputState read) throws IOException;

  RowStore rows(InputState read) throws IOException;

  /** Refuses keys that the rule does not allow. */
  void check(InputState read, Keys keys) throws IOException;

  /** Whether a stage of its own has checked all the keys. */
  default boolean wasChecked() {
    return false;
  }

  /** Hears that the partition is at work. */
  default void begin() {}

  /** Hears that a step is stored, and may delete what only the state before it needed. */
  default void retire(InputState read, InputState kept) throws IOException {}

  /** Hears that the partition has written its last block. */
  default void finish() throws IOException {}
}
