package dev.tenon.jobs.join;

import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.Indexer;
import dev.tenon.join.KeyChecks;
import dev.tenon.join.Layout;
import dev.tenon.join.PairWriter;
import dev.tenon.join.Pairing;
import dev.tenon.join.Side;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Matching;
import dev.tenon.join.match.Partners;
import dev.tenon.join.match.Rule;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One try at a task of a join. It stages its files in a folder of its own, which it removes. */
final class Attempt implements Closeable {
  private final Run run;
  private final Storage storage;
  private final TaskContext context;
  private final JoinSpec spec;
  private final Path staging;

  Attempt(Run run, TaskContext context) {
    this.run = run;
    this.storage = run.storage();
    this.context = context;
    this.spec = JoinSpec.from(context.spec());
    this.staging = run.scratch().resolve("attempt-" + UUID.randomUUID());
  }

  void scan(Manifest.Scan scan) throws IOException {
    if (storage.exists(run.summaryFile(scan)) && storage.exists(run.keyFile(scan))) {
      return;
    }
    Manifest manifest = run.manifest();
    Side side = scan.side();
    Path keys = storage.createFolder(staging).resolve("keys");
    Path rows = staging.resolve("rows");
    Indexer.Batch batch =
        new Indexer.Batch(
            scan.first(),
            manifest.files(side).subList(scan.first(), scan.first() + scan.count()),
            manifest.folders() ? 1 : manifest.partitions().size());
    Indexer.Summary summary =
        new Indexer(
                storage,
                spec,
                side,
                manifest.layout().shape(side),
                manifest.layout().needsSurvey(spec, side))
            .index(batch, keys, rows, context::progress);
    storage.force(rows);
    storage.force(keys);
    storage.publish(rows, run.rowsFile(side, scan.first()));
    storage.publish(keys, run.keyFile(scan));
    storage.force(run.scratch());
    run.publish(summary, run.summaryFile(scan));
  }

  void check(int partition) throws IOException {
    storage.createFolder(staging);
    for (Side side : Side.values()) {
      KeyChecks.refuseRepeats(
          run.keys(side, partition), run.payloads(side), memory(), staging, this::pulse);
    }
  }

  void join(int partition) throws IOException {
    Optional<Run.Joined> done = run.joined(partition);
    if (done.isPresent()) {
      context.commit(done.get().blocks());
      return;
    }
    storage.createFolder(staging);
    List<Path> folders = run.blockFolders(partition);
    for (Path folder : folders) {
      storage.createFolders(folder);
    }
    Keys leader = run.keys(Side.LEADER, partition);
    Keys follower = run.keys(Side.FOLLOWER, partition);
    Partners partners =
        new Matching(Rule.of(spec), memory(), staging, this::pulse).partners(leader, follower);
    PairWriter writer =
        new PairWriter(
            spec,
            run.read(run.layoutFile(), Layout.class),
            run.payloads(Side.LEADER),
            run.payloads(Side.FOLLOWER));
    try (BlockPublisher publisher = new BlockPublisher(storage, folders, context::commit);
        BlockWriter blocks =
            new BlockWriter(
                storage,
                staging,
                writer.settings(),
                publisher,
                new BlockName(spec.name(), partition, 0),
                0)) {
      Pairing.Tally tally =
          new Pairing(spec, partition, writer, blocks)
              .run(leader, follower, partners, context::progress);
      writer.checkInputsUnchanged();
      run.publish(new Run.Joined(tally, publisher.finish()), run.joinedFile(partition));
    }
  }

  private long memory() {
    return spec.memory() == 0
        ? context.memory()
        : Math.min(context.memory(), spec.memory() / context.slots());
  }

  private void pulse() {
    context.progress(0, 0);
  }

  @Override
  public void close() throws IOException {
    storage.deleteTree(staging);
  }
}
