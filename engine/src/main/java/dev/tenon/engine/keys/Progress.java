package dev.tenon.engine.keys;

/** Hears how far some work is. It may throw, to stop the work. */
public interface Progress {
  /** Rows between two calls. */
  int EVERY = 1 << 14;

  void at(double fraction, long rows);
}
