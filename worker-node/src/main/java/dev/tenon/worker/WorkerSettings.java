package dev.tenon.worker;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.Limits;
import dev.tenon.tracker.lease.WorkerInfo;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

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
    // The rest of the heap is for buffers and the program itself.
    memory = Math.min(memory, Runtime.getRuntime().maxMemory() / 4 * 3);
    labels.forEach(label -> Limits.name("label", label));
  }

  /** For a job in its user's own process: a slot per core, and any path. */
  public static WorkerSettings local(long memory) {
    return new WorkerSettings(
        WorkerInfo.newSession("local"),
        defaultSlots(),
        List.of(),
        Stream.of(File.listRoots()).map(File::toPath).toList(),
        memory);
  }

  /** The label that pins a job to the worker of this name. */
  public static String labelOf(String name) {
    return "worker:" + Limits.name("worker name", name);
  }

  /** With these labels too. */
  public WorkerSettings withLabels(List<String> more) {
    return new WorkerSettings(
        session,
        slots,
        Stream.concat(labels.stream(), more.stream()).distinct().toList(),
        roots,
        memory);
  }

  public static int defaultSlots() {
    return Math.min(MAX_SLOTS, Runtime.getRuntime().availableProcessors());
  }

  public static long defaultMemory() {
    return Runtime.getRuntime().maxMemory() / 2;
  }
}
