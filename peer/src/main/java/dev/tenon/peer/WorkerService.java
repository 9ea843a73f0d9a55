package dev.tenon.peer;

import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceMeta;
import dev.tenon.peer.proto.FinishPartitionResponse;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.peer.proto.Verdict;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;

/**
 * The three calls between workers. Any rank may call for any partition, and for several at once.
 */
final class WorkerService extends DataJoinWorkerServiceGrpc.DataJoinWorkerServiceImplBase {
  static final int META_DIFFERS = -1;
  static final int NOT_NOW = -3;
  static final int WRONG_INDEX = -4;
  static final int OTHER_PARTITION = -5;

  private final Function<String, Optional<Party>> parties;

  private interface Work<T> {
    T on(Inbox inbox, int partition) throws IOException;
  }

  WorkerService(Function<String, Optional<Party>> parties) {
    this.parties = parties;
  }

  static Verdict verdict(int code, String why) {
    return Verdict.newBuilder().setCode(code).setErrorMessage(why).build();
  }

  @Override
  public void startPartition(
      PartitionRequest request, StreamObserver<StartPartitionResponse> caller) {
    CallAnswers.give(
        caller,
        () ->
            serve(
                request.getDataSourceMeta(),
                request.getRun(),
                request.getPartitionId(),
                Inbox::start,
                refusal -> StartPartitionResponse.newBuilder().setStatus(refusal).build()));
  }

  @Override
  public void finishPartition(
      PartitionRequest request, StreamObserver<FinishPartitionResponse> caller) {
    CallAnswers.give(
        caller,
        () ->
            serve(
                request.getDataSourceMeta(),
                request.getRun(),
                request.getPartitionId(),
                (inbox, partition) -> inbox.finish(partition, request.getCensored()),
                refusal -> FinishPartitionResponse.newBuilder().setStatus(refusal).build()));
  }

  @Override
  public void syncPartition(
      SyncPartitionRequest request, StreamObserver<SyncPartitionResponse> caller) {
    CallAnswers.give(
        caller,
        () -> {
          SyncContent content = request.getSyncContent();
          Function<Verdict, SyncPartitionResponse> refuse =
              refusal -> SyncPartitionResponse.newBuilder().setStatus(refusal).build();
          if (content.hasPackedLiteExampleIds()) {
            PackedLiteExampleIds ids = content.getPackedLiteExampleIds();
            return serve(
                request.getDataSourceMeta(),
                request.getRun(),
                ids.getPartitionId(),
                (inbox, partition) -> inbox.take(partition, ids),
                refuse);
          }
          DataBlockMeta meta = Metas.parse(content.getDataBlockMeta());
          return serve(
              request.getDataSourceMeta(),
              request.getRun(),
              meta.getPartitionId(),
              (inbox, partition) ->
                  inbox.take(partition, meta, content.getDataBlockMeta(), request.getRowsHash()),
              refuse);
        });
  }

  private <T> T serve(
      DataSourceMeta meta, String run, long partition, Work<T> work, Function<Verdict, T> refuse)
      throws IOException {
    Party party = parties.apply(meta.getName()).orElse(null);
    Inbox inbox = party == null ? null : party.inbox().orElse(null);
    if (party == null || inbox == null || !party.agrees(meta)) {
      return refuse.apply(verdict(META_DIFFERS, "no such data source"));
    }
    if (partition < 0 || partition >= inbox.terms.partitions()) {
      return refuse.apply(verdict(NOT_NOW, "the partition is out of range"));
    }
    // Under the party's lock, so that the peer's run cannot change between this check and the
    // write.
    synchronized (party) {
      if (!party.takesFrom(inbox.mailbox, run)) {
        return refuse.apply(verdict(NOT_NOW, "the join is not processing"));
      }
      try {
        return work.on(inbox, (int) partition);
      } catch (StatusRuntimeException e) {
        party.refusal = e.getStatus().getDescription();
        throw e;
      }
    }
  }
}
