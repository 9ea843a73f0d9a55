package dev.tenon.peer;

import dev.tenon.api.Limits;
import dev.tenon.peer.proto.DataJoinMasterServiceGrpc;
import dev.tenon.peer.proto.DataSourceRequest;
import dev.tenon.peer.proto.DataSourceState;
import dev.tenon.peer.proto.DataSourceStatus;
import dev.tenon.peer.proto.Role;
import dev.tenon.peer.proto.Verdict;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;

/** The two calls between masters. */
final class MasterService extends DataJoinMasterServiceGrpc.DataJoinMasterServiceImplBase {
  private final Function<String, Optional<Party>> parties;

  MasterService(Function<String, Optional<Party>> parties) {
    this.parties = parties;
  }

  @Override
  public void getDataSourceStatus(
      DataSourceRequest request, StreamObserver<DataSourceStatus> caller) {
    CallAnswers.give(
        caller,
        () -> {
          Party party = partyOf(request);
          if (request.hasCaller()) {
            party.hear(checked(request.getCaller()));
          }
          party.wakeUp.release();
          long end = party.endedAt();
          DataSourceStatus status = party.status();
          if (request.hasCaller() && request.getCaller().getState() != DataSourceState.UNKNOWN) {
            party.toldEnd = end;
          }
          return status;
        });
  }

  @Override
  public void abortDataSource(DataSourceRequest request, StreamObserver<Verdict> caller) {
    CallAnswers.give(
        caller,
        () -> {
          partyOf(request)
              .hear(DataSourceStatus.newBuilder().setState(DataSourceState.FAILED).build());
          return Verdict.getDefaultInstance();
        });
  }

  static DataSourceStatus checked(DataSourceStatus status) {
    if (status.getState() == DataSourceState.UNRECOGNIZED
        || status.getRole() == Role.UNRECOGNIZED
        || status.getSerializedSize() > Limits.TASK_CHARS) {
      throw CallAnswers.invalid("the status is of no known form");
    }
    return status;
  }

  private Party partyOf(DataSourceRequest request) throws IOException {
    Party party = parties.apply(request.getDataSourceMeta().getName()).orElse(null);
    if (party != null) {
      party.refresh();
    }
    if (party == null || !party.knows(request.getCaller().getNews().getRun())) {
      throw Status.NOT_FOUND
          .withDescription(
              party == null || party.failed()
                  ? "it has no join of this --name yet"
                  : "it has finished an earlier join of this --name, and has not begun another")
          .asRuntimeException();
    }
    // A Tenon's terms are compared one by one, so that a difference can be named.
    if (!request.hasCaller() && !party.failed() && !party.agrees(request.getDataSourceMeta())) {
      throw CallAnswers.invalid("the data source's meta differs");
    }
    return party;
  }
}
