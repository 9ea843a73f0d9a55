package dev.tenon.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.MetadataUtils;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The shared secret, on calls that go out and calls that come in. */
record Token(@Nullable String secret) implements ServerInterceptor {
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  ClientInterceptor presenter() {
    Metadata headers = new Metadata();
    if (secret != null) {
      headers.put(HEADER, "Bearer " + secret);
    }
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    if (secret == null
        || MessageDigest.isEqual(
            ("Bearer " + secret).getBytes(UTF_8),
            String.valueOf(headers.get(HEADER)).getBytes(UTF_8))) {
      return next.startCall(call, headers);
    }
    call.close(
        Status.UNAUTHENTICATED.withDescription("the peer token is missing or differs"),
        new Metadata());
    return new ServerCall.Listener<>() {};
  }

  @Override
  public String toString() {
    return "token";
  }
}
