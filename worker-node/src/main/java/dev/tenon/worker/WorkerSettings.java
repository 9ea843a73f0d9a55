package dev.tenon.worker;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Limits;
import dev.tenon.tracker.lease.WorkerInfo;
import java.nio.file.Path;
import java.util.List;

/**
 * What a worker offers.
 *
 * @param memory bytes that its tasks may use together
 */
public record WorkerSettings(
    String session, int slots, List<String> labels, List<Path> roots, long memory) {
  public static final int MAX_SLOTS = 1024;

  public WorkerSettings {
    if (slots < 1 || slots > MAX_SLOTS) {
      throw badInput("--slots lies between 1 and %,d.", MAX_SLOTS);
    }
    labels.forEach(label -> Limits.name("label", label));
  }

  /** A slot per core, and half the heap. */
  public static WorkerSettings of(String name, List<Path> roots) {
    return new WorkerSettings(
        WorkerInfo.newSession(name), defaultSlots(), List.of(), roots, defaultMemory());
  }

  public static int defaultSlots() {
    return Math.min(MAX_SLOTS, Runtime.getRuntime().availableProcessors());
  }

  public static long defaultMemory() {
    return Runtime.getRuntime().maxMemory() / 2;
  }
}
