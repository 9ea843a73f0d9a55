package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tenon.api.JobView;
import dev.tenon.api.WorkerView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.Publication;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.peer.Partner;
import dev.tenon.peer.PeerPort;
import dev.tenon.peer.PeerSettings;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each party is a cluster with one slot. */
class ClusterPartiesTest {
  @TempDir Path dir;
  final Resources resources = new Resources();
  Parties parties;
  LocalCluster leader;
  LocalCluster follower;
  boolean shareKeys = true;

  @BeforeEach
  void start() {
    parties = new Parties(dir.resolve("out"));
    leader = resources.add(new LocalCluster(dir, 64 << 20));
    follower = resources.add(new LocalCluster(dir, 64 << 20));
  }

  @AfterEach
  void stop() {
    resources.close();
  }

  private PeerPort open(LocalCluster cluster, String identity, String trusted, String token)
      throws Exception {
    return PeerOptions.open(
        new PeerSettings(
            "127.0.0.1:" + (cluster == leader ? parties.leaderPort : parties.followerPort),
            pem(identity, "crt"),
            pem(identity, "key"),
            pem(trusted, "crt"),
            token,
            false),
        cluster.services,
        List.of(dir),
        () -> true,
        resources);
  }

  private Path pem(String identity, String kind) throws Exception {
    return identity == null
        ? null
        : Certificates.of(dir, identity).resolveSibling(identity + "." + kind);
  }

  private void openBoth() throws Exception {
    open(leader, null, null, null);
    open(follower, null, null, null);
  }

  private long lead(JoinSpec spec) {
    return leader.submit(party(spec, "follower", parties.toFollower));
  }

  private long follow(JoinSpec spec) {
    return follower.submit(party(spec, "leader", parties.toLeader));
  }

  private JoinSpec party(JoinSpec spec, String peerSide, int port) {
    return spec.with(peerSide, "peer:127.0.0.1:" + port).with("shareKeys", shareKeys);
  }

  private JoinSpec files() throws IOException {
    return JoinSpec.of(
        Parties.log(dir.resolve("a.csv"), 500, 1).toString(),
        Parties.log(dir.resolve("b.csv"), 500, 2).toString(),
        parties.out.toString());
  }

  private static JobView waiting(LocalCluster cluster, long job, String text) {
    JobView view =
        cluster.awaitJob(job, now -> now.waitingFor() != null && now.waitingFor().contains(text));
    assertThat(view.waitingFor()).as("%s", view).contains(text);
    return view;
  }

  @Test
  void oneSlotServesManyPartitionsAndTwoJoinsShareAPort() throws Exception {
    openBoth();
    JoinSpec spec = files().with("partitions", 70);
    JoinSpec other =
        spec.with("name", "other")
            .with("partitions", 2)
            .with("out", dir.resolve("other").toString());
    long first = lead(spec);
    assertThat(waiting(leader, first, "no join of this --name"))
        .matches(job -> job.waitingSince() > 0 && job.phase() == JobView.Phase.INIT);
    long second = lead(other);
    assertThat(
            leader
                .awaitJob(lead(other.with("out", dir.resolve("third").toString())), job -> false)
                .failure()
                .message())
        .contains("another --name");
    long followed = follow(other);
    assertThat(follower.report(follow(spec)).pairs())
        .isEqualTo(follower.report(followed).pairs())
        .isEqualTo(leader.report(second).pairs());
    leader.report(first);
    leader.report(leader.submit(spec.with("out", dir.resolve("alone").toString())));
    parties.assertSameAs(dir.resolve("alone"));
  }

