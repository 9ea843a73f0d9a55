package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.match.KeyChecks;
import dev.tenon.join.match.Matching;
import dev.tenon.join.match.Partners;
import dev.tenon.join.party.Parcel;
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
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One partition of a join over sources. Each step reads the new files' keys, pairs the leader rows
 * that nothing can change any more, and stores a checkpoint. A block that is not full is left
 * unwritten and paired again by the next step, so blocks do not depend on when files arrive.
 */
final class SourcePartition {
  private final Run run;
  private final TaskContext context;
  private final JoinPlan plan;
  private final int partition;
  private final Attempt attempt;
  private final PartitionFiles files;

  SourcePartition(Run run, TaskContext context, int partition, Attempt attempt) {
    this.run = run;
    this.context = context;
    this.plan = run.manifest().plan();
    this.partition = partition;
    this.attempt = attempt;
    files = new PartitionFiles(run, partition);
  }

  /**
   * Goes as far as the published files allow. Returns how to wait for more, unless the partition is
   * done.
   */
  Optional<Outcome> advance(Map<String, Long> otherEvents) throws IOException {
    Publications leaders = new Publications(context, run.manifest(), Side.LEADER);
    Publications followers = new Publications(context, run.manifest(), Side.FOLLOWER);
    files.createFolders();
    long indexed = requireNonNullElse(context.checkpoint().as(Long.class), 0L);
    Stream.of(leaders, followers)
        .forEach(published -> published.mark(Sources.Track.JOIN, partition, false));
    Layout layout = run.read(run.layoutFile(), Layout.class);
    Checkpoint at;
    Watermarks watermarks;
    do {
      Checkpoint from = files.latest();
      // Another job may have made the steps since this one's last, and only its own index has their
      // blocks.
      if (from.step() != indexed) {
        attempt.commit(files.blocks(0));
      }
      SourceReader reader =
          new SourceReader(run, files, layout, partition, attempt.newFolder(), context::progress);
      List<Parcel> parcels =
          run.follows()
              ? run.mailbox().parcels(partition, Math.max(0, from.leader().next() - 1))
              : List.of();
      InputState leader =
          run.follows()
              ? reader.readOn(
                  parcels.subList(Math.min(1, from.leader().next()), parcels.size()), from.leader())
              : reader.readOn(Side.LEADER, leaders, from.leader());
      InputState follower = reader.readOn(Side.FOLLOWER, followers, from.follower());
      watermarks =
          new Watermarks(
              plan,
              leader,
              follower,
              run.follows()
                  ? parcels.stream().anyMatch(Parcel::last)
                  : leaders.finished(partition) && leader.next() >= leaders.size(),
              followers.finished(partition) && follower.next() >= followers.size());
      at = step(from, watermarks, layout, reader.staging());
      if (files.save(at)) {
        indexed = at.step();
        files.deleteRetired(Side.LEADER, leader, at.leader());
        files.deleteRetired(Side.FOLLOWER, follower, at.follower());
      } else {
        at = Checkpoint.START;
      }
    } while (at.step() == 0
        || at.leader().next() < leaders.size()
        || at.follower().next() < followers.size());
    leaders.mark(Sources.Track.SYNC, partition, watermarks.leaderEnded());
    followers.mark(Sources.Track.SYNC, partition, watermarks.followerEnded());
    if (!watermarks.ended()) {
      return Optional.of(
          park(at, watermarks, Stream.of(otherEvents, leaders.events, followers.events)));
    }
    for (Side side : Side.values()) {
      files.checkInputsUnchanged(side);
    }
    Stream.of(leaders, followers)
        .forEach(published -> published.mark(Sources.Track.JOIN, partition, true));
    run.publish(
        new Run.Joined(
            at.tally(),
            files.blocks(0),
            Map.of(Side.LEADER, at.leader().read(), Side.FOLLOWER, at.follower().read())),
        run.matchedFile(partition));
    return Optional.empty();
  }

