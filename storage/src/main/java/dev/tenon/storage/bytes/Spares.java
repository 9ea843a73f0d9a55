package dev.tenon.storage.bytes;

import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Things that are costly to make, and that pass from one user to the next. The collector may take
 * back any that is not in use.
 */
public final class Spares<T> {
  private final Deque<SoftReference<T>> free = new ArrayDeque<>();

  /** Returns the latest that was given back, or else a new one. */
  public T take(Supplier<T> maker) {
    T spare = poll();
    return spare == null ? maker.get() : spare;
  }

  private synchronized @Nullable T poll() {
    T spare = null;
    while (spare == null && !free.isEmpty()) {
      spare = free.pop().get();
    }
    return spare;
  }

  /** Takes back one that nothing refers to any more. */
  public synchronized void give(T spare) {
    free.push(new SoftReference<>(spare));
  }
}
