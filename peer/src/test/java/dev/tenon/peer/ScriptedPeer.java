package dev.tenon.peer;

import static dev.tenon.testing.JobRunner.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.tenon.api.join.JoinReport;
import dev.tenon.engine.plan.Side;
import dev.tenon.formats.proto.DataBlockMeta;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceMeta;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.FinishPartitionResponse;
import dev.tenon.peer.proto.LiteExampleIds;
import dev.tenon.peer.proto.PackedLiteExampleIds;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.Role;
import dev.tenon.peer.proto.StartPartitionResponse;
import dev.tenon.peer.proto.SyncContent;
import dev.tenon.peer.proto.SyncPartitionRequest;
import dev.tenon.peer.proto.SyncPartitionResponse;
import dev.tenon.testing.JobRunner;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.tensorflow.proto.BytesList;
import org.tensorflow.proto.Feature;
import org.tensorflow.proto.Features;
import org.tensorflow.proto.Int64List;

/**
 * Speaks as Fedlearner does to one Tenon party: it keeps step, takes all that is sent, and makes
 * the calls that a test gives it.
 */
final class ScriptedPeer implements AutoCloseable {
  final DataSourceMeta meta =
      DataSourceMeta.newBuilder().setName(HonestParty.NAME).setPartitionNum(2).build();
  final List<SyncPartitionRequest> received = new CopyOnWriteArrayList<>();

  /** Of each call: its authority, its x-host and its service. */
  final Set<String> routes = ConcurrentHashMap.newKeySet();

  final Set<Long> finished = ConcurrentHashMap.newKeySet();
  final Map<Long, Long> next = new ConcurrentHashMap<>();
  final JobRunner runner;
  final long job;
  final DataJoinWorkerServiceGrpc.DataJoinWorkerServiceBlockingStub worker;
  final DataJoinMasterServiceGrpc.DataJoinMasterServiceBlockingStub master;
  volatile DataSourceState state;
  private final Deque<Runnable> resources = new ArrayDeque<>();

