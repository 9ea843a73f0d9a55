package dev.tenon.peer;

import com.google.protobuf.ByteString;
import dev.tenon.api.join.PartySpec;
import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.FinishPartitionResponse;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.PrivateJoinGrpc;
import dev.tenon.peer.proto.Round;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.peer.proto.Verdict;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** The calls that one join makes to one address of its peer. */
final class Line implements AutoCloseable {
  /** In place of a worker's rank. */
  static final int MASTER = -1;

  private static final long STATUS_SECONDS = 5;
  private static final long DATA_SECONDS = 60;

  private static final Metadata.Key<String> X_HOST =
      Metadata.Key.of("x-host", Metadata.ASCII_STRING_MARSHALLER);

  final String address;
  private final boolean secure;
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
    this.rank = Math.max(0, rank);
    PartySpec options = party.plan.link();
    Partner partner = settings.partner(options.partner());
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget(
                "dns:///" + address.replace("[", "%5B").replace("]", "%5D"),
                settings.asClient(partner))
            .disableServiceConfigLookUp()
            .disableRetry()
            .directExecutor();
    Metadata headers = partner.headers();
    if (!options.peerXHost().isEmpty()) {
      headers.put(
          X_HOST, options.peerXHost().get(Math.min(rank + 1, options.peerXHost().size() - 1)));
    }
    if (options.peerAuthority() != null) {
      builder.overrideAuthority(options.peerAuthority());
    }
    secure = settings.certificate() != null;
    channel = builder.intercept(MetadataUtils.newAttachHeadersInterceptor(headers)).build();
  }

  /** What a failed call says of the peer, as the thing that the join waits for. */
  String trouble(StatusRuntimeException error) {
    if (Troubles.isSilent(error)) {
      redial();
    }
    return String.format("the peer at %s, which %.300s", address, Troubles.describe(error, secure));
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

  FinishPartitionResponse finish(int partition, long censored) throws Declined {
    FinishPartitionResponse answer =
        worker().finishPartition(about(partition).toBuilder().setCensored(censored).build());
    accept(answer.getStatus());
    return answer;
  }

  /** Returns the next batch of the round that the peer lacks. */
  int deliver(Round round, int number, byte[] content) {
    return PrivateJoinGrpc.newBlockingStub(channel)
        .withDeadlineAfter(DATA_SECONDS, TimeUnit.SECONDS)
        .deliver(
            Batch.newBuilder()
                .setName(party.name)
                .setRun(run())
                .setRound(round)
                .setNumber(number)
                .setContent(ByteString.copyFrom(content))
                .build())
        .getNext();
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
