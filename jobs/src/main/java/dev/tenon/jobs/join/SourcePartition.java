package dev.tenon.jobs.join;

import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.Block;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Sources;
import dev.tenon.api.spi.Outcome;
import dev.tenon.api.spi.TaskContext;
import dev.tenon.join.Fates;
import dev.tenon.join.KeyChecks;
import dev.tenon.join.Layout;
import dev.tenon.join.PairWriter;
import dev.tenon.join.Pairing;
import dev.tenon.join.Payloads;
import dev.tenon.join.Side;
import dev.tenon.join.Tally;
import dev.tenon.join.keys.Keys;
import dev.tenon.join.keys.Segment;
import dev.tenon.join.match.Matching;
import dev.tenon.join.match.Partners;
import dev.tenon.join.match.Rule;
import dev.tenon.join.party.Parcel;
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
  private final JoinSpec spec;
  private final int partition;
  private final Attempt attempt;
  private final PartitionFiles files;

  SourcePartition(Run run, TaskContext context, int partition, Attempt attempt) {
    this.run = run;
    this.context = context;
    this.spec = run.manifest().options();
    this.partition = partition;
    this.attempt = attempt;
    files = new PartitionFiles(run, partition);
  }

  /**
   * Goes as far as the published files allow. Returns how to wait for more, unless the partition is
   * done.
   */
  Optional<Outcome> advance(Map<String, Long> otherEvents) throws IOException {
    Supply leaders = new Supply(context, run.manifest(), Side.LEADER);
    Supply followers = new Supply(context, run.manifest(), Side.FOLLOWER);
    files.createFolders();
    long indexed = requireNonNullElse(context.checkpoint().as(Long.class), 0L);
    Stream.of(leaders, followers)
        .forEach(supply -> supply.mark(Sources.Track.JOIN, partition, false));
    Layout layout = run.read(run.layoutFile(), Layout.class);
    Checkpoint at;
    Horizon horizon;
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
      Intake leader =
          run.follows()
              ? reader.readOn(
                  parcels.subList(Math.min(1, from.leader().next()), parcels.size()), from.leader())
              : reader.readOn(Side.LEADER, leaders, from.leader());
      Intake follower = reader.readOn(Side.FOLLOWER, followers, from.follower());
      horizon =
          new Horizon(
              spec,
              leader,
              follower,
              run.follows()
                  ? parcels.stream().anyMatch(Parcel::last)
                  : leaders.finished(partition) && leader.next() >= leaders.size(),
              followers.finished(partition) && follower.next() >= followers.size());
      at = step(from, horizon, layout, reader.staging());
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
    leaders.mark(Sources.Track.SYNC, partition, horizon.leaderEnded());
    followers.mark(Sources.Track.SYNC, partition, horizon.followerEnded());
    if (!horizon.ended()) {
      return Optional.of(
          park(at, horizon, Stream.of(otherEvents, leaders.events, followers.events)));
    }
    for (Side side : Side.values()) {
      files.checkInputsUnchanged(side);
    }
    Stream.of(leaders, followers)
        .forEach(supply -> supply.mark(Sources.Track.JOIN, partition, true));
    run.publish(
        new Run.Joined(
            at.tally(),
            files.blocks(0),
            Map.of(Side.LEADER, at.leader().read(), Side.FOLLOWER, at.follower().read())),
        run.matchedFile(partition));
    return Optional.empty();
  }

  private Checkpoint step(Checkpoint from, Horizon horizon, Layout layout, Path staging)
      throws IOException {
    Keys leaders = files.keys(Side.LEADER, horizon.leader().live());
    Keys followers = files.keys(Side.FOLLOWER, horizon.follower().live());
    Payloads leaderRows = files.payloads(Side.LEADER, horizon.leader().live());
    Payloads followerRows = files.payloads(Side.FOLLOWER, horizon.follower().live());
    KeyChecks.check(spec, leaders, leaderRows, attempt.memory(), staging, attempt::pulse);
    KeyChecks.check(spec, followers, followerRows, attempt.memory(), staging, attempt::pulse);
    Fates fates = restore(horizon.follower().live(), followers);
    long until = horizon.firstOpen(leaders, from.settled());
    long now = context.now();
    boolean close =
        horizon.ended()
            || (spec.blockInterval() > 0
                && from.openSince() > 0
                && now - from.openSince() >= spec.blockInterval());
    if (until == from.settled() && !close) {
      return retire(from, horizon, followers, fates);
    }

    Partners partners =
        new Matching(Rule.of(spec), attempt.memory(), staging, attempt::pulse)
            .partners(leaders, followers);
    PairWriter writer = new PairWriter(spec, layout, leaderRows, followerRows);
    try (BlockPublisher publisher = attempt.publisher(partition, files::note);
        BlockWriter blocks =
            new BlockWriter(
                run.storage(),
                staging,
                writer.settings(),
                publisher,
                new BlockName(spec.name(), partition, from.blocks()),
                from.blockRows(),
                files)) {
      Pairing pairing = new Pairing(spec, partition, writer, blocks, fates);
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
          horizon,
          followers,
          fates);
    }
  }

  private static Fates restore(List<Intake.Live> live, Keys followers) {
    Fates fates = new Fates(followers);
    for (int file = 0; file < live.size(); file++) {
      for (int set = 0; set < live.get(file).fates().size(); set++) {
        fates
            .sets()
            .get(set)
            .restore(followers.segments().get(file), live.get(file).fates().get(set));
      }
    }
    return fates;
  }

  /** The next checkpoint: files that no leader row can reach any more are counted and left out. */
  private Checkpoint retire(Checkpoint at, Horizon horizon, Keys followers, Fates fates)
      throws IOException {
    Predicate<Intake.Live> needed = horizon.needed(Side.FOLLOWER, at.written().index());
    List<Intake.Live> kept = new ArrayList<>();
    List<Segment> retired = new ArrayList<>();
    for (int number = 0; number < followers.segments().size(); number++) {
      Intake.Live file = horizon.follower().live().get(number);
      Segment segment = followers.segments().get(number);
      if (needed.test(file)) {
        kept.add(
            new Intake.Live(
                file.taken(),
                file.span(),
                file.times(),
                file.lastKey(),
                fates.sets().stream().map(set -> set.save(segment)).toList()));
      } else {
        retired.add(segment);
      }
    }
    return new Checkpoint(
        at.step() + 1,
        horizon
            .leader()
            .with(
                horizon.leader().live().stream()
                    .filter(horizon.needed(Side.LEADER, at.written().index()))
                    .toList()),
        horizon.follower().with(kept),
        at.settled(),
        at.written(),
        at.blocks(),
        at.blockRows(),
        at.openSince(),
        at.tally().plus(fates.count(spec, new Keys(run.storage(), retired))));
  }

  private Outcome park(Checkpoint at, Horizon horizon, Stream<Map<String, Long>> seen) {
    Map<String, Long> events = new HashMap<>();
    seen.forEach(some -> some.forEach(events::putIfAbsent));
    String sides =
        horizon.leaderEnded()
            ? spec.follower()
            : horizon.followerEnded() ? spec.leader() : spec.leader() + " and " + spec.follower();
    long timeout =
        spec.blockInterval() > 0 && at.openSince() > 0
            ? Math.max(1, at.openSince() + spec.blockInterval() - context.now())
            : 0;
    return new Outcome.Parked(
        Json.of(at.step()),
        "more files, or the finish, of " + sides + " in partition " + partition,
        events,
        timeout);
  }
}
