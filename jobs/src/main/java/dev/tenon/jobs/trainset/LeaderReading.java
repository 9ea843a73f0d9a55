package dev.tenon.jobs.trainset;

import static java.util.Objects.requireNonNull;

import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Progress;
import dev.tenon.engine.scan.BatchReader;
import dev.tenon.engine.scan.ReadBatch;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.LeaderRange;
import dev.tenon.engine.steps.Spreading;
import dev.tenon.formats.rows.Reading;
import dev.tenon.jobs.run.Readings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;

/** Reads one range of the leader again, once its scan is settled. */
final class LeaderReading {
  final LeaderRange rows;

  private final BuildRun run;
  private final BuildLayout layout;
  private final int range;

  /** Its rows get what the steps of the waves before this one add. */
  LeaderReading(BuildRun run, BuildLayout layout, Broadcasts broadcasts, int range, int wave)
      throws IOException {
    this.run = run;
    this.layout = layout;
    this.range = range;
    Ways ways = Ways.of(run);
    Map<Integer, Keys> answers = new HashMap<>();
    List<Integer> broadcast = new ArrayList<>();
    for (int step = 0; step < layout.plan.steps().size(); step++) {
      if (layout.wiring.wave(step) < wave && ways.broadcast().contains(step)) {
        broadcast.add(step);
      } else if (layout.wiring.wave(step) < wave) {
        answers.put(step, run.answersOf(step, range));
      }
    }
    rows = new LeaderRange(layout, broadcasts.of(run, layout, broadcast), answers);
  }

  /** With {@code whole}, the batches have all columns, and else just the keys and times. */
  void read(boolean whole, int batchRows, Progress progress, IOConsumer<ReadBatch> taker)
      throws IOException {
    BatchReader reader =
        new BatchReader(
            layout.plan.input(0, layout.wiring),
            layout.shapes().get(0),
            null,
            Math.min(batchRows, rows.batchRows()));
    // Whether a row of a row format is valid can depend on all of it.
    Reading reading =
        layout
            .reading(0)
            .with(whole || !layout.isColumnar(0) ? Reading.Use.BYTES : Reading.Use.VALUES);
    run.readings(0)
        .reread(
            range,
            run.manifest().files(0),
            new Readings.Again(
                reading,
                reader,
                whole ? BatchReader.Carry.COPIES : BatchReader.Carry.NOTHING,
                progress),
            taker);
  }

  /** Follows the reading. It notices a change that has kept a file's size and time. */
  void refuseOtherRows() throws IOException {
    Readings readings = run.readings(0);
    int last = run.manifest().spreading().parts(Spreading.scanned(layout));
    if (requireNonNull(readings.keys(List.of(readings.of(range)), last).batches().next()).origins[0]
        != rows.checksum()) {
      throw readings.changed(range, run.manifest().files(0));
    }
  }
}
