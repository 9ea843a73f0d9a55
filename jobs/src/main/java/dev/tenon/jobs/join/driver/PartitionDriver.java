package dev.tenon.jobs.join.driver;

import dev.tenon.api.Block;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.jobs.join.state.Checkpoint;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Journal;
import dev.tenon.jobs.join.state.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Takes one partition as far as its keys allow, whatever they come from. Each step reads on, writes
 * what nothing can change any more, and leaves a checkpoint. Finished files take one step.
 *
 * @param taker gets the blocks once they are published, and may get them again
 */
public record PartitionDriver(
    JoinAttempt attempt,
    int number,
    Journal journal,
    KeySupplier leaders,
    KeySupplier followers,
    Consumer<List<Block>> taker) {
  /** After which a task looks again for a scan that another one was making. */
  static final long HELD_UP_MILLIS = 1000;

  /** Returns how to wait for more, or else publishes the partition's result as this file. */
  public Optional<Pause> advance(PartitionStep step, Path result) throws IOException {
    leaders.begin();
    followers.begin();
    Checkpoint at;
    Watermarks read;
    boolean stored;
    do {
      Checkpoint from = journal.latest();
      // Another job may have made the steps since this one's last, and only its own index has their
      // blocks.
      if (from.step() != attempt.indexedStep) {
        attempt.run.unlessStaged(taker).accept(journal.blocks(0));
      }
      attempt.newStaging();
      InputState leader = leaders.readOn(from.leader());
      InputState follower = followers.readOn(from.follower());
      read =
          new Watermarks(
              attempt.plan, leader, follower, leaders.ended(leader), followers.ended(follower));
      at = step.take(this, from, read);
      stored = journal.save(at);
      if (stored) {
        attempt.indexedStep = at.step();
        ProgressReports.warn(number, from, at);
        ProgressReports.show(attempt, number, at);
        step.stored(from, at);
        leaders.retire(leader, at.leader());
        followers.retire(follower, at.follower());
      }
    } while (!stored || leaders.hasMore(at.leader()) || followers.hasMore(at.follower()));
    Optional<Pause> wait =
        step.awaited(at, read).map(some -> some.or(leaders.events()).or(followers.events()));
    if (wait.isPresent()) {
      return leaders.isHeldUp() || followers.isHeldUp()
          ? wait.map(some -> some.atMost(HELD_UP_MILLIS))
          : wait;
    }
    leaders.finish();
    followers.finish();
    attempt.run.publish(
        new Run.Joined(
            step.total(at),
            journal.blocks(0),
            Map.of(Side.LEADER, at.leader().read(), Side.FOLLOWER, at.follower().read())),
        result);
    return Optional.empty();
  }

  /** For a step's blocks. */
  public BlockPublisher publisher() throws IOException {
    Consumer<List<Block>> index = attempt.run.unlessStaged(taker);
    return attempt.run.publisher(
        number,
        blocks -> {
          journal.note(blocks);
          index.accept(blocks);
        });
  }
}
