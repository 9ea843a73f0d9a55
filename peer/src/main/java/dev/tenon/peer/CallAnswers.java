package dev.tenon.peer;

import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the outcome of a call into its answer. No error of this party's own crosses in words. */
final class CallAnswers {
  private static final Logger LOG = LoggerFactory.getLogger(CallAnswers.class);

  private CallAnswers() {}

  static <T> void give(StreamObserver<T> caller, Callable<T> work) {
    T answer;
    try {
      answer = work.call();
    } catch (StatusRuntimeException e) {
      caller.onError(e);
      return;
    } catch (Exception e) {
      LOG.warn(
          "A peer's call could not be served, and will be made again: {}",
          Json.of(Failure.of(e).message()));
      caller.onError(
          Status.UNAVAILABLE
              .withDescription("it cannot serve the call for now")
              .asRuntimeException());
      return;
    }
    caller.onNext(answer);
    caller.onCompleted();
  }

  static StatusRuntimeException invalid(String why) {
    return Status.INVALID_ARGUMENT.withDescription(why).asRuntimeException();
  }
}
