package dev.tenon.peer.task;

import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.DictatedBlocks;
import dev.tenon.jobs.join.driver.JoinAttempt;
import dev.tenon.jobs.join.driver.KeySupplier;
import dev.tenon.jobs.join.driver.PartitionDriver;
import dev.tenon.jobs.join.driver.PartitionStep;
import dev.tenon.jobs.join.driver.Pause;
import dev.tenon.jobs.join.driver.Watermarks;
import dev.tenon.jobs.join.state.Checkpoint;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.jobs.join.state.StoredJournal;
import dev.tenon.peer.mail.KeySpan;
import dev.tenon.peer.mail.Mailbox;
import dev.tenon.peer.mail.Notices;
import dev.tenon.peer.mail.Terms;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A step at a leader whose follower is another party. It posts the keys that are new, and writes
 * the blocks whose metas have come.
 *
 * <p>In its checkpoints, {@code settled} counts the spans posted, and {@code written} follows the
 * last matched row.
 */
final class LeaderStep implements PartitionStep {
  private final JoinAttempt attempt;
  private final Notices notices;
  private final int partition;
  private final JoinPlan plan;
  private final Mailbox mailbox;
  private final boolean grows;

  private LeaderStep(JoinAttempt attempt, Notices notices, int partition) {
    this.attempt = attempt;
    this.notices = notices;
    this.partition = partition;
    plan = attempt.plan;
    mailbox = PartyRole.mailbox(attempt.run);
    grows = attempt.run.manifest().grows();
  }

  /** Returns how to wait, unless the partition is done. */
  static Optional<Pause> advance(JoinAttempt attempt, Notices notices, int partition)
      throws IOException {
    LeaderStep step = new LeaderStep(attempt, notices, partition);
    return new PartitionDriver(
            attempt,
            partition,
            new StoredJournal(attempt.run, partition).createFolders(),
            PartyRole.ownKeys(attempt, partition, step.grows),
            new NoKeys(attempt),
            blocks -> {
              attempt.context.commit(blocks);
              notices.posted().add(1);
            })
        .advance(step, attempt.run.joinedFile(partition));
  }

  /** A leader learns nothing of the follower's rows. */
  private record NoKeys(JoinAttempt attempt) implements KeySupplier {
    @Override
    public InputState readOn(InputState from) {
      return from;
    }

    @Override
    public boolean ended(InputState read) {
      return true;
    }

    @Override
    public Keys keys(InputState read) {
      return new Keys(attempt.run.storage(), List.of());
    }

    @Override
    public RowStore rows(InputState read) {
      return new RowStore(
          attempt.run.storage(),
          attempt.run.scratch(),
          new TreeMap<>(),
          attempt.access(Side.FOLLOWER));
    }

    @Override
    public void check(InputState read, Keys keys) {}
  }

  @Override
  public Checkpoint take(PartitionDriver driver, Checkpoint from, Watermarks watermarks)
      throws IOException {
    InputState read = watermarks.leader();
    int spans = post(driver.leaders(), from, read, watermarks.leaderEnded());
    return mailbox.hasMeta(partition, from.blocks())
        ? write(driver, from, read, spans)
        : new Checkpoint(
            from.step() + 1,
            read,
            InputState.START,
            spans,
            from.written(),
            from.blocks(),
            from.blockRows(),
            0,
            from.tally());
  }

