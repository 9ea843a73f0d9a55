package dev.tenon.tracker.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Block;
import dev.tenon.api.JobRequest;
import dev.tenon.api.Json;
import dev.tenon.api.dataset.Dataset;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.feed.FeedView;
import dev.tenon.api.feed.Feeds;
import dev.tenon.tracker.lease.Exchange;
import dev.tenon.tracker.lease.Lease;
import dev.tenon.tracker.lease.LeaseId;
import dev.tenon.tracker.lease.Report;
import dev.tenon.tracker.lease.WorkerInfo;
import dev.tenon.tracker.ledger.MemoryEntries;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedsTest {
  private final AtomicLong clock = new AtomicLong(1_000_000);
  private final MemoryEntries entries = new MemoryEntries(clock::get);
  private final Services services = new Services(entries, Services.DEFAULT_KEEP);
  private final Feeds feeds = services.feeds();
  private final WorkerInfo worker = new WorkerInfo(null, "w#1", 1, List.of(), List.of("join"));
  private LeaseId writer;
  private int written;

  @BeforeEach
  void startAJoin() {
    services.tracker().submit(JobRequest.of("join", Map.of("leader", "source:shows")));
    writer = services.dispatch().exchange(new Exchange(worker, List.of(), 1, 1)).get(0).id();
    services
        .dispatch()
        .declare(
            writer,
            new Dataset("/out", List.of("/out/leader/data_block", "/out/follower/data_block")));
  }

  /** Block n has n + 1 rows, and the time n. */
  private void write(int blocks) {
    for (int end = written + blocks; written < end; written++) {
      services
          .dispatch()
          .commit(
              writer,
              List.of(
                  new Block(
                      written % 2,
                      written / 2,
                      "b" + written,
                      written + 1,
                      written,
                      written,
                      List.of(new Block.Data(1, 1), new Block.Data(2, 2)))));
    }
  }

  private static FeedSpec spec(String name) {
    return FeedSpec.of(name, "/out/follower");
  }

  private final class Reader {
    final String feed;
    final Feeds.Seat seat;
    final List<Feeds.Leased> held = new ArrayList<>();
    Feeds.Reply last;
    long claim;

    Reader(String feed, Feeds.Opening opening) {
      this.feed = feed;
      seat = feeds.open(feed, opening);
    }

    Reader(String feed) {
      this(feed, Feeds.Opening.of(null));
    }

    /** Every call is made twice, as after a lost answer. */
    Feeds.Reply call(List<Long> done, int wanted, boolean leave) {
      Feeds.Turn turn = new Feeds.Turn(seat, done, ++claim, wanted, null, leave, null, null);
      last = feeds.exchange(feed, turn);
      assertThat(feeds.exchange(feed, turn)).isEqualTo(last);
      return last;
    }

    List<String> take(int wanted) {
      held.addAll(call(List.of(), wanted, false).blocks());
      return last.blocks().stream().map(block -> block.epoch() + ":" + block.id()).toList();
    }

    /** Returns what that has acknowledged. */
    List<String> commit() {
      call(held.stream().map(Feeds.Leased::position).toList(), 0, false);
      List<String> done =
          held.stream()
              .filter(block -> !last.lost().contains(block.position()))
              .map(block -> block.epoch() + ":" + block.id())
              .toList();
      held.clear();
      return done;
    }

    List<String> rest() {
      List<String> all = new ArrayList<>();
      while (!take(50).isEmpty()) {
        all.addAll(commit());
      }
      return all;
    }
  }

  private static List<String> every(int epochs, int blocks) {
    return IntStream.range(0, epochs * blocks)
        .mapToObj(at -> at / blocks + ":b" + at % blocks)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void eachBlockIsAcknowledgedOnceWhileReadersDieAndComeBack(long seed) {
    write(150);
    feeds.create(spec("f").with("epochs", 2).with("seed", seed));
    Random random = new Random(seed);
    List<Reader> readers = Stream.generate(() -> new Reader("f")).limit(4).toList();
    List<String> acknowledged = new ArrayList<>();
    for (int step = 0; step < 5000 && feeds.show("f").state() != FeedView.State.USED_UP; step++) {
      Reader reader = readers.get(random.nextInt(4));
      clock.addAndGet(random.nextInt(4000));
      if (reader.held.isEmpty()) {
        reader.take(1 + random.nextInt(5));
      } else {
        acknowledged.addAll(reader.commit());
      }
    }
    assertThat(acknowledged).containsExactlyInAnyOrderElementsOf(every(2, 150));
    assertThatThrownBy(() -> new Reader("f")).hasMessageContaining("used up");
  }

  @Test
  void aSilentReadersBlocksGoToAnotherWhenItsLeaseEnds() {
    write(2);
    feeds.create(spec("f"));
    Reader dead = new Reader("f");
    Reader living = new Reader("f");
    assertThat(dead.take(1)).containsExactly("0:b0");
    assertThat(dead.held.get(0).files())
        .containsExactly(
            new Feeds.Part("follower", "/out/follower/data_block/partition_0000/b0.data", 2, 2));
    assertThat(living.rest()).containsExactly("0:b1");
    assertThat(living.last.status()).isEqualTo(Feeds.Status.HELD);
    clock.addAndGet(15_000);
    assertThat(living.take(1)).isEmpty();
    assertThat(living.last.status()).isEqualTo(Feeds.Status.WAIT);
    assertThat(feeds.show("f").readers())
        .extracting(FeedView.Reader::waitingMillis)
        .containsExactlyInAnyOrder(0L, 15_000L);
    clock.incrementAndGet();
    assertThat(living.take(1)).containsExactly("0:b0");
    assertThat(dead.commit()).isEmpty();
    assertThat(living.commit()).containsExactly("0:b0");
    assertThat(living.last.status()).isEqualTo(Feeds.Status.DONE);
  }

  @Test
  void aMasterThatHasForgottenAllHeartbeatsTakesNoBlocksAway() {
    write(1);
    feeds.create(spec("f"));
    Reader reader = new Reader("f");
    reader.take(1);
    entries.heartbeats().keySet().forEach(key -> entries.putHeartbeat(key, null));
    clock.addAndGet(600_000);
    assertThat(new Reader("f").take(1)).isEmpty();
    assertThat(reader.commit()).hasSize(1);
  }

  @Test
  void parallelReadersEachGetAllAndResumeByName() {
    write(4);
    feeds.create(spec("f").with("mode", "PARALLEL"));
    Reader first = new Reader("f", Feeds.Opening.of("a"));
    first.take(1);
    first.commit();
    first.take(2);
    first.call(List.of(), 0, true);
    assertThat(new Reader("f", Feeds.Opening.of("b")).rest()).isEqualTo(every(1, 4));
    assertThat(new Reader("f", Feeds.Opening.of("a")).rest()).isEqualTo(every(1, 4).subList(1, 4));
    assertThatThrownBy(() -> new Reader("f", Feeds.Opening.of("a")))
        .hasMessageContaining("used up");
  }

  @Test
  void lockstepGivesFixedSequencesAndADeadRanksBlocksWaitForIt() {
    write(7);
    feeds.create(spec("f").with("mode", "LOCKSTEP").with("seed", 9).with("epochs", 2));
    feeds.create(
        FeedSpec.of("other", "/out/leader")
            .with("mode", "LOCKSTEP")
            .with("seed", 9)
            .with("epochs", 2));
    Reader dead = new Reader("f", Feeds.Opening.ofRank(1, 2));
    dead.take(2);
    clock.addAndGet(60_000);
    List<String> zero = new Reader("f", Feeds.Opening.ofRank(0, 2)).rest();
    List<String> one = new Reader("f", Feeds.Opening.ofRank(1, 2)).rest();
    assertThatThrownBy(dead::commit).hasMessageContaining("rank to another");
    assertThat(Stream.concat(zero.stream(), one.stream()))
        .containsExactlyInAnyOrderElementsOf(every(2, 7));
    assertThat(zero).hasSize(8).isEqualTo(new Reader("other", Feeds.Opening.ofRank(0, 2)).rest());
    assertThat(zero.subList(0, 4).stream().map(id -> id.substring(2)).toList())
        .isNotEqualTo(zero.subList(4, 8).stream().map(id -> id.substring(2)).toList());
  }

  @Test
  void aRankWithNoBlocksThatOpensLateStillPadsTheFirstEpoch() {
    write(1);
    feeds.create(spec("f").with("mode", "LOCKSTEP").with("epochs", 2));
    Reader zero = new Reader("f", Feeds.Opening.ofRank(0, 2));
    zero.take(1);
    zero.commit();
    assertThat(new Reader("f", Feeds.Opening.ofRank(1, 2)).seat.epoch()).isZero();
  }

  @Test
  void aPositionResumesWithOtherRanksAndOnlyOnTheSameList() {
    write(6);
    feeds.create(spec("f").with("mode", "LOCKSTEP"));
    Reader early = new Reader("f", Feeds.Opening.ofRank(0, 2));
    early.take(2);
    early.commit();
    Feeds.Position saved = Json.of(feeds.position("f")).as(Feeds.Position.class);
    early.rest();
    assertThatThrownBy(() -> new Reader("f", Feeds.Opening.ofRank(0, 5)))
        .hasMessageContaining("2 ranks");
    feeds.restore("f", saved);
    assertThatThrownBy(early::commit).hasMessageContaining("restored");
    List<Reader> ranks =
        IntStream.range(0, 5)
            .mapToObj(
                rank -> {
                  feeds.restore("f", saved);
                  return new Reader("f", Feeds.Opening.ofRank(rank, 5));
                })
            .toList();
    assertThat(feeds.share("f", new Feeds.ShareOf(ranks.get(4).seat, 0)))
        .matches(
            share ->
                share.rows() == 0
                    && share.least() == 0
                    && share.most() == 6
                    && share.padding() != null);
    assertThat(ranks.stream().map(Reader::rest))
        .containsExactly(
            List.of("0:b1"), List.of("0:b3"), List.of("0:b4"), List.of("0:b5"), List.of());
    feeds.create(spec("g").with("mode", "LOCKSTEP").with("seed", 1));
    assertThatThrownBy(() -> feeds.restore("g", saved)).hasMessageContaining("another seed");
  }

  @Test
  void aListIsFixedUnlessItFollowsAndCanStartWhereAnotherEnded() {
    write(3);
    feeds.create(spec("fixed").with("from", 1));
    feeds.create(spec("live").with("follow", true).with("epochs", 2));
    Reader live = new Reader("live");
    assertThat(live.rest()).isEqualTo(every(1, 3));
    assertThat(live.last.status()).isEqualTo(Feeds.Status.WAIT);
    write(200);
    assertThat(new Reader("fixed").rest()).containsExactly("0:b1", "0:b2");
    assertThat(live.rest()).hasSize(200);
    services
        .dispatch()
        .exchange(new Exchange(worker, List.of(new Report.Done(writer, Json.NULL, 0)), 2, 0));
    assertThat(live.rest()).hasSize(203).allMatch(block -> block.startsWith("1:"));
    feeds.create(spec("next").with("after", "fixed").with("to", 4));
    assertThat(new Reader("next").rest()).containsExactly("0:b0", "0:b3", "0:b4");
    assertThat(feeds.create(spec("last").with("after", "next")).blocks()).isEqualTo(198);
  }

  @Test
  void aListOfAJoinOverFinishedInputWaitsForAllOfIt() {
    services.tracker().submit(JobRequest.of("join", Map.of("leader", "/shows.csv")));
    writer =
        services.dispatch().exchange(new Exchange(worker, List.of(), 2, 2)).stream()
            .map(Lease::id)
            .filter(lease -> lease.job() == 2)
            .findFirst()
            .orElseThrow();
    services
        .dispatch()
        .declare(
            writer,
            new Dataset(
                "/files", List.of("/files/leader/data_block", "/files/follower/data_block")));
    write(2);
    assertThat(feeds.create(FeedSpec.of("f", "/files/follower")).state())
        .isEqualTo(FeedView.State.INDEXING);
    write(1);
    services
        .dispatch()
        .exchange(new Exchange(worker, List.of(new Report.Done(writer, Json.NULL, 0)), 3, 0));
    assertThat(new Reader("f").rest()).isEqualTo(every(1, 3));
  }

  @Test
  void aFeedThatFollowsACancelledJobSaysSoAndCanBeClosed() {
    write(1);
    feeds.create(spec("f").with("follow", true));
    services.tracker().cancel(1);
    Reader reader = new Reader("f");
    assertThatThrownBy(reader::rest).hasMessageContaining("was cancelled");
    assertThat(feeds.close("f").state()).isEqualTo(FeedView.State.USED_UP);
  }

  @Test
  void aFeedCannotStartAfterOneWhoseDatasetWasWrittenAnew() {
    write(2);
    feeds.create(spec("f"));
    new Reader("f").rest();
    services.tracker().cancel(1);
    services.tracker().submit(JobRequest.of("join", Map.of("follower", "source:clicks")));
    writer = services.dispatch().exchange(new Exchange(worker, List.of(), 2, 1)).get(0).id();
    services
        .dispatch()
        .declare(
            writer,
            new Dataset("/out", List.of("/out/leader/data_block", "/out/follower/data_block")));
    services
        .dispatch()
        .commit(
            writer,
            List.of(
                new Block(
                    0, 0, "b0", 1, 0, 0, List.of(new Block.Data(7, 7), new Block.Data(8, 8)))));
    assertThat(feeds.create(spec("next").with("after", "f")).waitingFor()).contains("written anew");
  }

  /**
   * The sample's rank 0 has acknowledged two blocks. What follows depends on the shuffle, which
   * must never change.
   */
  @Test
  void aFeedAndAPositionOfVersion1GoOn() throws IOException {
    JsonNode sample;
    try (InputStream in = getClass().getResourceAsStream("/feed-v1.json")) {
      sample = Json.parse(new String(in.readAllBytes(), UTF_8), JsonNode.class);
    }
    sample
        .get("entries")
        .properties()
        .forEach(entry -> entries.replace(entry.getKey(), null, entry.getValue().toString()));
    assertThat(new Reader("f", Feeds.Opening.ofRank(0, 2)).rest())
        .containsExactly("0:b2", "1:b1", "1:b2", "1:b4");
    assertThat(
            feeds.restore("f", Json.of(sample.get("position")).as(Feeds.Position.class)).epochs())
        .extracting(FeedView.Epoch::acknowledged)
        .containsExactly(2L, 0L);
  }

  @Test
  void anEmptyOrDeletedFeedEndsItsReadersAndOtherSettingsAreRefused() {
    assertThat(feeds.create(spec("empty")).id()).isEqualTo(feeds.create(spec("empty")).id());
    assertThatThrownBy(() -> feeds.create(spec("empty").with("epochs", 2)))
        .hasMessageContaining("other settings");
    Reader reader = new Reader("empty");
    assertThat(reader.call(List.of(), 1, false).status()).isEqualTo(Feeds.Status.DONE);
    feeds.delete("empty");
    write(1);
    assertThat(feeds.create(spec("empty")).blocks()).isEqualTo(1);
    assertThat(reader.call(List.of(), 1, false).status()).isEqualTo(Feeds.Status.DELETED);
  }
}
