package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.api.state.Reference;
import dev.tenon.join.party.Notices;
import dev.tenon.join.party.Parcel;
import dev.tenon.join.plan.Side;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One partition at a follower whose leader is another party. It matches as any join does, but
 * enters a block in the tracker's index only once the leader has written its own.
 */
record FollowerPartition(Run run, TaskContext context, int partition, Attempt attempt) {
  /** Returns how to wait, unless the partition is done. */
  Optional<Outcome> advance() throws IOException {
    Notices notices = new Notices(context.state(), context.job());
    String event = notices.event(partition);
    Map<String, Long> events = Map.of(event, context.count(event));
    Outcome.Parked waiting =
        new Outcome.Parked(Json.NULL, "the leader's keys of partition " + partition, events, 0);
    if (!run.storage().exists(run.matchedFile(partition))) {
      if (run.grows()) {
        waiting =
            (Outcome.Parked)
                new SourcePartition(run, context, partition, attempt)
                    .advance(events)
                    .orElse(waiting);
      } else if (run.mailbox().parcels(partition, 0).stream().anyMatch(Parcel::last)) {
        attempt.check(Side.LEADER, partition);
        attempt.match(partition);
      }
    }
    Optional<Run.Joined> matched =
        run.storage().readJson(run.matchedFile(partition), Run.Joined.class);
    if (matched.isPresent() && run.mailbox().blocks(partition).isEmpty()) {
      run.mailbox().setBlocks(partition, matched.get().blocks().size());
      notices.posted().add(1);
    }
    int written = requireNonNullElse(notices.written(partition).get().value().as(Integer.class), 0);
    release(matched, written);
    if (matched.isPresent() && written == Notices.ALL_WRITTEN) {
      run.publish(matched.get(), run.joinedFile(partition));
      return Optional.empty();
    }

    return Optional.of(
        new Outcome.Parked(
            waiting.checkpoint(),
            matched.isPresent()
                ? "the leader to write partition " + partition
                : waiting.waitingFor(),
            waiting.events(),
            waiting.timeoutMillis()));
  }

  private void release(Optional<Run.Joined> matched, int written) throws IOException {
    Reference released = context.state().ofJob(context.job()).reference("released." + partition);
    int from = requireNonNullElse(released.get().value().as(Integer.class), 0);
    List<Block> blocks =
        (matched.isPresent()
                ? matched.get().blocks()
                : new PartitionFiles(run, partition).blocks(from))
            .stream().filter(block -> block.number() >= from && block.number() < written).toList();
    if (!blocks.isEmpty()) {
      context.commit(blocks);
      released.set(from + blocks.size());
    }
  }
}
