package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every error with an RFC 9457 problem document that carries its code. */
final class Problems implements ExceptionMapper<Throwable> {
  static final String TYPE = "application/problem+json";
  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);
  private static final int MAX_FIELDS = 100;

  record Problem(String title, int status, ErrorCode code, String detail, List<BadField> errors) {}

  record BadField(String field, String detail) {}

  @Override
  public Response toResponse(Throwable error) {
    if (error instanceof WebApplicationException routing) {
      int status = routing.getResponse().getStatus();
      return problem(
          status,
          new Failure(
              status == 404 ? ErrorCode.NOT_FOUND : ErrorCode.BAD_INPUT,
              String.valueOf(routing.getMessage())),
          Map.of());
    }
    if (!(error instanceof TenonException)) {
      LOG.error("A request failed: {}", Json.of(error.toString()), error);
    }
    Failure failure = Failure.of(error);
    return problem(
        failure.code().httpStatus(),
        failure,
        error instanceof TenonException coded ? coded.fields() : Map.of());
  }

  private static Response problem(int status, Failure failure, Map<String, String> fields) {
    Problem problem =
        new Problem(
            String.valueOf(Response.Status.fromStatusCode(status)),
            status,
            failure.code(),
            failure.message(),
            fields.entrySet().stream()
                .limit(MAX_FIELDS)
                .map(field -> new BadField(field.getKey(), field.getValue()))
                .toList());
    return Response.status(status)
        .type(TYPE)
        .header("WWW-Authenticate", failure.code() == ErrorCode.UNAUTHORIZED ? "Bearer" : null)
        .entity(Json.of(problem).toString().getBytes(UTF_8))
        .build();
  }
}
