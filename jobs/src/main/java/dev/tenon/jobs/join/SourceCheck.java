package dev.tenon.jobs.join;

import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.jobs.output.OwnInput;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.KeyChecks;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.write.Layout;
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
    JoinPlan plan = run.manifest().plan();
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
      Publications published = new Publications(context, run.manifest(), side);
      InputState read = InputState.START;
      while (read.next() < published.size()) {
        read = reader.readOn(side, published, read);
      }
      OwnInput.refuse(
          run.storage(),
          read.live().stream().map(file -> file.taken().file()).toList(),
          run.output().places(run.storage()),
          run.output().folder());
      Keys keys = files.keys(side, read.live());
      try (RowStore rows = files.rows(side, read.live(), attempt.access(side))) {
        KeyChecks.check(
            plan.rule(), keys, rows::where, attempt.memory(), reader.staging(), attempt::pulse);
      }
      sides.add(keys);
    }
    attempt.checkPairLimit(sides.get(0), sides.get(1));
    return Optional.empty();
  }
}
