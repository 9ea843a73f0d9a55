package dev.tenon.tracker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.cp.IAtomicReference;
import dev.tenon.api.JobRequest;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Limits;
import dev.tenon.api.state.Reference;
import dev.tenon.api.state.Subscription;
import dev.tenon.api.state.Topic;
import dev.tenon.api.state.Versioned;
import dev.tenon.tracker.cluster.Master;
import dev.tenon.tracker.cluster.Network;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The state API, with two clients of a real master. */
@Timeout(120)
class TenonTest {
  @TempDir static Path dir;
  private static SqlStore store;
  private static Master master;
  private static Tenon one;
  private static Tenon other;

  @BeforeAll
  static void start() {
    store = new SqlStore("jdbc:sqlite:" + dir.resolve("db"));
    master = new Master(Network.loopback(0, List.of()), store, 1, Services.DEFAULT_KEEP);
    one = Tenon.connect(master.address());
    other = Tenon.connect(master.address());
  }

  @AfterAll
  static void stop() {
    one.close();
    other.close();
    master.close();
    store.close();
  }

  private static void race(Consumer<Tenon> work) {
    Stream.of(one, other, one, other)
        .map(
            tenon ->
                CompletableFuture.runAsync(
                    () -> IntStream.range(0, 50).forEach(at -> work.accept(tenon)),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void countersLoseNeitherAdditionsNorFractions() {
    race(tenon -> tenon.state().counter("tenths").add(new BigDecimal("0.1")));
    assertThat(one.state().counter("tenths").add(Long.MAX_VALUE))
        .isEqualByComparingTo("9223372036854775827");
    assertThat(other.state().counter("tenths").add(new BigDecimal("1e-40")))
        .isEqualByComparingTo(new BigDecimal("9223372036854775827").add(new BigDecimal("1e-40")));
    assertThatThrownBy(() -> one.state().counter("tenths").add(new BigDecimal("1e999999999")))
        .hasMessageContaining("60 digits");
  }

  @Test
  void compareAndSetNeedsTheVersion() {
    Reference reference = one.state().reference("model");
    assertThat(reference.get()).isEqualTo(new Versioned(0, Json.NULL));
    assertThat(reference.compareAndSet(0, "'; DROP TABLE tenon_entries; --\0")).isTrue();
    assertThat(reference.compareAndSet(0, "second")).isFalse();
    assertThat(other.state().reference("model").get())
        .isEqualTo(new Versioned(1, Json.of("'; DROP TABLE tenon_entries; --\0")));
    assertThatThrownBy(() -> reference.set("x".repeat(Limits.VALUE_CHARS)))
        .hasMessageContaining("the limit is 262,144");
    assertThatThrownBy(() -> one.state().reference("../job/1")).hasMessageContaining("is no name");
  }

  @Test
  void hazelcastsInterfaceIsAtomic() {
    IAtomicReference<Integer> atomic = one.atomicReference("atomic", Integer.class);
    assertThat(atomic.compareAndSet(null, 0)).isTrue();
    race(tenon -> tenon.atomicReference("atomic", Integer.class).alter(value -> value + 1));
    assertThat(atomic.compareAndSet(199, -1)).isFalse();
    assertThat(atomic.getAndSetAsync(null).toCompletableFuture().join()).isEqualTo(200);
    assertThat(atomic.isNull()).isTrue();
  }

  @Test
  void aListenerOnAnotherNodeHearsOnlyWhatIsStored() throws InterruptedException {
    BlockingQueue<String> stored = new LinkedBlockingQueue<>();
    Subscription listening =
        other
            .state()
            .reference("heard")
            .listen(value -> stored.add(store.load("reference/heard").json()));
    try (listening) {
      one.state().reference("heard").set("news");
      assertThat(stored.take()).contains("news");
    }
  }

  @Test
  void aTopicDeliversEveryMessageOnceAndInOrder() throws InterruptedException {
    BlockingQueue<Long> heard = new LinkedBlockingQueue<>();
    one.state().topic("log").publish("early");
    Subscription listening =
        other.state().topic("log").listen(0, message -> heard.add(message.version()));
    try (listening) {
      race(tenon -> tenon.state().topic("log").publish("x"));
      for (long number = 1; number <= 201; number++) {
        assertThat(heard.take()).isEqualTo(number);
      }
    }
  }

  @Test
  void aJobHasNamesOfItsOwnAndCanBeWatched() throws Exception {
    long id = one.tracker().submit(JobRequest.of("nobody-runs-this", 1)).id();
    one.state().ofJob(id).counter("rows").add(5);
    assertThat(other.state().counter("rows").get()).isZero();
    assertThat(other.state().ofJob(id).counter("rows").get()).isEqualByComparingTo("5");
    assertThatThrownBy(() -> one.state().ofJob(id + 1).counter("rows").add(1))
        .hasMessageContaining("no job");
    assertThatThrownBy(() -> other.await(id, Duration.ZERO)).isInstanceOf(TimeoutException.class);
    one.tracker().cancel(id);
    assertThat(other.await(id, Duration.ofMinutes(1)).state()).isEqualTo(JobView.State.CANCELLED);
  }

  @Test
  void inProcessATopicKeepsItsLatestMessages() {
    try (Tenon local = Tenon.inProcess()) {
      Topic topic = local.state().topic("t");
      IntStream.rangeClosed(1, 1005).forEach(topic::publish);
      assertThat(topic.read(0)).hasSize(1000).startsWith(new Versioned(6, Json.of(6)));
    }
  }
}
