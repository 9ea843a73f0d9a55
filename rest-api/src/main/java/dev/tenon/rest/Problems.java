package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.Failure;
import dev.tenon.api.Json;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers every error with an RFC 9457 problem document that carries its code. */
final class Problems implements ExceptionMapper<Throwable>, ContainerResponseFilter {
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
          status, new Failure(codeOf(status), String.valueOf(routing.getMessage())), Map.of());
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

  /** Writes the document, once it is known who has asked. */
  @Override
  public void filter(ContainerRequestContext request, ContainerResponseContext response) {
    if (response.getEntity() instanceof Problem problem) {
      boolean hidden = Access.isReader(request) && !Redaction.showsErrors(problem.code());
      response.setEntity(
          bytes(
              hidden
                  ? document(
                      problem.status(), new Failure(problem.code(), Redaction.HIDDEN), Map.of())
                  : problem));
    }
  }

  /**
   * Answers what Jetty refuses before any resource sees it, such as a path that cannot be decoded.
   */
  static boolean answerForJetty(
      Request request, org.eclipse.jetty.server.Response response, Callback done) {
    int status = response.getStatus();
    Object reason =
        requireNonNullElse(
            request.getAttribute(ErrorHandler.ERROR_MESSAGE), HttpStatus.getMessage(status));
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, TYPE);
    response.getHeaders().put("X-Content-Type-Options", "nosniff");
    response.write(
        true,
        ByteBuffer.wrap(
            bytes(
                document(
                    status,
                    new Failure(codeOf(status), "The request was not served: " + reason + "."),
                    Map.of()))),
        done);
    return true;
  }

  private static ErrorCode codeOf(int status) {
    return status == 404
        ? ErrorCode.NOT_FOUND
        : status == 503
            ? ErrorCode.UNAVAILABLE
            : status == 500 ? ErrorCode.FAILED : ErrorCode.BAD_INPUT;
  }

  private static Response problem(int status, Failure failure, Map<String, String> fields) {
    return Response.status(status)
        .type(TYPE)
        .header("WWW-Authenticate", failure.code() == ErrorCode.UNAUTHORIZED ? "Bearer" : null)
        .entity(document(status, failure, fields))
        .build();
  }

  private static Problem document(int status, Failure failure, Map<String, String> fields) {
    return new Problem(
        HttpStatus.getMessage(status),
        status,
        failure.code(),
        failure.message(),
        fields.entrySet().stream()
            .limit(MAX_FIELDS)
            .map(field -> new BadField(field.getKey(), field.getValue()))
            .toList());
  }

  private static byte[] bytes(Problem problem) {
    return Json.of(problem).toString().getBytes(UTF_8);
  }
}
