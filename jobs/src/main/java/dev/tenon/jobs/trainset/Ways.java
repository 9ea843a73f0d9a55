package dev.tenon.jobs.trainset;

import dev.tenon.api.spi.Context;
import dev.tenon.engine.steps.Broadcast;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.Rivals;
import dev.tenon.engine.steps.Spreading;
import dev.tenon.engine.steps.Wiring;
import dev.tenon.jobs.run.StageKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The way that each step of a run goes. A broadcast step is held in memory whole while the leader
 * streams past it. For any other, the leader's keys go to its partitions, and answers come back.
 * The choice changes no byte of the output.
 *
 * @param bytes about how much memory the broadcast steps take
 */
record Ways(List<Integer> broadcast, long bytes) {
  private static final String FILE = "ways.json";

  /** It takes the place of the first choice, once a worker has had too little memory for that. */
  private static final String FALLBACK = "ways-partitioned.json";

  /**
   * Follows the scans. A label is never broadcast, since its rule and its counts need all leader
   * rows of a key. Nor is a step that may have two readings, so that those are found before any row
   * is written.
   */
  static void choose(BuildRun run, BuildLayout layout, long memory) throws IOException {
    List<Integer> broadcast = new ArrayList<>();
    long bytes = 0;
    List<Rivals> rivals = Outlook.of(run).rivals();
    for (int step : run.manifest().spreading().whole()) {
      long cost = Broadcast.cost(layout, step, run.rowsOf(step, 0));
      // Loading needs some room too.
      if (cost <= memory / 8 * 7 - bytes && rivals.get(step).none()) {
        broadcast.add(step);
        bytes += cost;
      }
    }
    run.work().putJson(FILE, new Ways(broadcast, bytes));
  }

  static Ways of(BuildRun run) throws IOException {
    Optional<Ways> later = run.work().findJson(FALLBACK, Ways.class);
    return later.isPresent() ? later.get() : run.work().json(FILE, Ways.class);
  }

  /** Whether a worker has the memory for a run's broadcast steps. */
  static boolean fit(BuildRun run, Context context) throws IOException {
    return run.isFinished() || of(run).bytes <= context.memory() * context.slots();
  }

  /** Sends every step of a run to partitions from now on. */
  static void fallBack(BuildRun run) throws IOException {
    run.work().putJson(FALLBACK, new Ways(List.of(), 0));
  }

  static boolean hasFallenBack(BuildRun run) throws IOException {
    return run.work().has(FALLBACK);
  }

  /** Whether a run has fallen back, and a step that was broadcast has yet to be matched. */
  static boolean lackAnswers(BuildRun run) throws IOException {
    if (run.isFinished() || !hasFallenBack(run)) {
      return false;
    }
    for (int step : run.work().json(FILE, Ways.class).broadcast) {
      if (!run.work().has(BuildRun.answers(step, 0))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the steps of a wave that are matched in partitions. */
  List<Integer> partitioned(Wiring wiring, int wave) {
    return wiring.stepsOf(wave).stream().filter(step -> !broadcast.contains(step)).toList();
  }

  /** Returns those of them whose keys the leader's scan has not sent. */
  List<Integer> probed(BuildLayout layout, int wave) {
    List<Integer> scanned = Spreading.scanned(layout);
    return partitioned(layout.wiring, wave).stream()
        .filter(step -> !scanned.contains(step))
        .toList();
  }

  static boolean needBroadcasts(StageKind stage) {
    return stage == StageKind.PROBE || stage == StageKind.WRITE;
  }
}
