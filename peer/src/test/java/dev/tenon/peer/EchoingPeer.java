package dev.tenon.peer;

import static dev.tenon.peer.ScriptedPeer.answer;

import com.google.protobuf.Message;
import dev.tenon.api.JobView;
import dev.tenon.engine.plan.Side;
import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataJoinWorkerServiceGrpc;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.PartitionRequest;
import dev.tenon.peer.proto.PrivateJoinGrpc;
import dev.tenon.peer.proto.Receipt;
import dev.tenon.peer.proto.Role;
import dev.tenon.peer.proto.StartPartitionResponse;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/**
 * A cheat on loopback that has no key and no secret. It agrees to whatever it is told and hands
 * each batch back, so that all of the honest party's keys seem to be shared.
 */
final class EchoingPeer implements AutoCloseable {
  static final String RUN = "echo";

  /** Every request that the honest party has made. */
  final List<Message> heard = new CopyOnWriteArrayList<>();

  final HonestParty honest;
  volatile UnaryOperator<Batch> changeBatch = batch -> batch;
  volatile UnaryOperator<DataSourceStatus.Builder> changeStatus = status -> status;
  private final Side honestRole;
  private final Server server;

  EchoingPeer(Side honestRole, Path root) throws IOException {
    this.honestRole = honestRole;
    honest = new HonestParty(root);
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(new Agreeing())
            .addService(new Echoing())
            .addService(new Listening())
            .build()
            .start();
  }

  /** Runs the honest party's job to its end. */
  JobView join(Object input, Path out, Map<String, ?> options) {
    return honest.runner.end(honest.submit(honestRole, input, out, server.getPort(), options));
  }

  private final class Agreeing extends DataJoinMasterServiceGrpc.DataJoinMasterServiceImplBase {
    @Override
    public void getDataSourceStatus(
        DataSourceRequest request, StreamObserver<DataSourceStatus> caller) {
      heard.add(request);
      DataSourceStatus.Builder status =
          DataSourceStatus.newBuilder()
              .setRole(honestRole.pick(Role.FOLLOWER, Role.LEADER))
              .setState(honestRole.pick(DataSourceState.INIT, DataSourceState.PROCESSING));
      status.getNewsBuilder().setRun(RUN).putAllTerms(request.getCaller().getNews().getTermsMap());
      answer(caller, changeStatus.apply(status).build());
    }
  }

  private final class Echoing extends PrivateJoinGrpc.PrivateJoinImplBase {
    @Override
    public void deliver(Batch batch, StreamObserver<Receipt> caller) {
      heard.add(batch);
      Batch echo = changeBatch.apply(batch.toBuilder().setRun(RUN).build());
      answer(caller, PrivateJoinGrpc.newBlockingStub(honest.channel).deliver(echo));
    }
  }

  /** Rows and metas follow only a start that is answered, so a request for one is all to record. */
  private final class Listening extends DataJoinWorkerServiceGrpc.DataJoinWorkerServiceImplBase {
    @Override
    public void startPartition(
        PartitionRequest request, StreamObserver<StartPartitionResponse> caller) {
      heard.add(request);
      answer(caller, StartPartitionResponse.newBuilder().setFinished(true).build());
    }
  }

  @Override
  public void close() {
    honest.close();
    server.shutdownNow();
  }
}
