package dev.tenon.peer;

import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.JoinJob;
import dev.tenon.testing.JobRunner;
import dev.tenon.tracker.shared.SharedState;
import dev.tenon.tracker.shared.Watches;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The Tenon that a mock peer talks to: a tracker, a worker and a peer port on loopback. */
final class HonestParty implements AutoCloseable {
  static final String NAME = "ds";

  final JobRunner runner;

  /** It leads to this party's port. */
  final ManagedChannel channel;

  private final Watches watches;
  private final PeerPort port;

  HonestParty(Path root) {
    runner = new JobRunner(new JoinJob(), root, 1, 64 << 20);
    watches = new Watches(runner.services);
    port =
        new PeerPort(
            new PeerSettings("127.0.0.1:0", null, null, null, null, false),
            runner.services.tracker(),
            new SharedState(runner.services.cells(), watches),
            List.of(root),
            () -> true);
    channel = NettyChannelBuilder.forAddress("127.0.0.1", port.port()).usePlaintext().build();
  }

  long submit(Side role, Object input, Path out, int peerPort, Map<String, ?> options) {
    String peer = "peer:127.0.0.1:" + peerPort;
    JoinSpec spec =
        JoinSpec.of(
                role.pick(input.toString(), peer),
                role.pick(peer, input.toString()),
                out.toString())
            .with("name", NAME)
            .with("blockRows", 100);
    return runner.submit(JoinSpec.from(Json.of(spec).with(Json.of(options))).request());
  }

  @Override
  public void close() {
    channel.shutdownNow();
    port.close();
    watches.close();
    runner.close();
  }
}