  private Checkpoint step(Checkpoint from, Watermarks watermarks, Layout layout, Path staging)
      throws IOException {
    Keys leaders = files.keys(Side.LEADER, watermarks.leader().live());
    Keys followers = files.keys(Side.FOLLOWER, watermarks.follower().live());
    RowStore leaderRows =
        files.rows(Side.LEADER, watermarks.leader().live(), attempt.access(Side.LEADER));
    RowStore followerRows =
        files.rows(Side.FOLLOWER, watermarks.follower().live(), attempt.access(Side.FOLLOWER));
    KeyChecks.check(
        plan.rule(), leaders, leaderRows::where, attempt.memory(), staging, attempt::pulse);
    KeyChecks.check(
        plan.rule(), followers, followerRows::where, attempt.memory(), staging, attempt::pulse);
    FollowerMarks marks = restore(watermarks.follower().live(), followers);
    long until = watermarks.firstOpen(leaders, from.settled());
    long now = context.now();
    boolean close =
        watermarks.ended()
            || (plan.output().blockIntervalMillis() > 0
                && from.openSince() > 0
                && now - from.openSince() >= plan.output().blockIntervalMillis());
    if (until == from.settled() && !close) {
      return retire(from, watermarks, followers, marks);
    }

    Partners partners =
        new Matching(plan.rule(), attempt.memory(), staging, attempt::pulse)
            .partners(leaders, followers);
    PairWriter writer = new PairWriter(plan, layout, leaderRows, followerRows);
    try (leaderRows;
        followerRows;
        BlockPublisher publisher = attempt.publisher(partition, files::note);
        BlockWriter blocks =
            new BlockWriter(
                run.storage(),
                staging,
                writer.settings(),
                publisher,
                new BlockName(plan.output().name(), partition, from.blocks()),
                from.blockRows(),
                files)) {
      Pairing pairing = new Pairing(plan, partition, writer.into(blocks), marks);
      Tally tally =
          pairing.run(
              leaders,
              partners,
              new Pairing.Range(from.written(), from.settled(), until),
              context::progress);
      if (close) {
        blocks.closeBlock();
      }
      writer.checkInputsUnchanged();
      List<Block> written = publisher.finish();
      boolean open = blocks.openRows() > 0;
      return retire(
          new Checkpoint(
              from.step(),
              from.leader(),
              from.follower(),
              until,
              open ? pairing.written() : new Pairing.Position(until, 0),
              from.blocks() + written.size(),
              from.blockRows() + written.stream().mapToLong(Block::rows).sum(),
              !open ? 0 : written.isEmpty() && from.openSince() > 0 ? from.openSince() : now,
              from.tally().plus(tally)),
          watermarks,
          followers,
          marks);
    }
  }

  private static FollowerMarks restore(List<InputState.Live> live, Keys followers) {
    FollowerMarks marks = new FollowerMarks(followers);
    for (int file = 0; file < live.size(); file++) {
      for (int set = 0; set < live.get(file).fates().size(); set++) {
        marks
            .sets()
            .get(set)
            .restore(followers.segments().get(file), live.get(file).fates().get(set));
      }
    }
    return marks;
  }

  /** The next checkpoint: files that no leader row can reach any more are counted and left out. */
  private Checkpoint retire(
      Checkpoint at, Watermarks watermarks, Keys followers, FollowerMarks marks)
      throws IOException {
    Predicate<InputState.Live> needed = watermarks.needed(Side.FOLLOWER, at.written().index());
    List<InputState.Live> kept = new ArrayList<>();
    List<Segment> retired = new ArrayList<>();
    for (int number = 0; number < followers.segments().size(); number++) {
      InputState.Live file = watermarks.follower().live().get(number);
      Segment segment = followers.segments().get(number);
      if (needed.test(file)) {
        kept.add(
            new InputState.Live(
                file.taken(),
                file.span(),
                file.times(),
                file.lastKey(),
                marks.sets().stream().map(set -> set.save(segment)).toList()));
      } else {
        retired.add(segment);
      }
    }
    return new Checkpoint(
        at.step() + 1,
        watermarks
            .leader()
            .with(
                watermarks.leader().live().stream()
                    .filter(watermarks.needed(Side.LEADER, at.written().index()))
                    .toList()),
        watermarks.follower().with(kept),
        at.settled(),
        at.written(),
        at.blocks(),
        at.blockRows(),
        at.openSince(),
        at.tally().plus(marks.count(plan.stats(), new Keys(run.storage(), retired))));
  }

  private Outcome park(Checkpoint at, Watermarks watermarks, Stream<Map<String, Long>> seen) {
    Map<String, Long> events = new HashMap<>();
    seen.forEach(some -> some.forEach(events::putIfAbsent));
    String sides =
        watermarks.leaderEnded()
            ? plan.input(Side.FOLLOWER).label()
            : watermarks.followerEnded()
                ? plan.input(Side.LEADER).label()
                : plan.input(Side.LEADER).label() + " and " + plan.input(Side.FOLLOWER).label();
    long timeout =
        plan.output().blockIntervalMillis() > 0 && at.openSince() > 0
            ? Math.max(1, at.openSince() + plan.output().blockIntervalMillis() - context.now())
            : 0;
    return new Outcome.Parked(
        Json.of(at.step()),
        "more files, or the finish, of " + sides + " in partition " + partition,
        events,
        timeout);
  }
}
