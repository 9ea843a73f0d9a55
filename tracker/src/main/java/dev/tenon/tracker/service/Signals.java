package dev.tenon.tracker.service;

import java.util.function.Consumer;

/** Hints, from any node, that something has changed. They come after the change is stored. */
public interface Signals {
  /** Returns what ends the listening. The listener must not block. */
  Runnable listen(Consumer<String> listener);
}
