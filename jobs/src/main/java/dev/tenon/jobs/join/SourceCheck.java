package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.join.KeyChecks;
import dev.tenon.join.Layout;
import dev.tenon.join.Side;
import dev.tenon.join.keys.Keys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Holds all that a partition has been given so far to the join's demands, before that join replaces
 * an earlier output.
 */
record SourceCheck(Run run, TaskContext context, int partition, Attempt attempt) {
  /** Returns how to wait for the first rows, unless the check is done. */
  Optional<Outcome> advance() throws IOException {
    Optional<Outcome> waiting = SourceLayout.fix(run, context, attempt);
    if (waiting.isPresent()) {
      return waiting;
    }
    JoinSpec spec = run.manifest().options();
    PartitionFiles files = new PartitionFiles(run, partition);
    files.createFolders();
    SourceReader reader =
        new SourceReader(
            run,
            files,
            run.read(run.layoutFile(), Layout.class),
            partition,
            attempt.newFolder(),
            context::progress);
    List<Keys> sides = new ArrayList<>();
    for (Side side : Side.values()) {
      Supply supply = new Supply(context, run.manifest(), side);
      Intake read = Intake.START;
      while (read.next() < supply.size()) {
        read = reader.readOn(side, supply, read);
      }
      OwnInput.refuse(
          run.storage(),
          read.live().stream().map(file -> file.taken().file()).toList(),
          run.output().places(run.storage()),
          run.output().folder());
      Keys keys = files.keys(side, read.live());
      KeyChecks.check(
          spec,
          keys,
          files.payloads(side, read.live()),
          attempt.memory(),
          reader.staging(),
          attempt::pulse);
      sides.add(keys);
    }
    attempt.checkPairLimit(sides.get(0), sides.get(1));
    return Optional.empty();
  }
}
