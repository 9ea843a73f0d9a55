package dev.tenon.jobs.join.driver;

import static dev.tenon.api.TenonException.badInput;

import dev.tenon.api.join.Dates;
import dev.tenon.engine.index.KeyVectors;
import dev.tenon.engine.index.Moments;
import dev.tenon.engine.keys.KeyCursor;
import dev.tenon.engine.keys.KeySteps;
import dev.tenon.engine.keys.KeyWriter;
import dev.tenon.engine.keys.Keys;
import dev.tenon.engine.keys.RowKeys;
import dev.tenon.engine.plan.InputOptions;
import dev.tenon.engine.plan.JoinPlan;
import dev.tenon.engine.plan.Side;
import dev.tenon.engine.plan.TimeSpan;
import dev.tenon.engine.scan.RowStore;
import dev.tenon.engine.scan.ScanSummary;
import dev.tenon.engine.steps.Doubt;
import dev.tenon.engine.time.Coverage;
import dev.tenon.engine.time.DayCounter;
import dev.tenon.engine.time.LocalDays;
import dev.tenon.engine.time.NeededDays;
import dev.tenon.formats.batch.Vector;
import dev.tenon.jobs.checks.TwoReadings;
import dev.tenon.jobs.checks.WholeLog;
import dev.tenon.jobs.join.state.Run;
import dev.tenon.storage.bytes.Bytes;
import dev.tenon.storage.bytes.KeyParts;
import dev.tenon.storage.bytes.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;

/**
 * Holds one step of a partition to the rules for labels and times, where keys come from a source or
 * a peer and so could not be checked before.
 */
record StepChecks(JoinAttempt attempt, int partition, Watermarks read, boolean grows) {
  private static final int BUFFER = 256 << 10;

  /** Once the follower's log has ended, the plan censors the rows whose window passes its end. */
  JoinPlan plan() throws IOException {
    JoinPlan plan = attempt.plan;
    Run run = attempt.run;
    if (!(grows && read.followerEnded() && plan.labels() && plan.observed().isOpenEnded())) {
      return plan;
    }
    if (!run.storage().exists(run.endFile(partition))) {
      // Rows before the watermark may have been written, so the log cannot end before it.
      long now = attempt.context.now() * 1000;
      ScanSummary rows = read.follower().read();
      long newest =
          Math.max(
              Coverage.end(rows.sightings().days(), now),
              rows.times().to() <= now ? rows.times().to() : Long.MIN_VALUE);
      run.publish(
          Math.max(
              Role.of(plan).censoringEnd(run, newest),
              read.follower().watermark(plan.input(Side.FOLLOWER))),
          run.endFile(partition));
    }
    return plan.ending(run.end(partition));
  }

  /** Refuses the leader rows from one index up to another, if any has two readings. */
  void refuseTwoReadings(
      JoinPlan plan, PartitionDriver driver, Keys leaders, Keys followers, long from, long until)
      throws IOException {
    if (!grows && (plan.party() == null || attempt.run.isFromRelease())) {
      return;
    }
    JoinReadings readings =
        grows
            ? JoinReadings.of(
                plan, attempt.run.layout(), read.leader().read(), read.follower().read())
            : new JoinChecks(attempt.run).readings(plan);
    TwoReadings doubts = new TwoReadings();
    // The zone decides the watermarks too.
    readings.zones().ifPresent(doubts::add);
    readings.midnights().ifPresent(doubts::add);
    if (grows && !attempt.run.isFromRelease()) {
      readings.points().forEach(doubts::add);
    }
    List<Doubt> found = readings.search(attempt, leaders, followers, from, until);
    if (!found.isEmpty()) {
      try (RowStore leaderRows = driver.leaders().rows(read.leader());
          RowStore followerRows = driver.followers().rows(read.follower())) {
        TwoReadings.Sides sides =
            readings.sides(
                plan.party() == null ? leaderRows::where : row -> "a row of the leader",
                followerRows::where);
        found.stream()
            .filter(doubt -> doubt.kind() != Doubt.Kind.ZONE)
            .map(sides::text)
            .forEach(doubts::add);
      }
    }
    doubts.refuseAny();
  }

