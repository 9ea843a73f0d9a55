package dev.tenon.jobs.trainset;

import dev.tenon.engine.steps.BuildPlan;
import dev.tenon.engine.steps.Rivals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/**
 * {@code outlook.json} in a run: what its scans mean for the match.
 *
 * @param plannedAt in epoch microseconds; a later time in a log is wrong, and does not end it
 * @param ends by step, the time up to which its log can be trusted
 * @param rivals by step
 */
record Outlook(long plannedAt, List<Long> ends, List<Rivals> rivals) {
  static Path fileOf(BuildRun run) {
    return run.folder().resolve("outlook.json");
  }

  /** A run that a release has finished has none. */
  static Outlook of(BuildRun run) throws IOException {
    int steps = run.manifest().scans().size() - 1;
    return run.storage()
        .readJson(fileOf(run), Outlook.class)
        .orElse(
            new Outlook(
                0,
                Collections.nCopies(steps, Long.MAX_VALUE),
                Collections.nCopies(steps, Rivals.NONE)));
  }

  BuildPlan ending(BuildPlan plan) {
    return plan.ending(ends);
  }
}