  /**
   * Returns the number of spans. Any attempt's span is a true one, since all read the same rows.
   */
  private int post(KeySupplier leaders, Checkpoint from, InputState read, boolean ended)
      throws IOException {
    int known = (int) Math.max(0, from.settled() - 1);
    List<KeySpan> posted = mailbox.spans(partition, known);
    KeySpan tail = posted.isEmpty() ? KeySpan.NONE : posted.get(posted.size() - 1);
    int number = known + posted.size();
    long watermark = read.watermark(plan.input(Side.LEADER));
    if (tail.last()
        || read.rows() < tail.end()
        || (!ended && read.rows() == tail.end() && watermark <= tail.watermark())) {
      return number;
    }
    Keys keys = leaders.keys(read.from(tail.end()));
    KeySpan next =
        new KeySpan(
            keys.segments().stream().map(segment -> mailbox.name(segment.file())).toList(),
            grows || attempt.run.manifest().folders() || plan.link().isPrivate() ? 0 : partition,
            tail.end(),
            keys.rows(),
            TimeSpan.EMPTY,
            "",
            watermark,
            ended);
    if (!mailbox.post(partition, number, next)) {
      return post(leaders, from, read, ended);
    }
    notices.posted().add(1);
    return number + 1;
  }

  private Checkpoint write(PartitionDriver driver, Checkpoint from, InputState read, int spans)
      throws IOException {
    Run run = attempt.run;
    RowStore store = driver.leaders().rows(read);
    LeaderBlocks rows =
        new LeaderBlocks(
            plan,
            run.read(run.layoutFile(), Layout.class),
            partition,
            driver.leaders().keys(read),
            store,
            from.written().index() - 1);
    int block = from.blocks();
    long written = from.blockRows();
    long passed = 0;
    try (store;
        BlockPublisher publisher = driver.publisher();
        DictatedBlocks blocks =
            new DictatedBlocks(
                run.storage(), attempt.staging().folder(), plan.output().name(), publisher)) {
      for (; mailbox.hasMeta(partition, block); block++) {
        Mailbox.Received received = mailbox.meta(partition, block);
        // Another attempt has read and posted rows that this one has yet to read.
        if (received.meta().getLeaderEndIndex() >= read.rows()) {
          break;
        }
        rows.write(received, blocks);
        written += received.meta().getIndicesCount();
        passed = received.meta().getLeaderEndIndex();
        attempt.context.progress(0, written);
      }
      publisher.finish();
    }
    long kept =
        grows && mailbox.peer().filter(Terms::fromTenon).isPresent()
            ? startOfSpan(passed, spans)
            : 0;
    return new Checkpoint(
        from.step() + 1,
        read.from(kept),
        InputState.START,
        spans,
        new Pairing.Position(rows.lastMatched() + 1, 0),
        block,
        written,
        0,
        from.tally().plus(rows.tally()));
  }

  /** Key files go by whole spans, since the rest of a span may still have to be sent. */
  private long startOfSpan(long index, int spans) throws IOException {
    for (int number = spans - 1; number > 0; number--) {
      long first = mailbox.span(partition, number).first();
      if (first <= index) {
        return first;
      }
    }
    return 0;
  }

  @Override
  public void stored(Checkpoint from, Checkpoint at) throws IOException {
    for (int block = from.blocks(); block < at.blocks(); block++) {
      mailbox.deleteMeta(partition, block);
    }
  }

  @Override
  public Optional<Pause> awaited(Checkpoint at, Watermarks read) throws IOException {
    // Another attempt may have posted the last keys, which this one has then yet to count.
    return read.leaderEnded() && mailbox.blocks(partition).orElse(-1) == at.blocks()
        ? Optional.empty()
        : Optional.of(
            new Pause(
                (read.leaderEnded()
                        ? ""
                        : "more files, or the finish, of "
                            + plan.input(Side.LEADER).label()
                            + " and ")
                    + "the follower's blocks of partition "
                    + partition,
                Map.of(),
                0));
  }

  /** The steps count matched rows only. */
  @Override
  public Tally total(Checkpoint last) throws IOException {
    long unmatched = Math.max(0, last.leader().rows() - last.tally().leader().matched());
    long censored = plan.link().isPrivate() ? 0 : Math.min(unmatched, mailbox.censored(partition));
    return last.tally()
        .plus(
            Tally.ofLeader(
                0,
                0,
                new JoinReport.Counts(unmatched, 0, unmatched - censored, 0, 0, 0, censored, 0)));
  }
}
