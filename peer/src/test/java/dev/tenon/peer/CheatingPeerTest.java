package dev.tenon.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.jobs.join.state.PeerTerms;
import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceMeta;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.Round;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A party with the default options, against peers that would have its keys. */
class CheatingPeerTest {
  private static final String NO_PROOF = "cannot prove that it has the keys";

  @TempDir Path dir;
  private Path input;

  @BeforeEach
  void writeInput() throws IOException {
    input =
        Logs.write(
            dir.resolve("in.csv"),
            IntStream.range(0, 20)
                .mapToObj(row -> "person-" + row + "\n")
                .collect(Collectors.joining("", "example_id\n", "")));
  }

  /** The job must fail, having sent no key and nothing of any row, and having written no block. */
  private Failure refusal(EchoingPeer peer, Map<String, ?> options) {
    Failure failure = peer.join(input, dir.resolve("out"), options).failure();
    assertThat(failure.code()).as(failure.message()).isEqualTo(ErrorCode.BAD_INPUT);
    assertThat(peer.heard)
        .isNotEmpty()
        .noneMatch(PartitionRequest.class::isInstance)
        .noneMatch(request -> request.toByteString().toString(ISO_8859_1).contains("person"));
    assertThat(Logs.files(dir.resolve("out"))).isEmpty();
    return failure;
  }

  @ParameterizedTest
  @EnumSource(Side.class)
  void aPeerThatEchoesEveryBatchIsSentNoRow(Side role) throws IOException {
    try (EchoingPeer peer = new EchoingPeer(role, dir)) {
      assertThat(refusal(peer, Map.of("partitions", 4, "minOverlap", 20)).message())
          .contains(NO_PROOF);
    }
  }

  @Test
  void aLeaderThatSendsRowsBeforeItsProofIsSentNoMeta() throws IOException {
    try (EchoingPeer peer = new EchoingPeer(Side.FOLLOWER, dir)) {
      List<Boolean> stored = new CopyOnWriteArrayList<>();
      peer.changeBatch =
          batch -> {
            if (batch.getRound() == Round.CHALLENGE) {
              stored.add(sendRowOfRankZero(peer.honest));
            }
            return batch;
          };
      assertThat(refusal(peer, Map.of()).message()).contains(NO_PROOF);
      assertThat(stored).contains(true);
    }
  }

  private static boolean sendRowOfRankZero(HonestParty follower) {
    DataJoinWorkerServiceGrpc.DataJoinWorkerServiceBlockingStub worker =
        DataJoinWorkerServiceGrpc.newBlockingStub(follower.channel);
    DataSourceMeta meta =
        DataSourceMeta.newBuilder().setName(HonestParty.NAME).setPartitionNum(1).build();
    SyncContent.Builder row =
        SyncContent.newBuilder()
            .setPackedLiteExampleIds(ScriptedPeer.ids(0, 0, List.of("\0\0\0\0"), List.of()));
    return worker
                .syncPartition(
                    SyncPartitionRequest.newBuilder()
                        .setDataSourceMeta(meta)
                        .setRun(EchoingPeer.RUN)
                        .setSyncContent(row)
                        .build())
                .getNextIndex()
            == 1
        && worker
            .finishPartition(
                PartitionRequest.newBuilder()
                    .setDataSourceMeta(meta)
                    .setRun(EchoingPeer.RUN)
                    .build())
            .getFinished();
  }

  static Stream<Arguments> forgeries() {
    String notOnce = "ranks do not name each shared key once";
    return Stream.of(
        forgery(Side.LEADER, Round.RANKS, all -> all.substring(4), "one rank for each point"),
        forgery(Side.LEADER, Round.RANKS, all -> first(all.substring(4, 8), all), notOnce),
        forgery(Side.FOLLOWER, Round.RANKS, all -> first(all.substring(4, 8), all), notOnce),
        forgery(Side.FOLLOWER, Round.RANKS, all -> first(bytes(0, 0, 0, 20), all), notOnce),
        forgery(Side.LEADER, Round.RANKS, all -> first(bytes(-1, -1, -1, -2), all), notOnce),
        forgery(Side.FOLLOWER, Round.RANKS, all -> first(bytes(-1, -1, -1, -1), all), notOnce),
        forgery(Side.LEADER, Round.CHALLENGE, all -> ByteString.copyFrom(new byte[32]), "no point"),
        forgery(Side.FOLLOWER, Round.CHALLENGE, all -> all.substring(1), "no point"),
        forgery(Side.LEADER, Round.PROOF, all -> ByteString.EMPTY, NO_PROOF));
  }

