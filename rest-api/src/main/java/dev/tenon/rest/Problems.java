package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every error with an RFC 9457 problem document that carries its code. */
final class Problems implements ExceptionMapper<Throwable> {
  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  private record Problem(String title, int status, ErrorCode code, String detail) {}

  @Override
  public Response toResponse(Throwable error) {
    if (error instanceof WebApplicationException routing) {
      int status = routing.getResponse().getStatus();
      return problem(
          status,
          new Failure(
              status == 404 ? ErrorCode.NOT_FOUND : ErrorCode.BAD_INPUT,
              String.valueOf(routing.getMessage())));
    }
    if (!(error instanceof TenonException)) {
      LOG.error("A request failed: {}", error.toString(), error);
    }
    Failure failure = Failure.of(error);
    return problem(failure.code().httpStatus(), failure);
  }

  private static Response problem(int status, Failure failure) {
    Problem problem =
        new Problem(
            String.valueOf(Response.Status.fromStatusCode(status)),
            status,
            failure.code(),
            failure.message());
    return Response.status(status)
        .type("application/problem+json")
        .entity(Json.of(problem).toString().getBytes(UTF_8))
        .build();
  }
}
