package dev.tenon.jobs.build;

import dev.tenon.api.Block;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.jobs.join.state.Manifest;
import dev.tenon.jobs.join.state.Readings;
import dev.tenon.join.build.BuildLayout;
import dev.tenon.join.build.LeaderRows;
import dev.tenon.join.build.Probes;
import dev.tenon.join.build.RowWriter;
import dev.tenon.join.build.Step;
import dev.tenon.join.build.StepMatcher;
import dev.tenon.join.build.Wiring;
import dev.tenon.join.keys.KeyWriter;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.match.KeyChecks;
import dev.tenon.join.plan.Rule;
import dev.tenon.join.scan.Scanner;
import dev.tenon.join.scan.Spread;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.input.FileRange;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.storage.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One try at a task of a run. Each publishes a file in the scratch folder, and then its counts. */
record BuildWork(BuildRun run, TaskContext context, long memory, Scratch.Staging staging) {
  /** The buffers of one key file. More would only fall out of the processor's caches. */
  private static final long MOST_BUFFERS = 8 << 20;

  static final BlockWriter.Cuts NO_TIMER =
      new BlockWriter.Cuts() {
        @Override
        public int recorded(int block) {
          return 0;
        }

        @Override
        public void record(int block, int rows) {}
      };

  void run(BuildTask.Stage stage, BuildTask task) throws IOException {
    switch (stage) {
      case SCAN, RESCAN -> scan(task);
      case PROBE -> probe(task.group(), task.number());
      case MATCH -> match(task.group(), task.number());
      case COUNT -> {
        BuildLayout layout = run.layout();
        run.publish(
            leaderRows(layout, task.number(), step -> layout.plan.steps().get(step).isLabel())
                .count()
                .thinned(),
            run.thinnedFile(task.number()));
      }
      case INDEX -> run.commit(context);
      default -> write(task.number());
    }
  }

  private void keepAlive() {
    context.progress(0, 0);
  }

  private void scan(BuildTask task) throws IOException {
    int input = task.group();
    BuildLayout layout = run.manifest().inputs().layout(run.manifest().plan());
    // The leader is read again as it is written. Nothing is replaced before all of it has been
    // checked.
    Scanner.Rest rest =
        input > 0
            ? Scanner.Rest.CARRIED
            : run.isWaiting() || layout.survey(0) != null
                ? Scanner.Rest.CHECKED
                : Scanner.Rest.UNREAD;
    Readings readings = run.readings(input);
    readings.read(
        task.start() == null
            ? readings.of(task.number())
            : new Readings.Reading(task.number(), task.start(), 0),
        layout.scanner(run.storage(), input, rest, memory),
        run.manifest().files(input),
        new Spread(input == 0 ? 1 : run.manifest().partitions(), 0),
        staging,
        context::progress);
  }

  private interface KeyWork {
    Object write(KeyWriter out) throws IOException;
  }

  private void publish(String name, int parts, long buffers, KeyWork work) throws IOException {
    Scratch scratch = new Scratch(run.storage(), run.scratch());
    if (scratch.has(name) && run.storage().exists(run.countsOf(name))) {
      return;
    }
    Path staged = staging.newFile();
    Object counts;
    try (KeyWriter out =
        new KeyWriter(run.storage().create(staged), parts, Math.min(MOST_BUFFERS, buffers))) {
      counts = work.write(out);
    }
    scratch.publish(Map.of(staged, name));
    run.publish(counts, run.countsOf(name));
  }

  private LeaderRows leaderRows(BuildLayout layout, int range, IntPredicate needed)
      throws IOException {
    Map<Integer, List<Segment>> answers = new HashMap<>();
    for (int step : IntStream.range(0, layout.plan.steps().size()).filter(needed).toArray()) {
      answers.put(
          step,
          Segment.readAll(
              run.storage(),
              run.scratch(),
              IntStream.range(0, run.manifest().partitions())
                  .mapToObj(partition -> new Segment.Ref(BuildRun.answers(step, partition), range))
                  .toList()));
    }
    Readings readings = run.readings(0);
    return new LeaderRows(layout, readings.keys(List.of(readings.of(range)), 0), answers);
  }

  private void probe(int wave, int range) throws IOException {
    BuildLayout layout = run.layout();
    List<List<Wiring.Part>> keys = layout.wiring.keysOf(wave);
    int partitions = run.manifest().partitions();
    publish(
        BuildRun.probes(wave, range),
        keys.size() * partitions,
        memory / 4,
        out -> {
          LeaderRows rows =
              leaderRows(
                  layout,
                  range,
                  step ->
                      keys.stream().flatMap(List::stream).anyMatch(part -> part.step() == step));
          long[] nulls = Probes.write(layout, wave, range, partitions, rows, out, this::keepAlive);
          return new BuildRun.Probed(rows.count(), Arrays.stream(nulls).boxed().toList());
        });
  }

  private void match(int number, int partition) throws IOException {
    BuildLayout layout = run.layout();
    Step step = layout.plan.steps().get(number);
    int ranges = run.manifest().ranges();
    // A range later holds one chunk of every step and partition.
    long buffers =
        memory
            / 4
            * ranges
            / Math.max(ranges, layout.plan.steps().size() * run.manifest().partitions());
    publish(
        BuildRun.answers(number, partition),
        ranges,
        buffers,
        out -> {
          Readings readings = run.readings(number + 1);
          Keys input = readings.keys(readings.all(), partition);
          if (step.kind() == Step.Kind.LOOKUP && step.duplicates() == Rule.Duplicates.ERROR) {
            layout
                .plan
                .places()
                .at(
                    step.table().field(),
                    () -> {
                      KeyChecks.refuseRepeats(
                          input,
                          new Origins(run, number + 1)::where,
                          "duplicates: first or last",
                          memory / 2,
                          staging.folder(),
                          this::keepAlive);
                      return input;
                    });
          }
          return new StepMatcher(
                  layout,
                  number,
                  Origins.ownRows(run, layout.plan, number + 1),
                  Outlook.of(run).rivals().get(number),
                  memory,
                  staging,
                  this::keepAlive)
              .run(run.probesOf(number, partition), input, out);
        });
  }

  private void write(int range) throws IOException {
    // The days are entered together, at the end.
    Consumer<List<Block>> index = run.canStage() ? run.unlessStaged(context::commit) : blocks -> {};
    Optional<BuildRun.Written> done = run.written(range);
    if (done.isPresent()) {
      Stream.of(done.get().blocks()).filter(blocks -> !blocks.isEmpty()).forEach(index);
      return;
    }
    BuildLayout layout = run.layout();
    Manifest.Scan scan = run.manifest().scans().get(0).get(range);
    List<FileRange> files = scan.ranges(run.manifest().files(0));
    Readings readings = run.readings(0);
    LeaderRows scanned = leaderRows(layout, range, step -> true);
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
      RowWriter writer = new RowWriter(layout, scanned, blocks, context::progress);
      for (int at = 0; at < files.size(); at++) {
        FileRange file = files.get(at);
        int piece = scan.piece() + at;
        if (writer.needs(piece)) {
          run.storage().checkUnchanged(file.file());
          new RangeReader(run.storage(), file, layout.reading(0))
              .read(
                  readings.startOf(range),
                  rows -> writer.write(rows, file.file(), piece, readings.of(range).rowsBefore()));
          run.storage().checkUnchanged(file.file());
        }
      }
      blocks.closeBlock();
      run.publish(
          new BuildRun.Written(publisher.finish(), scanned.count().thinned()),
          run.joinedFile(range));
    }
  }
}
