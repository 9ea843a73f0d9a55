package dev.tenon.jobs.join;

import dev.tenon.api.Block;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.match.KeyChecks;
import dev.tenon.join.match.Matching;
import dev.tenon.join.party.Notices;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.write.FollowerMarks;
import dev.tenon.join.write.Layout;
import dev.tenon.join.write.PairWriter;
import dev.tenon.join.write.Pairing;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.BlockName;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.BlockWriter;
import dev.tenon.records.input.RangeReader;
import dev.tenon.records.storage.Scratch;
import dev.tenon.records.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at a task of a join. It stages its files in a folder of its own, which it removes. */
final class Attempt implements Closeable {
  private final Run run;
  private final Storage storage;
  private final TaskContext context;
  private final JoinPlan plan;
  private final Path folder;

  Attempt(Run run, TaskContext context) {
    this.run = run;
    this.storage = run.storage();
    this.context = context;
    this.plan = Plans.of(context.spec());
    this.folder = run.scratch().resolve("attempt-" + UUID.randomUUID());
  }

  void scan(int number, RangeReader.@Nullable Start start) throws IOException {
    Scans scans = new Scans(run);
    scans.read(
        start == null ? scans.reading(number) : new Scans.Reading(number, start, 0),
        plan,
        this,
        context::progress);
  }

  /** Returns how to wait, unless the check is done. */
  Optional<Outcome> check(int partition) throws IOException {
    if (run.manifest().grows()) {
      return new SourceCheck(run, context, partition, this).advance();
    }
    for (Side side : Side.values()) {
      if (!plan.input(side).isPeer()) {
        check(side, partition);
      }
    }
    if (plan.party() == null && run.isWaiting()) {
      checkPairLimit(run.keys(Side.LEADER, partition), run.keys(Side.FOLLOWER, partition));
    }
    return Optional.empty();
  }

  void checkPairLimit(Keys leader, Keys follower) throws IOException {
    if (mayPassPairLimit(plan)) {
      // Setting up the search is what finds such a key.
      new Matching(plan.rule(), memory(), newFolder(), this::pulse).partners(leader, follower);
    }
  }

  /** Whether {@code --max-key-pairs} can refuse this join, with both sides' keys at hand. */
  static boolean mayPassPairLimit(JoinPlan plan) {
    return plan.party() == null && plan.rule().multiplies();
  }

  void check(Side side, int partition) throws IOException {
    if (KeyChecks.needed(plan.rule())) {
      try (RowStore rows = rows(side, partition)) {
        KeyChecks.check(
            plan.rule(),
            run.keys(side, partition),
            rows::where,
            memory(),
            newFolder(),
            this::pulse);
      }
    }
  }

  /** Returns how to wait, unless the partition is done. */
  Optional<Outcome> join(int partition) throws IOException {
    Optional<Run.Joined> done = run.joined(partition);
    if (done.isPresent()) {
      context.commit(done.get().blocks());
      return Optional.empty();
    }
    if (plan.party() != null) {
      return run.follows()
          ? new FollowerPartition(run, context, partition, this).advance()
          : new LeaderPartition(run, context, partition, this).advance();
    }
    if (run.grows()) {
      return new SourcePartition(run, context, partition, this).advance(Map.of());
    }
    match(partition);
    new Scans(run).free(partition);
    return Optional.empty();
  }

  /** One side's rows in a partition of finished files. */
  RowStore rows(Side side, int partition) throws IOException {
    return new Scans(run).rows(side, partition, access(side));
  }

  /** The output follows the leader's order, so only the follower's rows are wanted at random. */
  RowStore.Access access(Side side) {
    return new RowStore.Access(side == Side.LEADER, memory(), new Scratch.Staging(storage, folder));
  }

  /** Pairs and writes a partition whose keys are all at hand. */
  void match(int partition) throws IOException {
    Path staging = newFolder();
    Keys leader = run.keys(Side.LEADER, partition);
    Keys follower = run.keys(Side.FOLLOWER, partition);
    Matching matching = new Matching(plan.rule(), memory(), staging, this::pulse);
    FollowerMarks marks = new FollowerMarks(follower);
    RowStore leaderRows = rows(Side.LEADER, partition);
    RowStore followerRows = rows(Side.FOLLOWER, partition);
    PairWriter writer =
        new PairWriter(plan, run.read(run.layoutFile(), Layout.class), leaderRows, followerRows);
    try (leaderRows;
        followerRows;
        BlockPublisher publisher = publisher(partition, blocks -> {});
        BlockWriter blocks =
            new BlockWriter(
                storage,
                staging,
                writer.settings(),
                publisher,
                new BlockName(plan.output().name(), partition, 0),
                0,
                BlockWriter.Cuts.NONE)) {
      Tally tally =
          new Pairing(plan, partition, writer.into(blocks), marks)
              .run(
                  leader,
                  matching.partners(leader, follower),
                  Pairing.Range.ALL,
                  context::progress);
      blocks.closeBlock();
      writer.checkInputsUnchanged();
      run.publish(
          new Run.Joined(
              tally.plus(marks.count(plan.stats(), follower)).withWindows(matching.gaps),
              publisher.finish(),
              run.follows()
                  ? Map.of(Side.LEADER, SourceReader.summary(run.mailbox().parcels(partition, 0)))
                  : Map.of()),
          run.matchedFile(partition));
    }
  }

  Scratch.Staging newStaging() throws IOException {
    return new Scratch.Staging(storage, newFolder());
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
    if (plan.party() != null) {
      new Notices(context.state(), context.job()).posted().add(1);
    }
  }

  long memory() {
    return plan.memory() == 0
        ? context.memory()
        : Math.min(context.memory(), plan.memory() / context.slots());
  }

  void pulse() {
    context.progress(0, 0);
  }

  @Override
  public void close() throws IOException {
    storage.deleteTree(folder);
  }
}
