package dev.tenon.jobs.trainset;

import dev.tenon.api.Block;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.engine.index.KeyFilter;
import dev.tenon.engine.keys.BatchFileWriter;
import dev.tenon.engine.keys.FilePlace;
import dev.tenon.engine.scan.Spread;
import dev.tenon.engine.steps.BuildLayout;
import dev.tenon.engine.steps.BuildScanner;
import dev.tenon.engine.steps.RowWriter;
import dev.tenon.engine.steps.Spreading;
import dev.tenon.engine.steps.StepCounts;
import dev.tenon.engine.steps.StepMatcher;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.jobs.run.InputScan;
import dev.tenon.jobs.run.Readings;
import dev.tenon.jobs.run.RunTask;
import dev.tenon.jobs.run.StageKind;
import dev.tenon.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** One try at a task of a run. Each publishes a file in the scratch folder, and then its counts. */
record BuildWork(
    BuildRun run,
    Broadcasts broadcasts,
    TaskContext context,
    int batchRows,
    long memory,
    Scratch.Staging staging) {
  static final BlockWriter.Cuts NO_TIMER =
      new BlockWriter.Cuts() {
        @Override
        public int recorded(int block) {
          return 0;
        }

        @Override
        public void record(int block, int rows) {}
      };

  void run(StageKind stage, RunTask task) throws IOException {
    switch (stage) {
      case SCAN, RESCAN -> scan(task);
      case PROBE -> broadcasts.using(run, context, () -> probe(task.group(), task.number()));
      case MATCH -> match(task.group(), task.number());
      case INDEX -> run.commit(context);
      default -> broadcasts.using(run, context, () -> write(task.number()));
    }
  }

  private void scan(RunTask task) throws IOException {
    int input = task.group();
    BuildLayout layout = run.manifest().inputs().layout(run.manifest().plan());
    Readings readings = run.readings(input);
    readings.read(
        readings.of(task),
        new BuildScanner(
            run.storage(),
            layout,
            input,
            run.manifest().spreading(),
            filters(input == 0 ? Spreading.scanned(layout) : List.of()),
            batchRows,
            memory),
        run.manifest().files(input),
        new Spread(1, 0),
        staging,
        context::progress);
  }

  private Map<Integer, KeyFilter> filters(List<Integer> steps) throws IOException {
    return broadcasts.filters(run, steps, memory / Math.max(1, steps.size()));
  }

  /**
   * The work may put its counts in the scratch folder too, and they are then there before the file.
   */
  private void publish(String name, int parts, long buffers, IOConsumer<BatchFileWriter> work)
      throws IOException {
    if (run.work().has(name)) {
      return;
    }
    Path staged = staging.newFile();
    try (BatchFileWriter out =
        new BatchFileWriter(
            run.storage().create(staged), parts, Math.min(BuildScanner.MOST_BUFFERS, buffers))) {
      work.accept(out);
    }
    run.work().publish(Map.of(staged, name));
  }

  private void probe(int wave, int range) throws IOException {
    BuildLayout layout = run.layout();
    List<Integer> steps = Ways.of(run).probed(layout, wave);
    Spreading spreading = run.manifest().spreading();
    publish(
        BuildRun.probes(wave, steps.size(), range),
        spreading.parts(steps),
        memory / 4,
        out -> {
          LeaderReading leader = new LeaderReading(run, layout, broadcasts, range, wave);
          Map<Integer, KeyFilter> filters = filters(steps);
          leader.read(
              false,
              batchRows,
              context::progress,
              batch -> leader.rows.probe(batch, steps, spreading, filters, out));
          leader.refuseOtherRows();
        });
  }

  private void match(int step, int partition) throws IOException {
    BuildLayout layout = run.layout();
    List<InputScan> ranges = run.manifest().scans().get(0);
    int[] rangeOfPiece =
        IntStream.range(0, ranges.size())
            .flatMap(range -> IntStream.generate(() -> range).limit(ranges.get(range).count()))
            .toArray();
    // A range later holds one chunk of every step and partition.
    long buffers =
        memory
            / 4
            * ranges.size()
            / Math.max(ranges.size(), layout.plan.steps().size() * run.manifest().partitions());
    publish(
        BuildRun.answers(step, partition),
        ranges.size(),
        buffers,
        out -> {
          StepCounts counts =
              new StepMatcher(
                      layout,
                      step,
                      Origins.ownRows(run, layout.plan, step + 1),
                      Outlook.of(run).rivals().get(step),
                      new Origins(run, step + 1)::where,
                      memory,
                      staging,
                      () -> context.progress(0, 0))
                  .run(
                      run.probesOf(layout, step, partition),
                      run.rowsOf(step, partition),
                      found ->
                          out.add(
                              0,
                              Arrays.stream(found.origins)
                                  .mapToInt(origin -> rangeOfPiece[FilePlace.file(origin)])
                                  .toArray(),
                              found));
          run.work().putJson(BuildRun.answers(step, partition) + ".json", counts);
        });
  }

  private void write(int range) throws IOException {
    // The days are entered together, at the end.
    Consumer<List<Block>> index = run.canStage() ? run.unlessStaged(context::commit) : blocks -> {};
    Optional<BuildRun.Written> done = run.written(range);
    if (done.isPresent() && run.isCounted(range)) {
      Stream.of(done.get().blocks()).filter(blocks -> !blocks.isEmpty()).forEach(index);
      return;
    }
    BuildLayout layout = run.layout();
    LeaderReading leader = new LeaderReading(run, layout, broadcasts, range, Integer.MAX_VALUE);
    try (BlockPublisher publisher = run.publisher(range, index);
        BlockWriter blocks =
            new BlockWriter(
                run.storage(),
                staging.folder(),
                layout.blockSettings(),
                publisher,
                new BlockName(run.dataset(), range, 0),
                0,
                NO_TIMER)) {
      RowWriter writer = new RowWriter(layout, blocks, new Origins(run, 0)::where);
      leader.read(true, batchRows, context::progress, batch -> leader.rows.write(batch, writer));
      leader.refuseOtherRows();
      blocks.closeBlock();
      for (int step : Ways.of(run).broadcast()) {
        run.work()
            .put(
                BuildRun.wanted(step, range),
                out -> out.write(leader.rows.wanted(step).toByteArray()));
      }
      run.work().putJson(BuildRun.counts(range), leader.rows.counts());
      run.publish(new BuildRun.Written(publisher.finish()), run.joinedFile(range));
    }
  }
}
