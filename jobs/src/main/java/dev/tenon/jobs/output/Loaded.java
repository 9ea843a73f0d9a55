package dev.tenon.jobs.output;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * What this process has loaded of a run's inputs, by a number, for all its slots. The collector may
 * take any of it back while no task uses it.
 */
public final class Loaded<T> {
  private final Map<Key, Slot<T>> slots = new HashMap<>();

  private record Key(String run, int number) {}

  private static final class Slot<T> {
    final ReentrantLock lock = new ReentrantLock();
    volatile SoftReference<@Nullable T> value = new SoftReference<>(null);
  }

  private synchronized Slot<T> slot(OutputRun<?> of, int step) {
    slots
        .entrySet()
        .removeIf(
            other ->
                !other.getKey().run.equals(of.name())
                    && other.getValue().value.get() == null
                    && !other.getValue().lock.isLocked());
    return slots.computeIfAbsent(new Key(of.name(), step), any -> new Slot<>());
  }

  /** Tasks that begin together share the loading out: each first takes what no other is loading. */
  public Map<Integer, T> of(OutputRun<?> of, List<Integer> steps, IOFunction<Integer, T> load)
      throws IOException {
    Map<Integer, T> all = new TreeMap<>();
    for (boolean waiting : List.of(false, true)) {
      for (int step : steps) {
        Slot<T> slot = slot(of, step);
        if (!all.containsKey(step) && (waiting ? await(slot.lock) : slot.lock.tryLock())) {
          try {
            T known = slot.value.get();
            known = known != null ? known : load.apply(step);
            slot.value = new SoftReference<>(known);
            all.put(step, known);
          } finally {
            slot.lock.unlock();
          }
        }
      }
    }
    return all;
  }

  private static boolean await(Lock lock) throws InterruptedIOException {
    try {
      lock.lockInterruptibly();
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  public synchronized void forget(OutputRun<?> ended) {
    slots.keySet().removeIf(key -> key.run.equals(ended.name()));
  }
}
