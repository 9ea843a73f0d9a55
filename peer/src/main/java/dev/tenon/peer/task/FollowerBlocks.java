package dev.tenon.peer.task;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.state.Reference;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.MatchStep;
import dev.tenon.jobs.join.driver.PartitionDriver;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Role;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.StoredJournal;
import dev.tenon.peer.mail.KeySpan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One partition at a follower whose leader is another party. It matches as any join does, but
 * enters a block in the tracker's index only once the leader has written its own.
 */
record FollowerBlocks(JoinAttempt attempt, Notices notices, int partition, boolean grows) {
  /** Returns how to wait, unless the partition is done. */
  Optional<Pause> advance() throws IOException {
    Run run = attempt.run;
    Mailbox mailbox = PartyRole.mailbox(run);
    // The partition's result is held here until the leader has written all its blocks.
    Path held = run.scratch().resolve(run.joinedFile(partition).getFileName());
    Pause wait = new Pause("the leader's keys of partition " + partition, Map.of(), 0);
    if (!run.storage().exists(held)
        && (grows || mailbox.spans(partition, 0).stream().anyMatch(KeySpan::last))) {
      wait =
          new PartitionDriver(
                  attempt,
                  partition,
                  Role.journal(run, partition, grows),
                  new PeerKeys(attempt, partition, grows),
                  PartyRole.ownKeys(attempt, partition, grows),
                  blocks -> notices.posted().add(1))
              .advance(new MatchStep(attempt, partition, grows), held)
              .orElse(wait);
    }
    Run.Joined matched = run.storage().readJson(held, Run.Joined.class).orElse(null);
    if (matched != null && mailbox.blocks(partition).isEmpty()) {
      // A private leader counts them itself, its unshared rows too.
      mailbox.setCensored(
          partition, attempt.plan.link().isPrivate() ? 0 : matched.tally().leader().censored());
      mailbox.setBlocks(partition, matched.blocks().size());
      notices.posted().add(1);
    }
    int written = requireNonNullElse(notices.written(partition).get().value().as(Integer.class), 0);
    release(matched, written);
    if (matched != null && written == Notices.ALL_WRITTEN) {
      run.publish(matched, run.joinedFile(partition));
      return Optional.empty();
    }
    return Optional.of(
        matched == null
            ? wait
            : new Pause("the leader to write partition " + partition, Map.of(), 0));
  }

  private void release(Run.@Nullable Joined matched, int written) throws IOException {
    Reference released = notices.released(partition);
    int from = requireNonNullElse(released.get().value().as(Integer.class), 0);
    List<Block> blocks =
        (matched != null
                ? matched.blocks()
                : new StoredJournal(attempt.run, partition).blocks(from))
            .stream().filter(block -> block.number() >= from && block.number() < written).toList();
    if (!blocks.isEmpty()) {
      attempt.context.commit(blocks);
      released.set(from + blocks.size());
    }
  }
}
