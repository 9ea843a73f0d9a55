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
 * What this process has loaded of a run's inputs, by a number, for all its slots. It keeps those of one run, and
 * the collector may take them back while no task uses them.
 */
public final class Loaded<T> {
  private String run = "";
  private Map<Integer, Slot<T>> slots = new HashMap<>();

  private static final class Slot<T> {
    final Lock lock = new ReentrantLock();
    SoftReference<@Nullable T> value = new SoftReference<>(null);
  }

  private synchronized Slot<T> slot(OutputRun<?> of, int step) {
    if (!run.equals(of.name())) {
      run = of.name();
      slots = new HashMap<>();
    }
    return slots.computeIfAbsent(step, any -> new Slot<>());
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
    if (run.equals(ended.name())) {
      slots = new HashMap<>();
    }
  }
}
