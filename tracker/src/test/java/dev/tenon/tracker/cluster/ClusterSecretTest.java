package dev.tenon.tracker.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientConnectionStrategyConfig;
import com.hazelcast.config.Config;
import com.hazelcast.core.HazelcastInstance;
import dev.tenon.api.ClusterView;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import dev.tenon.tracker.Tenon;
import dev.tenon.tracker.ledger.RetryPolicy;
import dev.tenon.tracker.remote.RemoteLink;
import dev.tenon.tracker.service.Services;
import dev.tenon.tracker.sql.SqlStore;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With real members, so that an upgrade of Hazelcast that stops calling the gate is noticed. */
@Timeout(120)
class ClusterSecretTest {
  private static final Duration NO_LIMIT = Duration.ofDays(1);

  @TempDir static Path dir;
  private static volatile List<String> mastersSecrets = List.of("right");
  private static SqlStore store;
  private static Master master;

  private static ClusterSecret secret(String... secrets) {
    return new ClusterSecret(() -> List.of(secrets));
  }

  private static Network network(ClusterSecret secret, String... join) {
    return new Network(
        "tenon", Network.LOOPBACK, 0, null, new Discovery.Tcp(List.of(join)), secret, false);
  }

  private static Socket open(int port) throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), port);
  }

  private static Socket openMaster() throws IOException {
    return open(URI.create("//" + master.address()).getPort());
  }

  private static List<String> call(Socket socket, String... secrets) throws IOException {
    return new Handshake(socket, secret(secrets), NO_LIMIT).call();
  }

  @BeforeAll
  static void start() {
    store = new SqlStore("jdbc:sqlite:" + dir.resolve("db"));
    master =
        new Master(
            network(new ClusterSecret(() -> mastersSecrets)), store, 1, Services.DEFAULT_KEEP);
  }

  @AfterAll
  static void stop() {
    master.close();
    store.close();
  }

  @Test
  void aWorkerJoinsOnlyWithTheSecret() {
    try (RemoteLink stranger =
            HazelcastTransport.worker(network(ClusterSecret.NONE, master.address()), "stranger#1");
        RemoteLink worker =
            HazelcastTransport.worker(network(secret("other", "right"), master.address()), "w#1")) {
      assertThatThrownBy(() -> RetryPolicy.USUAL.call(stranger.tracker()::cluster))
          .hasMessageContainingAll(master.address(), "asks for a cluster secret");
      assertThat(RetryPolicy.USUAL.call(worker.tracker()::cluster).members())
          .extracting(ClusterView.Member::worker)
          .containsExactly(null, "w");
    }
  }

  @Test
  void aJavaClientConnectsOnlyWithTheSecret() {
    List<String> masters = List.of(master.address());
    try (Tenon tenon = Tenon.connect("tenon", masters, "right")) {
      assertThat(tenon.tracker().cluster().masters()).isEqualTo(masters);
    }
    assertThatThrownBy(() -> Tenon.connect("tenon", masters, "wrong"))
        .isInstanceOfSatisfying(
            TenonException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.UNAUTHORIZED))
        .hasMessageContaining("TENON_CLUSTER_SECRET")
        .hasMessageNotContaining("wrong");
  }

  @Test
  void aPlainHazelcastClientIsKeptOut() {
    ClientConfig config =
        Configs.client(
            "tenon",
            new Discovery.Tcp(List.of(master.address())),
            new Gate(ClusterSecret.NONE, NO_LIMIT));
    config.getNetworkConfig().getSocketInterceptorConfig().setEnabled(false);
    ClientConnectionStrategyConfig strategy = config.getConnectionStrategyConfig();
    strategy.setAsyncStart(false).getConnectionRetryConfig().setClusterConnectTimeoutMillis(0);
    assertThatThrownBy(() -> HazelcastClient.newHazelcastClient(config).shutdown())
        .hasMessageContaining("Unable to connect");
  }

  @Test
  void hazelcastReadsNothingOfACallerThatGoesOnAfterARefusal() throws IOException {
    try (Socket socket = openMaster()) {
      socket.getOutputStream().write(Handshake.GREETING);
      socket.getOutputStream().write(new byte[Handshake.NONCE_BYTES]);
      socket.getInputStream().readNBytes(Handshake.GREETING.length + Handshake.NONCE_BYTES);
      // No proofs, and then a member's first bytes, which Hazelcast would answer with its own.
      socket.getOutputStream().write("\0HZC".getBytes(US_ASCII));
      assertThat(untilItsEnd(socket)).isEmpty();
    }
  }

  /** Zeros are left out, since a refusal is one. */
  private static List<Integer> untilItsEnd(Socket socket) {
    List<Integer> bytes = new ArrayList<>();
    try {
      InputStream in = socket.getInputStream();
      for (int next = in.read(); next >= 0; next = in.read()) {
        bytes.add(next);
      }
    } catch (IOException reset) {
      // That is how a socket ends that is closed with bytes unread.
    }
    return bytes.stream().filter(next -> next != 0).toList();
  }

  @Test
  void aConnectionEndsWhenItsSecretIsTakenAway() throws IOException {
    mastersSecrets = List.of("right", "old");
    try (Socket old = openMaster();
        Socket both = openMaster()) {
      assertThat(call(old, "old")).containsExactly("old");
      assertThat(call(both, "old", "right")).containsExactly("old", "right");
      mastersSecrets = List.of("right");
      assertThat(old.getInputStream().read()).isEqualTo(-1);
      both.getOutputStream().write("HZC".getBytes(US_ASCII));
      assertThat(both.getInputStream().readNBytes(3)).asString(US_ASCII).isEqualTo("HZC");
    }
    try (Socket late = openMaster()) {
      assertThat(call(late, "old")).isEmpty();
    }
  }

  @Test
  void silentCallersHoldUpNoOther() throws IOException {
    Network network = network(secret("right"));
    Config config = Configs.liteMember(network);
    config
        .getNetworkConfig()
        .getSocketInterceptorConfig()
        .setImplementation(new Gate(network.secret(), NO_LIMIT));
    HazelcastInstance member = Members.start(config, network);
    int port = member.getCluster().getLocalMember().getAddress().getPort();
    List<Socket> silent = new ArrayList<>();
    try {
      while (silent.size() < 5 * Gate.MAX_UNPROVEN) {
        silent.add(open(port));
      }
      // The last silent callers may still displace this one, which tries again as a node does.
      await()
          .ignoreExceptions()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                try (Socket socket = open(port)) {
                  assertThat(call(socket, "right")).containsExactly("right");
                }
              });
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
      member.shutdown();
    }
  }

  @Test
  void aHandshakeHasATimeLimit() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = open(silent.getLocalPort())) {
      assertThatThrownBy(new Handshake(socket, secret("right"), Duration.ofMillis(20))::answer)
          .isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void aListenerThatEchoesTheCallerProvesNothing() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = open(server.getLocalPort());
        Socket accepted = server.accept()) {
      Callable<Long> echo = () -> accepted.getInputStream().transferTo(accepted.getOutputStream());
      new Thread(new FutureTask<>(echo)).start();
      assertThatThrownBy(() -> new Gate(secret("right"), NO_LIMIT).onConnect(socket))
          .hasMessageContaining("has another cluster secret");
    }
  }

  @Test
  void anAnnouncementCountsOnlyWithASharedSecretAndUnchanged() {
    byte[] message = {1, 2, 3};
    byte[] signed = Announcements.signing(secret("old", "new")).process(message);
    assertThat(Announcements.checking(secret("new")).process(signed)).isEqualTo(message);
    byte[] changed = signed.clone();
    changed[changed.length - 1]++;
    byte[] strangers = Announcements.signing(ClusterSecret.NONE).process(message);
    for (byte[] refused : List.of(changed, strangers, message, new byte[0])) {
      assertThatThrownBy(() -> Announcements.checking(secret("new")).process(refused))
          .hasMessageContaining("proves none");
    }
  }
}
