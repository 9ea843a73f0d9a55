package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.party.LeaderBlocks;
import dev.tenon.join.party.Mailbox;
import dev.tenon.join.party.Notices;
import dev.tenon.join.party.Parcel;
import dev.tenon.join.party.Terms;
import dev.tenon.join.plan.JoinPlan;
import dev.tenon.join.plan.Side;
import dev.tenon.join.plan.TimeSpan;
import dev.tenon.join.scan.RowStore;
import dev.tenon.join.write.Layout;
import dev.tenon.join.write.Pairing;
import dev.tenon.join.write.Tally;
import dev.tenon.records.block.BlockPublisher;
import dev.tenon.records.block.DictatedBlocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One partition at a leader whose follower is another party. Each step posts the keys that are new,
 * and writes the blocks whose metas have come.
 *
 * <p>In its checkpoints, {@code settled} counts the parcels, and {@code written} follows the last
 * matched row.
 */
final class LeaderPartition {
  private final Run run;
  private final TaskContext context;
  private final JoinPlan plan;
  private final int partition;
  private final Attempt attempt;
  private final PartitionFiles files;
  private final Mailbox mailbox;
  private final Notices notices;
  private final boolean grows;

  LeaderPartition(Run run, TaskContext context, int partition, Attempt attempt) {
    this.run = run;
    this.context = context;
    this.partition = partition;
    this.attempt = attempt;
    plan = run.manifest().plan();
    files = new PartitionFiles(run, partition);
    mailbox = run.mailbox();
    notices = new Notices(context.state(), context.job());
    grows = run.manifest().grows();
  }

  /** Returns how to wait, unless the partition is done. */
  Optional<Outcome> advance() throws IOException {
    Map<String, Long> events =
        new HashMap<>(Map.of(notices.event(partition), context.count(notices.event(partition))));
    Publications published = new Publications(context, run.manifest(), Side.LEADER);
    events.putAll(published.events);
    files.createFolders();
    published.mark(Sources.Track.JOIN, partition, false);
    Layout layout = run.read(run.layoutFile(), Layout.class);
    long indexed = requireNonNullElse(context.checkpoint().as(Long.class), 0L);
    Checkpoint at;
    do {
      Checkpoint from = files.latest();
      if (from.step() != indexed) {
        context.commit(files.blocks(0));
      }
      Path staging = attempt.newFolder();
      InputState read =
          grows
              ? new SourceReader(run, files, layout, partition, staging, context::progress)
                  .readOn(Side.LEADER, published, from.leader())
              : from.leader();
      boolean ended = !grows || (published.finished(partition) && read.next() >= published.size());
      at = write(from, read, post(from, read, ended), layout, staging);
      if (files.save(at)) {
        indexed = at.step();
        forget(from, read, at);
      } else {
        at = Checkpoint.START;
      }
      published.mark(Sources.Track.SYNC, partition, ended);
    } while (at.step() == 0 || (grows && at.leader().next() < published.size()));
    if (mailbox.blocks(partition).orElse(-1) != at.blocks()) {
      boolean open = grows && !published.finished(partition);
      return Optional.of(
          new Outcome.Parked(
              Json.of(at.step()),
              (open
                      ? "more files, or the finish, of " + plan.input(Side.LEADER).label() + " and "
                      : "")
                  + "the follower's blocks of partition "
                  + partition,
              events,
              0));
    }
    files.checkInputsUnchanged(Side.LEADER);
    published.mark(Sources.Track.JOIN, partition, true);
    long unmatched =
        Math.max(
            0,
            (grows ? at.leader().rows() : run.keys(Side.LEADER, partition).rows())
                - at.tally().leader().matched());
    run.publish(
        new Run.Joined(
            at.tally()
                .plus(
                    Tally.ofLeader(
                        0, 0, new JoinReport.Counts(unmatched, 0, unmatched, 0, 0, 0, 0))),
            files.blocks(0),
            Map.of(Side.LEADER, at.leader().read())),
        run.joinedFile(partition));
    return Optional.empty();
  }