  @ParameterizedTest
  @CsvSource({
    "STREAM,true,true",
    "ATTRIBUTION,true,true",
    "ATTRIBUTION,true,false",
    "STREAM,false,true",
    "EXACT,true,true"
  })
  void joinsGrowingSources(JoinSpec.Joiner joiner, boolean leaderGrows, boolean followerGrows)
      throws Exception {
    openBoth();
    JoinSpec spec =
        JoinSpec.of(
                leaderGrows ? "source:a" : dir.resolve("a").toString(),
                followerGrows ? "source:b" : dir.resolve("b").toString(),
                parties.out.toString())
            .with("joiner", joiner)
            .with("partitions", 2)
            .with("blockRows", 10)
            .with("lateness", 60_000)
            .with("negativeRate", 1);
    spec = joiner.timed() ? spec.with("window", 100_000).with("observed", "all") : spec;
    for (String name : List.of("a", "b")) {
      List<String> lines =
          Files.readAllLines(Parties.log(dir.resolve(name + ".csv"), 1200, name.hashCode()));
      for (int file = 0; file < 4; file++) {
        Logs.write(
            dir.resolve(name + "/" + file + ".csv"),
            lines.get(0)
                + "\n"
                + String.join("\n", lines.subList(1 + file * 300, 301 + file * 300)));
      }
      leader.sources.create(SourceSpec.of(name, 2));
    }
    follower.sources.create(SourceSpec.of("b", 2));
    long led = lead(spec);
    long followed = follow(spec);
    for (int file = 0; file < 4; file++) {
      leader.sources.publish("a", Publication.of(dir.resolve("a/" + file + ".csv"), null), false);
      for (LocalCluster cluster : List.of(leader, follower)) {
        cluster.sources.publish(
            "b", Publication.of(dir.resolve("b/" + file + ".csv"), null), false);
      }
      (file % 2 == 0 ? leader : follower).replaceWorker();
    }
    if (joiner.timed()) {
      JobView open =
          follower.awaitJob(
              followed,
              job -> !follower.services.tracker().blocks(followed, null, 1).items().isEmpty());
      assertThat(open.ended()).as("%s", open.failure()).isFalse();
    }
    leader.sources.finish("a", null);
    leader.sources.finish("b", null);
    follower.sources.finish("b", null);
    JoinReport alone =
        leader.report(leader.submit(spec.with("out", dir.resolve("alone").toString())));
    assertThat(leader.report(led).leader()).isEqualTo(alone.leader());
    assertThat(follower.report(followed).follower()).isEqualTo(alone.follower());
    parties.assertSameAs(dir.resolve("alone"));
  }

  @Test
  void aFollowersBlockIsIndexedOnlyOnceTheLeaderHasWrittenItsOwn() throws Exception {
    openBoth();
    JoinSpec spec = files();
    follower.sources.create(SourceSpec.of("b", 1));
    follower.sources.publish("b", Publication.of(Path.of(spec.follower().toString()), null), false);
    long led = lead(spec);
    long followed = follow(spec.with("follower", "source:b"));
    waiting(leader, led, "the follower's blocks");
    leader.services.tracker().setMode("w", WorkerView.Mode.DISABLED);
    follower.sources.finish("b", null);
    waiting(follower, followed, "the leader to write");
    assertThat(Logs.files(parties.out.resolve("follower"))).isNotEmpty();
    assertThat(follower.services.tracker().blocks(followed, null, 10).items()).isEmpty();
    leader.services.tracker().setMode("w", WorkerView.Mode.ENABLED);
    follower.report(followed);
    assertThat(follower.services.tracker().blocks(followed, null, 10).items()).hasSize(1);
  }

  @Test
  void aCancelEndsThePeerAndBothCanRetryInEitherOrder() throws Exception {
    openBoth();
    JoinSpec spec = files();
    follower.sources.create(SourceSpec.of("b", 1));
    long led = lead(spec);
    long followed = follow(spec.with("follower", "source:b"));
    waiting(leader, led, "the follower's blocks");
    follower.services.tracker().cancel(followed);
    assertThat(leader.awaitJob(led, job -> false).failure().message())
        .contains("The peer has ended the join", "cancelled");
    leader.services.tracker().retry(led);
    waiting(leader, led, "to retry its job");
    follower.services.tracker().retry(followed);
    follower.sources.publish("b", Publication.of(Path.of(spec.follower().toString()), null), false);
    follower.sources.finish("b", null);
    assertThat(leader.report(led).pairs())
        .isPositive()
        .isEqualTo(follower.report(followed).pairs());
  }

