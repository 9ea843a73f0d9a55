package dev.tenon.peer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tenon.api.Json;
import dev.tenon.engine.plan.Side;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** When a job that does not say that it shares its keys may go on with a plain run. */
class EarlierRunTest {
  private static final Map<String, ?> UNSAID = Map.of("shareKeys", false, "partitions", 2);

  @TempDir Path dir;
  private Path input;
  private Path out;

  @BeforeEach
  void beginAPlainRun() throws IOException {
    input = dir.resolve("in.csv");
    out = dir.resolve("out");
    Logs.writeLog(input, 10, 1);
    new ScriptedPeer(Side.LEADER, input, out, Map.of("partitions", 2)).close();
  }

  /** Leaves the manifest as it was written when a join was plain by default. */
  private void makeItEarly() throws IOException {
    Path file = out.resolve("leader/_tenon/join.json");
    ObjectNode manifest = Json.parse(Files.readString(file), ObjectNode.class);
    assertThat(manifest.withObject("/spec").remove("peerProtocol")).isNotNull();
    manifest.withObject("/spec").remove("options");
    Files.writeString(file, manifest.toString());
  }

  private void assertJoinsPrivately(Map<String, ?> options) throws IOException {
    try (EchoingPeer peer = new EchoingPeer(Side.LEADER, dir)) {
      assertThat(peer.join(input, out, options).failure().message()).contains("cannot prove");
      assertThat(peer.heard).noneMatch(PartitionRequest.class::isInstance);
    }
  }

  @Test
  void anEarlyRunResumesAsItBegan() throws IOException {
    makeItEarly();
    try (ScriptedPeer peer = new ScriptedPeer(Side.LEADER, input, out, UNSAID)) {
      assertThat(peer.received.stream().map(Object::toString))
          .anyMatch(sent -> sent.contains("k1"));
    }
  }

  @Test
  void aRunThatWasToldToShareItsKeysNeedsToBeToldAgain() throws IOException {
    assertJoinsPrivately(UNSAID);
  }

  static Stream<Map<String, ?>> otherJoins() {
    return Stream.of(
        Map.of("partitions", 2, "overwrite", true),
        Map.of("partitions", 2, "private", true),
        Map.of("partitions", 3));
  }

  @ParameterizedTest
  @MethodSource("otherJoins")
  void aRunThatReplacesAnEarlyOneIsPrivate(Map<String, ?> options) throws IOException {
    makeItEarly();
    assertJoinsPrivately(options);
  }
}
