package dev.tenon.peer;

import static dev.tenon.testing.JobRunner.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.block.BlockFolder;
import dev.tenon.formats.block.BlockName;
import dev.tenon.formats.block.MetaFile;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.jobs.join.inspect.Verification;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.storage.Storage;
import dev.tenon.testing.Logs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Makes the calls that Fedlearner made, with their bulk fields rebuilt, and holds the answers
 * against Fedlearner's.
 */
class RecordedCallsTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({
    "stream,STREAM,316",
    "stream_gzip,STREAM,316",
    "sort_run_csv,SORT_RUN,309",
    "universal_neg,ATTRIBUTION,311"
  })
  void answersAsTheFollower(String sample, JoinSpec.Joiner joiner, int pairs) throws IOException {
    Path data = Logs.shared("fedlearner/" + sample);
    try (ScriptedPeer peer =
        new ScriptedPeer(
            Side.FOLLOWER,
            data.resolve("raw/follower"),
            dir,
            Map.of("joiner", sample.startsWith("universal") ? JoinSpec.Joiner.STREAM : joiner))) {
      replay(
          peer,
          data.resolve("rpc/follower_worker.rpc.jsonl"),
          content -> {
            JsonNode packed = content.path("packed_lite_example_ids");
            int partition = packed.path("partition_id").asInt();
            int first = packed.path("begin_index").asInt();
            Function<String, List<String>> column =
                name ->
                    Uncheck.apply(
                            Logs::column,
                            data.resolve("raw/leader/" + BlockName.partitionFolder(partition)),
                            name)
                        .subList(first, first + packed.path("example_id_num").asInt());
            return peer.sync(
                ScriptedPeer.ids(
                    partition, first, column.apply("example_id"), column.apply("event_time")));
          });
      assertThat(peer.finish(Side.FOLLOWER).pairs()).isEqualTo(pairs);
      List<DataBlockMeta> sent = new ArrayList<>();
      for (SyncPartitionRequest request : peer.received) {
        sent.add(DataBlockMeta.parseFrom(request.getSyncContent().getDataBlockMeta()));
      }
      assertThat(sent.stream().mapToInt(DataBlockMeta::getIndicesCount).sum()).isEqualTo(pairs);
      if (!sample.startsWith("universal")) {
        assertThat(sent)
            .allSatisfy(
                meta ->
                    assertThat(comparable(meta))
                        .isEqualTo(
                            comparable(
                                theirs(data, meta.getPartitionId(), meta.getDataBlockIndex()))));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stream", "stream_gzip", "sort_run_csv", "universal_neg"})
  void answersAsTheLeaderAndWritesWhatFedlearnerWrote(String sample) throws IOException {
    Path data = Logs.shared("fedlearner/" + sample);
    try (ScriptedPeer peer =
        new ScriptedPeer(Side.LEADER, data.resolve("raw/leader"), dir, Map.of())) {
      for (SyncPartitionRequest request : peer.received) {
        PackedLiteExampleIds ids = request.getSyncContent().getPackedLiteExampleIds();
        Path raw =
            data.resolve("raw/leader/" + BlockName.partitionFolder((int) ids.getPartitionId()));
        assertThat(ids)
            .isEqualTo(
                ScriptedPeer.ids(
                    ids.getPartitionId(),
                    0,
                    Logs.column(raw, "example_id"),
                    Logs.column(raw, "event_time")));
      }
      replay(
          peer,
          data.resolve("rpc/leader_worker.rpc.jsonl"),
          content ->
              peer.sync(
                  theirs(
                      data,
                      content.path("data_block_meta").path("partition_id").asLong(),
                      content.path("data_block_meta").path("data_block_index").asLong())));
      peer.finish(Side.LEADER);
    }
    assertThat(Logs.rows(dir.resolve("leader")))
        .isNotEmpty()
        .isEqualTo(Logs.rows(data.resolve("out/leader")));
    assertThat(
            Verification.of(
                Storage.anywhere(),
                List.of(data.resolve("out/follower"), dir),
                List.of("example_id")))
        .matches(found -> found.ok() && found.sides().size() == 2);
  }

  private static DataBlockMeta comparable(DataBlockMeta meta) {
    return meta.toBuilder().clearJoinerStatsInfo().clearFollowerRestartIndex().build();
  }

  private static DataBlockMeta theirs(Path data, long partition, long block) {
    try {
      return MetaFile.read(
          Storage.anywhere(),
          BlockFolder.of(data.resolve("out/follower"), false)
              .meta(new BlockName("ds", (int) partition, (int) block)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tenon may be done with a partition sooner than Fedlearner was, which every caller accepts. */
  private static void replay(
      ScriptedPeer peer, Path calls, Function<JsonNode, SyncPartitionRequest.Builder> rebuild)
      throws IOException {
    Set<Long> ending = new HashSet<>();
    for (String line : Files.readAllLines(calls)) {
      JsonNode call = Json.parse(line, JsonNode.class);
      JsonNode expected = call.path("rsp");
      long partition = call.path("req").path("partition_id").asLong();
      if (!call.has("rsp") || expected.path("status").has("code")) {
        continue;
      }
      switch (call.path("rpc").asText()) {
        case "StartPartition" -> {
          StartPartitionResponse answer = peer.worker.startPartition(peer.about(partition));
          assertThat(answer.getStatus().getCode()).isZero();
          assertThat(
                  answer.getFinished()
                      ? ending.contains(partition)
                      : answer.getNextIndex() == expected.path("next_index").asLong()
                          && answer.getDumpedIndex() < answer.getNextIndex())
              .as("%s to %s", answer, line)
              .isTrue();
        }
        case "SyncPartition" -> {
          SyncPartitionResponse answer =
              peer.worker.syncPartition(
                  rebuild.apply(call.path("req").path("sync_content")).build());
          assertThat(answer.getStatus().getCode()).isZero();
          assertThat(answer.getNextIndex()).isEqualTo(expected.path("next_index").asLong());
        }
        default -> {
          ending.add(partition);
          eventually(
              () ->
                  assertThat(
                          peer.worker.finishPartition(peer.about(partition)).getFinished()
                              || !expected.path("finished").asBoolean())
                      .isTrue());
        }
      }
    }
    assertThat(ending).hasSize(2);
  }
}
