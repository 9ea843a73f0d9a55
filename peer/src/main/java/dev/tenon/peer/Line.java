package dev.tenon.peer;

import com.google.protobuf.ByteString;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.FinishPartitionResponse;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.peer.proto.Verdict;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** The calls that one join makes to one address of its peer. */
final class Line implements AutoCloseable {
  private static final long STATUS_SECONDS = 5;
  private static final long DATA_SECONDS = 60;

  final String address;
  private final ManagedChannel channel;
  private final int rank;
  private final Party party;

  /** The peer has answered a call with an error code. */
  static final class Declined extends IOException {
    private static final long serialVersionUID = 1;
    final int code;

    Declined(Verdict verdict) {
      super(verdict.getErrorMessage());
      code = verdict.getCode();
    }
  }

  Line(Party party, String address, int rank, PeerSettings settings) throws IOException {
    this.party = party;
    this.address = address;
    this.rank = rank;
    channel =
        NettyChannelBuilder.forTarget(
                "dns:///" + address.replace("[", "%5B").replace("]", "%5D"), settings.asClient())
            .disableServiceConfigLookUp()
            .disableRetry()
            .directExecutor()
            .intercept(new Token(settings.token()).presenter())
            .build();
  }

  /** Drops a connection that may be dead, and any pause before the next. */
  void redial() {
    channel.enterIdle();
  }

  DataSourceStatus status(DataSourceStatus own) {
    return MasterService.checked(
        master()
            .getDataSourceStatus(
                DataSourceRequest.newBuilder()
                    .setDataSourceMeta(party.meta())
                    .setCaller(own)
                    .build()));
  }

  void abort() throws Declined {
    accept(
        master()
            .abortDataSource(
                DataSourceRequest.newBuilder().setDataSourceMeta(party.meta()).build()));
  }

  StartPartitionResponse start(int partition) throws Declined {
    StartPartitionResponse answer = worker().startPartition(about(partition));
    accept(answer.getStatus());
    return answer;
  }

  SyncPartitionResponse sync(SyncContent.Builder content, byte[] hash) throws Declined {
    SyncPartitionResponse answer =
        worker()
            .syncPartition(
                SyncPartitionRequest.newBuilder()
                    .setDataSourceMeta(party.meta())
                    .setRankId(rank)
                    .setRun(run())
                    .setSyncContent(content)
                    .setRowsHash(ByteString.copyFrom(hash))
                    .build());
    accept(answer.getStatus());
    return answer;
  }

  FinishPartitionResponse finish(int partition) throws Declined {
    FinishPartitionResponse answer = worker().finishPartition(about(partition));
    accept(answer.getStatus());
    return answer;
  }

  private PartitionRequest about(int partition) {
    return PartitionRequest.newBuilder()
        .setDataSourceMeta(party.meta())
        .setRankId(rank)
        .setPartitionId(partition)
        .setRun(run())
        .build();
  }

  private String run() {
    return party.inbox().orElseThrow().terms.run();
  }

  private static void accept(Verdict verdict) throws Declined {
    if (verdict.getCode() != 0) {
      throw new Declined(verdict);
    }
  }

  private DataJoinMasterServiceGrpc.DataJoinMasterServiceBlockingStub master() {
    return DataJoinMasterServiceGrpc.newBlockingStub(channel)
        .withDeadlineAfter(STATUS_SECONDS, TimeUnit.SECONDS);
  }

  private DataJoinWorkerServiceGrpc.DataJoinWorkerServiceBlockingStub worker() {
    return DataJoinWorkerServiceGrpc.newBlockingStub(channel)
        .withDeadlineAfter(DATA_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