  /**
   * Returns the number of parcels. Any attempt's parcel is a true one, since all read the same
   * rows.
   */
  private int post(Checkpoint from, InputState read, boolean ended) throws IOException {
    int known = (int) Math.max(0, from.settled() - 1);
    List<Parcel> posted = mailbox.parcels(partition, known);
    Parcel tail = posted.isEmpty() ? Parcel.NONE : posted.get(posted.size() - 1);
    int number = known + posted.size();
    long watermark = grows ? read.watermark(plan.input(Side.LEADER)) : Long.MIN_VALUE;
    if (tail.last()
        || read.rows() < tail.end()
        || (!ended && read.rows() == tail.end() && watermark <= tail.watermark())) {
      return number;
    }
    Keys keys =
        grows
            ? files.keys(
                Side.LEADER, read.live().stream().filter(file -> file.end() > tail.end()).toList())
            : run.keys(Side.LEADER, partition);
    Parcel next =
        new Parcel(
            keys.segments().stream().map(segment -> mailbox.name(segment.file())).toList(),
            grows || run.manifest().folders() ? 0 : partition,
            tail.end(),
            keys.rows(),
            TimeSpan.EMPTY,
            "",
            watermark,
            ended);
    if (!mailbox.post(partition, number, next)) {
      return post(from, read, ended);
    }
    notices.posted().add(1);
    return number + 1;
  }

  private Checkpoint write(
      Checkpoint from, InputState read, int parcels, Layout layout, Path staging)
      throws IOException {
    if (!mailbox.hasMeta(partition, from.blocks())) {
      return new Checkpoint(
          from.step() + 1,
          read,
          InputState.START,
          parcels,
          from.written(),
          from.blocks(),
          from.blockRows(),
          0,
          from.tally());
    }
    RowStore store =
        grows
            ? files.rows(Side.LEADER, read.live(), attempt.access(Side.LEADER))
            : attempt.rows(Side.LEADER, partition);
    LeaderBlocks rows =
        new LeaderBlocks(
            plan,
            layout,
            grows ? files.keys(Side.LEADER, read.live()) : run.keys(Side.LEADER, partition),
            store,
            from.written().index() - 1);
    int block = from.blocks();
    long written = from.blockRows();
    long passed = 0;
    try (store;
        BlockPublisher publisher = attempt.publisher(partition, files::note);
        DictatedBlocks blocks =
            new DictatedBlocks(
                run.storage(),
                staging,
                plan.output().name(),
                plan.output().compression(),
                publisher)) {
      for (; mailbox.hasMeta(partition, block); block++) {
        Mailbox.Received received = mailbox.meta(partition, block);
        // Another attempt has read and posted rows that this one has yet to read.
        if (grows && received.meta().getLeaderEndIndex() >= read.rows()) {
          break;
        }
        rows.write(received, blocks);
        written += received.meta().getIndicesCount();
        passed = received.meta().getLeaderEndIndex();
        context.progress(0, written);
      }
      publisher.finish();
    }
    long kept =
        grows && mailbox.peer().filter(Terms::fromTenon).isPresent()
            ? startOfParcel(passed, parcels)
            : 0;
    return new Checkpoint(
        from.step() + 1,
        read.with(read.live().stream().filter(file -> file.end() > kept).toList()),
        InputState.START,
        parcels,
        new Pairing.Position(rows.lastMatched() + 1, 0),
        block,
        written,
        0,
        from.tally().plus(rows.tally()));
  }

  /** Key files go by whole parcels, since the rest of a parcel may still have to be sent. */
  private long startOfParcel(long index, int parcels) throws IOException {
    for (int number = parcels - 1; number > 0; number--) {
      long first = mailbox.parcel(partition, number).first();
      if (first <= index) {
        return first;
      }
    }
    return 0;
  }

  private void forget(Checkpoint from, InputState read, Checkpoint at) throws IOException {
    for (int block = from.blocks(); block < at.blocks(); block++) {
      mailbox.deleteMeta(partition, block);
    }
    files.deleteRetired(Side.LEADER, read, at.leader());
  }
}
