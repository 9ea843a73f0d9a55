package dev.tenon.jobs.join.driver;

import dev.tenon.api.Block;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.Segment;
import dev.tenon.engine.match.Matching;
import dev.tenon.engine.match.Partners;
import dev.tenon.engine.plan.Input;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.write.FollowerMarks;
import dev.tenon.engine.write.Layout;
import dev.tenon.engine.write.PairWriter;
import dev.tenon.engine.write.Pairing;
import dev.tenon.engine.write.Tally;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.BlockPublisher;
import dev.tenon.formats.block.BlockWriter;
import dev.tenon.jobs.join.state.Checkpoint;
import dev.tenon.jobs.join.state.InputState;
import dev.tenon.jobs.join.state.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Pairs the leader rows that nothing can change any more, and writes them. A block that is not full
 * is left unwritten and paired again by the next step, so blocks do not depend on when files
 * arrive.
 *
 * @param grows whether keys may come over several steps. If not, the step sees all rows, and can
 *     tell what other windows would match.
 */
public record MatchStep(JoinAttempt attempt, int number, boolean grows) implements PartitionStep {
  @Override
  public Checkpoint take(PartitionDriver partition, Checkpoint from, Watermarks read)
      throws IOException {
    Keys leaders = checkedKeys(partition.leaders(), read.leader());
    Keys followers = checkedKeys(partition.followers(), read.follower());
    FollowerMarks marks = restore(read.follower().live(), followers);
    long until = read.firstOpen(leaders, from.settled());
    long now = attempt.context.now();
    boolean close = read.ended() || closesAt(from) <= now;
    if (until == from.settled() && !close) {
      return retire(from, read, followers, marks);
    }
    StepChecks checks = new StepChecks(attempt, number, read, grows);
    JoinPlan plan = checks.plan();
    checks.refuseTwoReadings(plan, partition, leaders, followers, from.settled(), until);
    checks.refuseMissingDays(plan, leaders, from.settled(), until);
    Run run = attempt.run;
    Matching matching = attempt.matching();
    Partners partners = matching.partners(leaders, checks.settled(followers));
    RowStore leaderRows = partition.leaders().rows(read.leader());
    RowStore followerRows = partition.followers().rows(read.follower());
    Layout layout = run.read(run.layoutFile(), Layout.class);

    try (leaderRows;
        followerRows;
        BlockPublisher publisher = partition.publisher();
        BlockWriter blocks =
            new BlockWriter(
                run.storage(),
                attempt.staging().folder(),
                layout.blockSettings(plan),
                publisher,
                new BlockName(plan.output().name(), number, from.blocks()),
                from.blockRows(),
                partition.journal())) {
      PairWriter writer =
          new PairWriter(
              plan,
              layout,
              layout.projection(plan, Side.LEADER),
              blocks,
              number,
              plan.party() == null ? leaderRows::where : origin -> "A row");
      Pairing pairing =
          new Pairing(plan, layout.leader(), number, writer.from(leaderRows, followerRows), marks);
      Tally tally =
          pairing.run(
              leaders,
              partners,
              new Pairing.Range(from.written(), from.settled(), until),
              attempt.context::progress);
      if (close) {
        blocks.closeBlock();
      }
      leaderRows.checkUnchanged();
      followerRows.checkUnchanged();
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
              from.tally().plus(grows ? tally : tally.withWindows(matching.gaps))),
          read,
          followers,
          marks);
    }
  }

  private static Keys checkedKeys(KeySupplier supplier, InputState read) throws IOException {
    Keys keys = supplier.keys(read);
    if (!supplier.wasChecked()) {
      supplier.check(read, keys);
    }
    return keys;
  }

  /** When the timer closes the open block, by the store's clock. */
  private long closesAt(Checkpoint at) {
    long interval = attempt.plan.output().blockIntervalMillis();
    return interval > 0 && at.openSince() > 0 ? at.openSince() + interval : Long.MAX_VALUE;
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
  private Checkpoint retire(Checkpoint at, Watermarks read, Keys followers, FollowerMarks marks)
      throws IOException {
    Predicate<InputState.Live> needed = read.needed(Side.FOLLOWER, at.written().index());
    List<InputState.Live> kept = new ArrayList<>();
    List<Segment> retired = new ArrayList<>();
    for (int file = 0; file < followers.segments().size(); file++) {
      Segment segment = followers.segments().get(file);
      InputState.Live live = read.ended() ? null : read.follower().live().get(file);
      if (live != null && needed.test(live)) {
        kept.add(
            new InputState.Live(
                live.taken(),
                live.span(),
                live.times(),
                live.lastKey(),
                marks.sets().stream().map(set -> set.save(segment)).toList()));
      } else {
        retired.add(segment);
      }
    }
    return new Checkpoint(
        at.step() + 1,
        read.leader()
            .with(
                read.leader().live().stream()
                    .filter(read.needed(Side.LEADER, at.written().index()))
                    .toList()),
        read.follower().with(kept),
        at.settled(),
        at.written(),
        at.blocks(),
        at.blockRows(),
        at.openSince(),
        at.tally()
            .plus(marks.count(attempt.plan.stats(), new Keys(attempt.run.storage(), retired))));
  }

  @Override
  public Optional<Pause> awaited(Checkpoint at, Watermarks read) {
    if (read.ended()) {
      return Optional.empty();
    }
    String sides =
        attempt.plan.inputs().stream()
            .filter(input -> !input.side().pick(read.leaderEnded(), read.followerEnded()))
            .map(Input::label)
            .collect(Collectors.joining(" and "));
    return Optional.of(
        new Pause(
            "more files, or the finish, of " + sides + " in partition " + number,
            Map.of(),
            closesAt(at) == Long.MAX_VALUE
                ? 0
                : Math.max(1, closesAt(at) - attempt.context.now())));
  }
}