  /**
   * Refuses those leader rows if their windows touch a day that the follower's log has passed and
   * lacks.
   */
  void refuseMissingDays(JoinPlan plan, Keys leaders, long from, long until) throws IOException {
    if (!grows || !plan.labels() || plan.observed().stated() || attempt.run.isFromRelease()) {
      return;
    }
    DayCounter days = new DayCounter(ZoneId.of(plan.options(Side.FOLLOWER).time().calendar()));
    for (KeyCursor cursor = leaders.open(); cursor.next() && cursor.index() < until; ) {
      if (cursor.index() >= from && plan.keeps(cursor.micros()) && plan.observes(cursor.micros())) {
        days.add(cursor.micros());
      }
    }
    SortedSet<Long> needed =
        JoinChecks.neededDays(
            plan, NeededDays.kept(days.byDay().values(), TimeSpan.ALL, time -> true));
    // A watermark that has passed the log's last row is its publisher's word that nothing happened.
    SortedSet<Long> missing =
        new Coverage(read.follower().read().sightings().days(), plan.observed(), false)
            .missing(needed, true, Integer.MAX_VALUE);
    if (!missing.isEmpty()) {
      throw badInput(
          "%s", WholeLog.lacks("The follower", missing, plan.observed(), JoinReadings.FLAGS));
    }
  }

  /** Files that were scanned before an option settled two readings get that reading here. */
  Keys settled(Keys followers) throws IOException {
    JoinPlan plan = attempt.plan;
    InputOptions options = plan.options(Side.FOLLOWER);
    Set<String> nulls = gainedNulls();
    boolean ends =
        options.time().dates() == Dates.END
            && attempt.run.manifest().plan().options(Side.FOLLOWER).time().dates() == null;
    if (nulls.isEmpty() && !ends) {
      return followers;
    }
    LocalDays days = new LocalDays(ZoneId.of(options.zone()));
    Path file = attempt.staging().newFile();
    try (KeyWriter out = new KeyWriter(followers.storage().create(file), 1, BUFFER)) {
      KeyCursor cursor = followers.open();
      Slice view = new Slice();
      for (RowKeys rows; (rows = cursor.nextRows()) != null; ) {
        Vector keys = rows.keys;
        out.add(
            0,
            rows.withKeys(
                    KeyVectors.map(
                        keys, row -> without(nulls, keys.view(row, view), options.keys())),
                    rows.tags)
                .withTimes(ends ? atEnds(rows.times, days) : rows.times, rows.stamps));
      }
    }
    return Keys.of(followers.storage(), file, 0);
  }

  /** Moves each midnight to the end of its day. */
  private static Moments atEnds(Moments times, LocalDays days) {
    long[] micros = times.micros.clone();
    long[] nanos = new long[micros.length];
    for (int row = 0; row < micros.length; row++) {
      boolean date = days.isMidnight(micros[row]);
      nanos[row] = date ? Moments.MAX_NANOS : times.nanos(row);
      micros[row] = date ? days.bounds(days.dayOf(micros[row])).to() : micros[row];
    }
    return new Moments(micros, nanos);
  }

  /** The nulls that the job names and the run did not begin with, as they are matched. */
  private Set<String> gainedNulls() {
    Set<String> nulls = new HashSet<>();
    for (Side side : Side.values()) {
      InputOptions options = attempt.plan.options(side);
      List<String> gained = new ArrayList<>(options.spec().nulls());
      gained.removeAll(attempt.run.manifest().plan().options(side).spec().nulls());
      for (String column : options.keys().stream().flatMap(List::stream).toList()) {
        KeySteps steps = new KeySteps(KeySteps.ofColumn(options.keyAs(), column));
        gained.forEach(value -> nulls.add(steps.apply(value)));
      }
    }
    return nulls;
  }

  /** A row's keys, of which those that have one of these values are made null. */
  private static Slice without(Set<String> nulls, Slice all, List<List<String>> keys) {
    List<Slice> each = all.length == 0 ? List.of() : KeyParts.split(all, keys.size());
    Bytes left = new Bytes();
    boolean any = false;
    for (int at = 0; at < each.size(); at++) {
      Slice key = each.get(at);
      boolean kept =
          key.length > 0
              && KeyParts.split(key, keys.get(at).size()).stream()
                  .map(Slice::toString)
                  .noneMatch(nulls::contains);
      KeyParts.append(kept ? key : new Slice(), left);
      any |= kept;
    }
    return !any ? new Slice() : keys.size() == 1 ? all : left;
  }
}
