package dev.tenon.peer;

import static dev.tenon.testing.JobRunner.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.peer.mail.RowsHash;
import dev.tenon.peer.proto.DataSourceMeta;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.testing.Logs;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostilePeerTest {
  @TempDir Path dir;

  private ScriptedPeer against(Side role, Map<String, ?> options) throws IOException {
    Logs.writeLog(dir.resolve("in/partition_0000/a.csv"), 10, 1);
    Logs.writeLog(dir.resolve("in/partition_0001/a.csv"), 10, 100);
    return new ScriptedPeer(role, dir.resolve("in"), dir.resolve("out"), options);
  }

  private List<Path> stored() throws IOException {
    try (Stream<Path> all = Files.walk(dir)) {
      return all.filter(
              file ->
                  file.toString()
                      .matches(".*(\\.parcel-\\d+|\\.meta.*|\\.data|mail/.*keys|received)"))
          .sorted()
          .toList();
    }
  }

  private static DataBlockMeta.Builder meta() {
    return DataBlockMeta.newBuilder()
        .setBlockId("ds.partition_0000.00000000.0-0")
        .setLeaderStartIndex(2)
        .setLeaderEndIndex(3)
        .addIndices(2)
        .addIndices(3)
        .addExampleIds(ByteString.copyFromUtf8("k2"))
        .addExampleIds(ByteString.copyFromUtf8("k3"));
  }

  @Test
  void badKeysGetAnErrorAndWriteNothing() throws IOException {
    try (ScriptedPeer peer =
        against(Side.FOLLOWER, Map.of("joiner", "STREAM", "key", List.of("example_id", "n")))) {
      peer.runner.until(peer.job, job -> job.stages().size() == 3 && job.waitingFor() != null);
      List<String> key = List.of("2:k11:1");
      List<String> time = List.of("1700000001");
      PackedLiteExampleIds good = ScriptedPeer.ids(0, 0, key, time);
      assertThat(peer.worker.syncPartition(peer.sync(ScriptedPeer.ids(0, 5, key, time)).build()))
          .matches(answer -> answer.getStatus().getCode() == -4 && answer.getNextIndex() == 0);
      for (long partition : List.of(-1L, 2L, 1L << 32)) {
        assertThat(
                peer.worker
                    .syncPartition(peer.sync(ScriptedPeer.ids(partition, 0, key, time)).build())
                    .getStatus()
                    .getCode())
            .isEqualTo(-3);
      }
      for (DataSourceMeta.Builder other :
          List.of(peer.meta.toBuilder().setName("../ds"), peer.meta.toBuilder().setEndTime(1))) {
        assertThat(
                peer.worker
                    .syncPartition(peer.sync(good).setDataSourceMeta(other).build())
                    .getStatus()
                    .getCode())
            .isEqualTo(-1);
      }
      for (PackedLiteExampleIds bad :
          List.of(
              good.toBuilder().setExampleIdNum(2).build(),
              good.toBuilder().setSeredLiteExampleIds(ByteString.copyFromUtf8("junk")).build(),
              good.toBuilder().addMicros(Long.MAX_VALUE).build(),
              ScriptedPeer.ids(0, 0, key, List.of()),
              ScriptedPeer.ids(0, 0, List.of("99999999999999999999:k"), time),
              ScriptedPeer.ids(0, 0, List.of("2:k1"), time))) {
        peer.assertRefused(peer.sync(bad), Status.Code.INVALID_ARGUMENT);
      }
      peer.assertRefused(peer.sync(meta().build()), Status.Code.INVALID_ARGUMENT);
      peer.assertRefused(
          peer.sync(ScriptedPeer.ids(0, 0, List.of("k".repeat(17 << 20)), time)),
          Status.Code.RESOURCE_EXHAUSTED);
      assertThat(stored()).isEmpty();
      assertThat(peer.worker.syncPartition(peer.sync(good).build()).getNextIndex()).isEqualTo(1);
      assertThat(peer.worker.syncPartition(peer.sync(good).build()).getStatus().getCode())
          .isEqualTo(-4);
      assertThat(List.of(0, 1))
          .allMatch(partition -> peer.worker.finishPartition(peer.about(partition)).getFinished());
      assertThat(peer.finish(Side.FOLLOWER).pairs()).isEqualTo(1);
    }
  }

  @Test
  void badMetasGetAnErrorAndWriteNothing() throws IOException {
    try (ScriptedPeer peer = against(Side.LEADER, Map.of())) {
      List<Path> before = stored();
      for (DataBlockMeta.Builder bad :
          List.of(
              meta().setBlockId("../../x"),
              meta().setIndices(1, 10).setLeaderEndIndex(10),
              meta().setIndices(0, -1).setLeaderStartIndex(-1),
              meta().setIndices(0, 3).setIndices(1, 2),
              meta().addIndices(3),
              meta().addJoined(1),
              meta().addJoined(1).addJoined(7),
              meta().clearIndices().clearExampleIds())) {
        peer.assertRefused(peer.sync(bad.build()), Status.Code.INVALID_ARGUMENT);
      }
      assertThat(
              peer.worker
                  .syncPartition(peer.sync(meta().setDataBlockIndex(1).build()).build())
                  .getStatus()
                  .getCode())
          .isEqualTo(-4);
      assertThat(stored()).isEqualTo(before);
      assertThat(peer.worker.syncPartition(peer.sync(meta().build()).build()).getNextIndex())
          .isEqualTo(1);
      eventually(
          () -> assertThat(Logs.column(dir.resolve("out/leader"), "n")).containsExactly("2", "3"));
    }
  }

  @Test
  void aBlockWhoseHashDiffersIsNotWritten() throws IOException {
    try (ScriptedPeer peer = against(Side.LEADER, Map.of())) {
      DataBlockMeta shifted = meta().setExampleIds(1, ByteString.copyFromUtf8("k4")).build();
      assertThat(
              peer.worker
                  .syncPartition(
                      peer.sync(shifted)
                          .setRowsHash(ByteString.copyFrom(RowsHash.of(shifted)))
                          .build())
                  .getNextIndex())
          .isEqualTo(1);
      assertThat(peer.runner.end(peer.job).failure().message())
          .contains("other keys than the leader's rows");
      assertThat(Logs.files(dir.resolve("out"))).isEmpty();
    }
  }

  @Test
  void aFedlearnerThatStartsAnewIsNoticed() throws IOException {
    try (ScriptedPeer peer = against(Side.FOLLOWER, Map.of())) {
      peer.state = DataSourceState.INIT;
      assertThat(peer.runner.end(peer.job).failure().message()).contains("anew", "--overwrite");
    }
  }

  @Test
  void aLeaderThatHoldsBlocksOfAnEarlierRunIsNoticed() throws IOException {
    try (ScriptedPeer peer = against(Side.FOLLOWER, Map.of())) {
      peer.next.put(0L, 1L);
      assertThat(
              peer.worker
                  .syncPartition(
                      peer.sync(ScriptedPeer.ids(0, 0, List.of("k1"), List.of())).build())
                  .getNextIndex())
          .isEqualTo(1);
      assertThat(peer.worker.finishPartition(peer.about(0)).getFinished()).isTrue();
      assertThat(peer.runner.end(peer.job).failure().message()).contains("than this run has sent");
    }
  }

  @Test
  void anAbortEndsOnlyTheJoinThatItNames() throws IOException {
    try (ScriptedPeer peer = against(Side.FOLLOWER, Map.of())) {
      assertThatThrownBy(
              () ->
                  peer.master.abortDataSource(
                      DataSourceRequest.newBuilder()
                          .setDataSourceMeta(peer.meta.toBuilder().setName("other"))
                          .build()))
          .hasMessageContaining("NOT_FOUND");
      peer.awaitState(DataSourceState.PROCESSING);
      assertThat(
              peer.master
                  .abortDataSource(
                      DataSourceRequest.newBuilder().setDataSourceMeta(peer.meta).build())
                  .getCode())
          .isZero();
      peer.awaitState(DataSourceState.FAILED);
      assertThat(peer.runner.end(peer.job).failure().message()).contains("Fedlearner has failed");
    }
  }

  @Test
  void anIngressIsToldWhichProcessEachCallIsFor() throws IOException {
    try (ScriptedPeer peer =
        against(
            Side.LEADER,
            Map.of("peerAuthority", "fl.invalid", "peerXHost", List.of("master", "w0", "w1")))) {
      assertThat(peer.routes)
          .containsExactlyInAnyOrder(
              "fl.invalid master fedlearner.common.DataJoinMasterService",
              "fl.invalid w0 fedlearner.common.DataJoinWorkerService",
              "fl.invalid w1 fedlearner.common.DataJoinWorkerService");
    }
  }
}