  /** The role is Tenon's. */
  ScriptedPeer(Side role, Path input, Path out, Map<String, ?> options) throws IOException {
    state = role.pick(DataSourceState.INIT, DataSourceState.PROCESSING);
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                new DataJoinMasterServiceGrpc.DataJoinMasterServiceImplBase() {
                  @Override
                  public void getDataSourceStatus(
                      DataSourceRequest request, StreamObserver<DataSourceStatus> caller) {
                    answer(
                        caller,
                        DataSourceStatus.newBuilder()
                            .setRole(role.pick(Role.FOLLOWER, Role.LEADER))
                            .setState(state)
                            .build());
                  }
                })
            .addService(new Taker())
            .intercept(
                new ServerInterceptor() {
                  @Override
                  public <Q, A> ServerCall.Listener<Q> interceptCall(
                      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                    routes.add(
                        String.join(
                            " ",
                            call.getAuthority(),
                            headers.get(
                                Metadata.Key.of("x-host", Metadata.ASCII_STRING_MARSHALLER)),
                            call.getMethodDescriptor().getServiceName()));
                    return next.startCall(call, headers);
                  }
                })
            .build()
            .start();
    resources.push(server::shutdownNow);
    HonestParty party = new HonestParty(input.getRoot());
    resources.push(party::close);
    runner = party.runner;
    Map<String, Object> plain = new HashMap<>(Map.of("shareKeys", true));
    plain.putAll(options);
    job = party.submit(role, input, out, server.getPort(), plain);
    worker = DataJoinWorkerServiceGrpc.newBlockingStub(party.channel);
    master = DataJoinMasterServiceGrpc.newBlockingStub(party.channel);
    awaitState(DataSourceState.PROCESSING);
    state = DataSourceState.PROCESSING;
    if (role == Side.LEADER) {
      eventually(() -> assertThat(finished).hasSize(2));
    }
  }

  private final class Taker extends DataJoinWorkerServiceGrpc.DataJoinWorkerServiceImplBase {
    @Override
    public void startPartition(
        PartitionRequest request, StreamObserver<StartPartitionResponse> caller) {
      answer(
          caller,
          StartPartitionResponse.newBuilder()
              .setNextIndex(next.getOrDefault(request.getPartitionId(), 0L))
              .setDumpedIndex(-1)
              .build());
    }

    @Override
    public void syncPartition(
        SyncPartitionRequest request, StreamObserver<SyncPartitionResponse> caller) {
      received.add(request);
      PackedLiteExampleIds ids = request.getSyncContent().getPackedLiteExampleIds();
      DataBlockMeta block = parse(request.getSyncContent().getDataBlockMeta());
      next.merge(
          ids.getPartitionId() + block.getPartitionId(),
          Math.max(1, ids.getExampleIdNum()),
          Long::sum);
      answer(caller, SyncPartitionResponse.newBuilder().setDumpedIndex(-1).build());
    }

    @Override
    public void finishPartition(
        PartitionRequest request, StreamObserver<FinishPartitionResponse> caller) {
      finished.add(request.getPartitionId());
      answer(caller, FinishPartitionResponse.newBuilder().setFinished(true).build());
    }
  }

  static DataBlockMeta parse(ByteString meta) {
    try {
      return DataBlockMeta.parseFrom(meta);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> void answer(StreamObserver<T> caller, T answer) {
    caller.onNext(answer);
    caller.onCompleted();
  }

  void awaitState(DataSourceState wanted) {
    await()
        .atMost(JobRunner.PATIENCE)
        .ignoreExceptionsInstanceOf(StatusRuntimeException.class)
        .until(
            () ->
                master
                        .getDataSourceStatus(
                            DataSourceRequest.newBuilder().setDataSourceMeta(meta).build())
                        .getState()
                    == wanted);
  }

  /** Takes the last two steps in turn, and returns Tenon's report. */
  JoinReport finish(Side role) {
    eventually(() -> assertThat(finished).hasSize(2));
    for (DataSourceState step : List.of(DataSourceState.READY, DataSourceState.FINISHED)) {
      state = role.pick(state, step);
      if (role == Side.LEADER || step == DataSourceState.READY) {
        awaitState(step);
      }
      state = step;
    }
    return JobRunner.report(runner.end(job));
  }

  static PackedLiteExampleIds ids(
      long partition, long first, List<String> ids, List<String> times) {
    Features columns =
        Features.newBuilder()
            .putFeature(
                "example_id",
                Feature.newBuilder()
                    .setBytesList(
                        BytesList.newBuilder()
                            .addAllValue(ids.stream().map(ByteString::copyFromUtf8).toList()))
                    .build())
            .putFeature(
                "event_time",
                Feature.newBuilder()
                    .setInt64List(
                        Int64List.newBuilder()
                            .addAllValue(times.stream().map(Long::valueOf).toList()))
                    .build())
            .build();
    return PackedLiteExampleIds.newBuilder()
        .setPartitionId(partition)
        .setBeginIndex(first)
        .setExampleIdNum(ids.size())
        .setSeredLiteExampleIds(
            LiteExampleIds.newBuilder()
                .setPartitionId(partition)
                .setBeginIndex(first)
                .setFeatures(columns.toByteString())
                .build()
                .toByteString())
        .build();
  }

  SyncPartitionRequest.Builder sync(PackedLiteExampleIds ids) {
    return SyncPartitionRequest.newBuilder()
        .setDataSourceMeta(meta)
        .setSyncContent(SyncContent.newBuilder().setPackedLiteExampleIds(ids));
  }

  SyncPartitionRequest.Builder sync(DataBlockMeta block) {
    return SyncPartitionRequest.newBuilder()
        .setDataSourceMeta(meta)
        .setSyncContent(SyncContent.newBuilder().setDataBlockMeta(block.toByteString()));
  }

  PartitionRequest about(long partition) {
    return PartitionRequest.newBuilder().setDataSourceMeta(meta).setPartitionId(partition).build();
  }

  void assertRefused(SyncPartitionRequest.Builder request, Status.Code code) {
    assertThatThrownBy(() -> worker.syncPartition(request.build()))
        .isInstanceOfSatisfying(
            StatusRuntimeException.class,
            error -> assertThat(error.getStatus().getCode()).isEqualTo(code));
  }

  @Override
  public void close() {
    resources.forEach(Runnable::run);
  }
}
