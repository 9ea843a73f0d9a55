package dev.tenon.jobs.trainset;

import dev.tenon.api.spi.Context;
import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.steps.Broadcast;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.jobs.output.Loaded;
import dev.tenon.jobs.output.Turns;
import dev.tenon.storage.InputFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IORunnable;

/** What every task of a run needs of its steps, which a process loads once. */
final class Broadcasts {
  private final Loaded<Broadcast> steps = new Loaded<>();
  private final Loaded<KeyFilter> filters = new Loaded<>();

  private final Turns turns = new Turns();

  /** Does some work that may load a run's broadcast steps, once the process has room for them. */
  void using(BuildRun run, Context context, IORunnable work) throws IOException {
    if (run.isFinished() || Ways.of(run).bytes() <= context.memory()) {
      work.run();
    } else {
      turns.take(run.name(), () -> context.progress(0, 0), work);
    }
  }

  Map<Integer, Broadcast> of(BuildRun run, BuildLayout layout, List<Integer> wanted)
      throws IOException {
    return steps.of(
        run,
        wanted,
        step ->
            new Broadcast(layout, step, run.rowsOf(step, 0), new Origins(run, step + 1)::where));
  }

  /**
   * Returns filters of the keys of some scanned steps, so that the leader need not send the others.
   * A step of more bytes than this gets none, since each process would have to read all of it.
   */
  Map<Integer, KeyFilter> filters(BuildRun run, List<Integer> wanted, long mostBytes)
      throws IOException {
    List<Integer> small =
        wanted.stream()
            .filter(
                step ->
                    run.manifest().files(step + 1).stream().mapToLong(InputFile::size).sum()
                        <= mostBytes)
            .toList();
    return filters.of(
        run,
        small,
        step -> {
          List<Segment> all = new ArrayList<>();
          for (int partition = 0;
              partition < run.manifest().spreading().partitions(step);
              partition++) {
            all.addAll(run.rowsOf(step, partition).segments());
          }
          Keys rows = new Keys(run.storage(), all);
          return new KeyFilter(rows.batches(), rows.rows());
        });
  }

  /** Frees those of a run that has ended. */
  void forget(BuildRun ended) {
    steps.forget(ended);
    filters.forget(ended);
  }
}