  @Test
  void aPartyThatStartsAnewIsNotMixedWithTheOthersEarlierRun() throws Exception {
    openBoth();
    JoinSpec spec = files();
    follower.sources.create(SourceSpec.of("b", 1));
    long led = lead(spec);
    long followed = follow(spec.with("follower", "source:b"));
    await().atMost(Processes.PATIENCE).until(this::hasReceived);
    leader.services.tracker().cancel(led);
    follower.awaitJob(followed, job -> false);
    follower.services.tracker().retry(followed);
    long again = lead(spec.with("overwrite", true));
    assertThat(leader.awaitJob(again, job -> false).failure().message()).contains("--overwrite");
    assertThat(follower.awaitJob(followed, job -> false).failure().message())
        .contains("--overwrite");
  }

  private boolean hasReceived() throws IOException {
    try (Stream<Path> all =
        Files.find(
            parties.out.resolve("follower/_tenon"), 2, (file, kind) -> file.endsWith("received"))) {
      return all.findAny().isPresent();
    } catch (NoSuchFileException | UncheckedIOException notYet) {
      return false;
    }
  }

  @Test
  void needsTheRightCertificateAndTokenAndThenSendsNothingInTheClear() throws Exception {
    Wiretap link = resources.add(new Wiretap(parties.followerPort));
    parties.toFollower = link.port();
    JoinSpec spec = files();
    open(follower, "f", "l", "secret");
    long followed = follow(spec);
    long led = lead(spec);
    try (PeerPort unused = open(leader, "stranger", "f", "secret")) {
      assertThat(waiting(follower, followed, "does not fit this party's --peer-ca").phase())
          .isEqualTo(JobView.Phase.INIT);
      waiting(leader, led, "refuse");
    }
    try (PeerPort unused = open(leader, "l", "f", "guess")) {
      assertThat(waiting(leader, led, "token").phase()).isEqualTo(JobView.Phase.INIT);
    }
    open(leader, "l", "f", "secret");
    assertThat(leader.report(led).pairs()).isPositive();
    assertThat(link.seen()).isNotEmpty().doesNotContain("key00", "secret");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onePartnerCannotSpeakForAnother(boolean byCertificate) throws Exception {
    List<Partner> known =
        byCertificate
            ? List.of(
                new Partner("acme", pem("acme", "crt"), null),
                new Partner("bolt", pem("bolt", "crt"), null))
            : List.of(new Partner("acme", null, "acme"), new Partner("bolt", null, "bolt"));
    String own = byCertificate ? "f" : null;
    PeerOptions.open(
        new PeerSettings(
            "127.0.0.1:" + parties.followerPort, pem(own, "crt"), pem(own, "key"), known, false),
        follower.services,
        List.of(dir),
        () -> true,
        resources);
    shareKeys = false;
    JoinSpec spec = files();
    assertThat(
            follower
                .awaitJob(follow(spec.with("out", dir.resolve("nobody").toString())), job -> false)
                .failure()
                .message())
        .contains("--partner with one of [acme, bolt]");

    long followed = follow(spec.with("partner", "acme"));
    long led = lead(spec);
    try (PeerPort unused =
        open(leader, byCertificate ? "bolt" : null, own, byCertificate ? null : "bolt")) {
      waiting(follower, followed, byCertificate ? "fails TLS" : "token");
      assertThat(waiting(leader, led, "no join of this --name").phase())
          .isEqualTo(JobView.Phase.INIT);
    }
    open(leader, byCertificate ? "acme" : null, own, byCertificate ? null : "acme");
    assertThat(leader.report(led).pairs())
        .isPositive()
        .isEqualTo(follower.report(followed).pairs());
  }

  @Test
  void refusesPartnersThatCannotBeToldApart() {
    PeerSettings alike =
        new PeerSettings(
            "127.0.0.1:0",
            null,
            null,
            List.of(new Partner("acme", null, "same"), new Partner("bolt", null, "same")),
            false);
    assertThatThrownBy(
            () -> PeerOptions.open(alike, leader.services, List.of(dir), () -> true, resources))
        .hasMessageContaining("bolt could speak for acme");
  }
}