  private static Arguments forgery(
      Side role, Round round, UnaryOperator<ByteString> change, String named) {
    return Arguments.of(role, round, change, named);
  }

  private static ByteString first(ByteString rank, ByteString all) {
    return rank.concat(all.substring(rank.size()));
  }

  private static ByteString bytes(int... values) {
    return ByteString.copyFrom(
        IntStream.of(values)
            .mapToObj(value -> ByteString.copyFrom(new byte[] {(byte) value}))
            .toList());
  }

  @ParameterizedTest(name = "{1} to a {0}: {3}")
  @MethodSource("forgeries")
  void aForgedBatchEndsTheJoin(
      Side role, Round round, UnaryOperator<ByteString> change, String named) throws IOException {
    try (EchoingPeer peer = new EchoingPeer(role, dir)) {
      peer.changeBatch =
          batch ->
              batch.getRound() == round
                  ? batch.toBuilder().setContent(change.apply(batch.getContent())).build()
                  : batch;
      assertThat(refusal(peer, Map.of()).message()).contains("broken the protocol", named);
    }
  }

  static Stream<Arguments> olderPeers() {
    UnaryOperator<DataSourceStatus.Builder> fedlearner = DataSourceStatus.Builder::clearNews;
    UnaryOperator<DataSourceStatus.Builder> plain =
        status -> status.setNews(status.getNewsBuilder().removeTerms(PeerTerms.PRIVATE));
    UnaryOperator<DataSourceStatus.Builder> first =
        status ->
            status.setNews(
                status.getNewsBuilder().putTerms(PeerTerms.PRIVATE, "given (version 1)"));
    return Stream.of(
        Arguments.of(Side.LEADER, fedlearner, "Fedlearner.*--share-keys"),
        Arguments.of(Side.FOLLOWER, fedlearner, "Fedlearner.*--share-keys"),
        Arguments.of(Side.LEADER, plain, "the follower shares its keys.*--share-keys"),
        Arguments.of(Side.FOLLOWER, first, "version 1.*only version 2"));
  }

  @ParameterizedTest(name = "{2} to a {0}")
  @MethodSource("olderPeers")
  void aPeerThatNeedsKeysIsRefusedByName(
      Side role, UnaryOperator<DataSourceStatus.Builder> change, String named) throws IOException {
    try (EchoingPeer peer = new EchoingPeer(role, dir)) {
      peer.changeStatus = change;
      assertThat(refusal(peer, Map.of()).message()).containsPattern(named);
      assertThat(peer.heard).noneMatch(Batch.class::isInstance);
    }
  }

  @Test
  void whatCannotBePrivateIsRefusedBeforeTheOutputIsTouched() throws IOException {
    Path out = dir.resolve("out");
    try (EchoingPeer peer = new EchoingPeer(Side.LEADER, dir)) {
      peer.honest.runner.services.sources().create(SourceSpec.of("shown", 1));
      assertThat(peer.join("source:shown", out, Map.of()).failure().message())
          .contains("a source", "--share-keys");
      Map<String, ?> orKey = Map.of("orKeys", List.of(List.of("example_id")));
      assertThat(peer.join(input, out, orKey).failure().message())
          .contains("--or-key", "--share-keys");
      Map<String, ?> workers = Map.of("peerWorkers", List.of("127.0.0.1:1"));
      assertThat(peer.join(input, out, workers).failure().message())
          .contains("Fedlearner", "--share-keys");
      assertThat(out).doesNotExist();
    }
  }
}
