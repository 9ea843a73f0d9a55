package dev.tenon.cli;

import dev.tenon.peer.proto.Batch;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.PrivateJoinGrpc;
import dev.tenon.peer.proto.Receipt;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Stands before a party's port on loopback, and passes on what a test makes of each batch of the
 * intersection.
 */
final class TamperingLink implements AutoCloseable {
  final List<Batch> seen = new CopyOnWriteArrayList<>();
  private final ManagedChannel channel;
  private final Server server;

  TamperingLink(int target, Function<Batch, List<Batch>> change) throws IOException {
    channel = NettyChannelBuilder.forAddress("127.0.0.1", target).usePlaintext().build();
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                new DataJoinMasterServiceGrpc.DataJoinMasterServiceImplBase() {
                  @Override
                  public void getDataSourceStatus(
                      DataSourceRequest request, StreamObserver<DataSourceStatus> caller) {
                    pass(
                        caller,
                        () ->
                            DataJoinMasterServiceGrpc.newBlockingStub(channel)
                                .getDataSourceStatus(request));
                  }
                })
            .addService(
                new PrivateJoinGrpc.PrivateJoinImplBase() {
                  @Override
                  public void deliver(Batch batch, StreamObserver<Receipt> caller) {
                    seen.add(batch);
                    pass(
                        caller,
                        () ->
                            change.apply(batch).stream()
                                .map(PrivateJoinGrpc.newBlockingStub(channel)::deliver)
                                .toList()
                                .get(0));
                  }
                })
            .build()
            .start();
  }

  private <T> void pass(StreamObserver<T> caller, Supplier<T> call) {
    try {
      caller.onNext(call.get());
      caller.onCompleted();
    } catch (StatusRuntimeException e) {
      channel.enterIdle();
      caller.onError(e);
    }
  }

  int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    server.shutdownNow();
    channel.shutdownNow();
  }
}
