package dev.tenon.tracker.service;

import static dev.tenon.tracker.service.FaultyMasters.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Block;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.tracker.lease.Dispatch;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Three readers that pause and die share a feed, which follows a dataset while that grows. Each
 * block of each epoch must be acknowledged once.
 */
final class FeedSimulation {
  /** More than a page of the feed's list. */
  private static final int BLOCKS = 140;

  private static final int EPOCHS = 2;
  private static final FeedSpec SPEC =
      FeedSpec.of("f", "/out").with("follow", true).with("epochs", EPOCHS).with("seed", 7);

  private final FaultyMasters masters;
  private final WorkerInfo worker = new WorkerInfo(null, "w#1", 1, List.of(), List.of("sim"));
  private final List<Reader> readers = new ArrayList<>();
  private final Map<Long, String> handedOut = new HashMap<>();

  /** By position, the reader that was told that its acknowledgement counts. */
  private final Map<Long, String> acknowledged = new HashMap<>();

  /** Sent by a reader that died before the answer. */
  private final Set<Long> unanswered = new HashSet<>();

  private long claims;
  private int written;
  private int born;

  FeedSimulation(long seed) {
    masters = new FaultyMasters(seed);
  }

  void run() {
    masters.sound.tracker().submit(JobRequest.of("sim", 1));
    write();
    Stream.generate(Reader::new).limit(3).forEach(readers::add);
    masters.sound.feeds().create(SPEC);
    for (int step = 0; masters.sound.feeds().show("f").state() != FeedView.State.USED_UP; step++) {
      assertThat(step).as("the feed is used up once the faults stop").isLessThan(10_000);
      masters.chaos = step < 1200;
      // Only every few steps, since a look at the feed would do the masters' work for them.
      for (int turn = 0; turn < 3; turn++) {
        masters.step(this::act);
      }
    }
    readers.forEach(Reader::die);
    assertThat(handedOut.values()).doesNotHaveDuplicates().hasSize(BLOCKS * EPOCHS);
    unanswered.addAll(acknowledged.keySet());
    assertThat(unanswered)
        .as("no block counts as read that nobody has acknowledged")
        .isEqualTo(handedOut.keySet());
    assertThat(masters.sound.feeds().show("f").epochs())
        .extracting(FeedView.Epoch::acknowledged)
        .containsExactly((long) BLOCKS, (long) BLOCKS);
  }

  private void act() {
    switch (masters.random.nextInt(12)) {
      case 0 -> write();
      case 1 -> masters.call(master -> master.feeds().create(SPEC));
      case 2 -> {
        if (masters.fault(8)) {
          readers.set(masters.random.nextInt(readers.size()), new Reader()).die();
        }
      }
      default -> masters.pick(readers).act();
    }
  }

  /** One attempt of the dataset's job, which adds a few blocks or ends it. */
  private void write() {
    Dispatch dispatch = masters.sound.dispatch();
    for (Lease lease : dispatch.exchange(new Exchange(worker, List.of(), ++claims, 1))) {
      dispatch.declare(lease.id(), new Dataset("/out", List.of("/out/merged/data_block")));
      for (int end = Math.min(BLOCKS, written + 4); written < end; written++) {
        dispatch.commit(
            lease.id(),
            List.of(
                new Block(
                    written % 3,
                    written / 3,
                    "b" + written,
                    1,
                    0,
                    0,
                    List.of(new Block.Data(1, 1)))));
      }
      Report report =
          written < BLOCKS
              ? new Report.HandedBack(lease.id())
              : new Report.Done(lease.id(), Json.NULL, 0);
      dispatch.exchange(new Exchange(worker, List.of(report), ++claims, 0));
    }
  }

  private final class Reader {
    final Feeds.Opening opening = new Feeds.Opening("r" + ++born, null, null, null, true);
    final Set<Long> held = new TreeSet<>();
    Feeds.Seat seat;
    Feeds.Turn turn;
    long claim;
    long pausedUntil;

    void act() {
      pausedUntil = masters.fault(60) ? masters.clock + 2 * SPEC.leaseMillis() : pausedUntil;
      if (masters.clock < pausedUntil) {
        return;
      }
      if (seat == null) {
        seat = masters.call(master -> master.feeds().open("f", opening));
      }
      if (turn == null) {
        List<Long> done = held.stream().filter(position -> masters.random.nextBoolean()).toList();
        held.removeAll(done);
        turn =
            new Feeds.Turn(
                seat, done, ++claim, Math.max(0, 3 - held.size()), null, false, null, null);
      }
      Feeds.Turn sent = turn;
      Feeds.Reply reply = masters.call(master -> master.feeds().exchange("f", sent));
      turn = null;
      for (long position : sent.acknowledge()) {
        if (reply.lost().contains(position)) {
          // The first answer may have been lost, and the reader given up for dead before it asked
          // again.
          unanswered.add(position);
        } else {
          check(
              acknowledged
                  .computeIfAbsent(position, key -> opening.session())
                  .equals(opening.session()),
              "one reader's acknowledgement counts");
        }
      }
      for (Feeds.Leased block : reply.blocks()) {
        String name = block.epoch() + ":" + block.id();
        check(
            handedOut.computeIfAbsent(block.position(), position -> name).equals(name),
            "a position keeps its block");
        check(
            !acknowledged.containsKey(block.position()),
            "an acknowledged block is not handed out again");
        held.add(block.position());
      }
    }

    void die() {
      if (turn != null) {
        unanswered.addAll(turn.acknowledge());
      }
    }
  }
}
