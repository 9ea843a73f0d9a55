package dev.tenon.jobs.join;

import dev.tenon.api.Block;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.Fates;
import dev.tenon.join.Indexer;
import dev.tenon.join.KeyChecks;
import dev.tenon.join.Layout;
import dev.tenon.join.PairWriter;
import dev.tenon.join.Pairing;
import dev.tenon.join.Side;
import dev.tenon.join.Tally;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.Matching;
import dev.tenon.join.match.Rule;
import dev.tenon.join.party.Notices;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** One try at a task of a join. It stages its files in a folder of its own, which it removes. */
final class Attempt implements Closeable {
  private final Run run;
  private final Storage storage;
  private final TaskContext context;
  private final JoinSpec spec;
  private final Path folder;

  Attempt(Run run, TaskContext context) {
    this.run = run;
    this.storage = run.storage();
    this.context = context;
    this.spec = JoinSpec.from(context.spec());
    this.folder = run.scratch().resolve("attempt-" + UUID.randomUUID());
  }

  void scan(Manifest.Scan scan) throws IOException {
    if (storage.exists(run.summaryFile(scan)) && storage.exists(run.keyFile(scan))) {
      return;
    }
    Manifest manifest = run.manifest();
    Side side = scan.side();
    Path keys = newFolder().resolve("keys");
    Path rows = keys.resolveSibling("rows");
    Indexer.Batch batch =
        new Indexer.Batch(
            scan.first(),
            manifest.files(side).subList(scan.first(), scan.first() + scan.count()),
            manifest.folders() ? 1 : manifest.partitions().size(),
            Indexer.Share.ALL);
    Indexer.Summary summary =
        new Indexer(
                storage,
                spec,
                side,
                manifest.layout().shape(side),
                manifest.layout().needsSurvey(spec, side))
            .index(batch, keys, rows, context::progress);
    run.publishScratch(rows, run.rowsFile(side, scan.first()), keys, run.keyFile(scan));
    run.publish(summary, run.summaryFile(scan));
  }

  /** Returns how to wait, unless the check is done. */
  Optional<Outcome> check(int partition) throws IOException {
    if (run.manifest().grows()) {
      return new SourceCheck(run, context, partition, this).advance();
    }
    for (Side side : Side.values()) {
      if (!side.remote(spec)) {
        check(side, partition);
      }
    }
    if (spec.role() == null && run.isWaiting()) {
      checkPairLimit(run.keys(Side.LEADER, partition), run.keys(Side.FOLLOWER, partition));
    }
    return Optional.empty();
  }

  void checkPairLimit(Keys leader, Keys follower) throws IOException {
    if (mayPassPairLimit(spec)) {
      // Setting up the search is what finds such a key.
      new Matching(Rule.of(spec), memory(), newFolder(), this::pulse).partners(leader, follower);
    }
  }

  /** Whether {@code --max-key-pairs} can refuse this join, with both sides' keys at hand. */
  static boolean mayPassPairLimit(JoinSpec spec) {
    return spec.role() == null
        && spec.duplicates() == JoinSpec.Duplicates.ALL
        && spec.joiner() != JoinSpec.Joiner.ATTRIBUTION;
  }

  void check(Side side, int partition) throws IOException {
    if (KeyChecks.needed(spec)) {
      KeyChecks.check(
          spec, run.keys(side, partition), run.payloads(side), memory(), newFolder(), this::pulse);
    }
  }

  /** Returns how to wait, unless the partition is done. */
  Optional<Outcome> join(int partition) throws IOException {
    Optional<Run.Joined> done = run.joined(partition);
    if (done.isPresent()) {
      context.commit(done.get().blocks());
      return Optional.empty();
    }
    if (spec.role() != null) {
      return run.follows()
          ? new FollowerPartition(run, context, partition, this).advance()
          : new LeaderPartition(run, context, partition, this).advance();
    }
    if (run.grows()) {
      return new SourcePartition(run, context, partition, this).advance(Map.of());
    }
    match(partition);
    return Optional.empty();
  }

  /** Pairs and writes a partition whose keys are all at hand. */
  void match(int partition) throws IOException {
    Path staging = newFolder();
    Keys leader = run.keys(Side.LEADER, partition);
    Keys follower = run.keys(Side.FOLLOWER, partition);
    Matching matching = new Matching(Rule.of(spec), memory(), staging, this::pulse);
    Fates fates = new Fates(follower);
    PairWriter writer =
        new PairWriter(
            spec,
            run.read(run.layoutFile(), Layout.class),
            run.payloads(Side.LEADER),
            run.payloads(Side.FOLLOWER));
    try (BlockPublisher publisher = publisher(partition, blocks -> {});
        BlockWriter blocks =
            new BlockWriter(
                storage,
                staging,
                writer.settings(),
                publisher,
                new BlockName(spec.name(), partition, 0),
                0,
                BlockWriter.Cuts.NONE)) {
      Tally tally =
          new Pairing(spec, partition, writer, blocks, fates)
              .run(
                  leader,
                  matching.partners(leader, follower),
                  Pairing.Range.ALL,
                  context::progress);
      blocks.closeBlock();
      writer.checkInputsUnchanged();
      run.publish(
          new Run.Joined(
              tally.plus(fates.count(spec, follower)).withWindows(matching.gaps),
              publisher.finish(),
              run.follows()
                  ? Map.of(Side.LEADER, SourceReader.summary(run.mailbox().parcels(partition, 0)))
                  : Map.of()),
          run.matchedFile(partition));
    }
  }

  /** An empty folder. What an earlier one held is gone. */
  Path newFolder() throws IOException {
    storage.deleteTree(folder);
    return storage.createFolder(folder);
  }

  /** Tells the listener of published blocks, and then the tracker. */
  BlockPublisher publisher(int partition, Consumer<List<Block>> published) throws IOException {
    List<Path> folders = run.blockFolders(partition);
    for (Path blocks : folders) {
      storage.createFolders(blocks);
    }
    return new BlockPublisher(storage, run.folder(), folders, published.andThen(this::commit));
  }

  /** A follower's blocks go to the peer first. */
  void commit(List<Block> blocks) {
    if (!run.follows()) {
      context.commit(blocks);
    }
    if (spec.role() != null) {
      new Notices(context.state(), context.job()).posted().add(1);
    }
  }

  long memory() {
    return spec.memory() == 0
        ? context.memory()
        : Math.min(context.memory(), spec.memory() / context.slots());
  }

  void pulse() {
    context.progress(0, 0);
  }

  @Override
  public void close() throws IOException {
    storage.deleteTree(folder);
  }
}
