package dev.tenon.tracker.ledger;

import java.util.function.Consumer;

/** Hints, from any node, that something has changed. They come after the change is stored. */
public interface Signals {
  /** The signal that a sweep should not wait for its turn. */
  String SWEEP = "sweep";

  /** Returns what ends the listening. The listener must not block. */
  Runnable listen(Consumer<String> listener);

  static String endOf(long job) {
    return "ended/" + job;
  }
}
