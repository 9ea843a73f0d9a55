package dev.tenon.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.service.Services;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestServerTest {
  @TempDir static Path dir;
  private static Services services;
  private static RestServer server;

  @BeforeAll
  static void start() {
    services = Services.inProcess();
    server = serve(Endpoint.loopback(0, Tokens.NONE, List.of(dir)), services);
  }

  @AfterAll
  static void stop() {
    server.close();
    services.close();
  }

  /** Over a bare socket, since HTTP clients do not let a test set Host or Origin. */
  private static String send(RestServer to, String request, String body, String... headers)
      throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(to.url()).getPort())) {
      String head =
          request
              + " HTTP/1.0\r\nContent-Length: "
              + body.length()
              + "\r\n"
              + String.join(
                  "\r\n", headers.length == 0 ? new String[] {"Host: localhost"} : headers);
      socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void aJobIsSubmittedListedShownAndCancelled() throws IOException {
    String body =
        "{\"type\":\"join\",\"spec\":{\"leader\":\"%1$s/l\",\"follower\":\"%1$s/f\",\"out\":\"%1$s/o\"}}"
            .formatted(dir);
    assertThat(send(server, "POST /api/v1/jobs", body))
        .contains(" 200 ", "\"id\":1", "\"waitingFor\":\"a worker: none is connected\"");
    assertThat(send(server, "GET /api/v1/jobs", ""))
        .contains("{\"items\":[{\"id\":1")
        .endsWith("\"next\":null}");
    assertThat(send(server, "POST /api/v1/jobs/1/cancel", "")).contains("CANCELLED");
    assertThat(send(server, "GET /api/v1/jobs/1", "")).contains("CANCELLED");
    assertThat(send(server, "GET /readyz", "")).contains(" 200 ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "GET /api/v1/jobs/99||404|no job 99",
        "GET /nowhere||404|NOT_FOUND",
        "GET /api/v1/jobs?limit=5000||400|1 to 1,000",
        "GET /api/v1/jobs?after=x||400|earlier page",
        "POST /api/v1/jobs|{|400|BAD_INPUT",
        "POST /api/v1/jobs|null|400|BAD_INPUT",
        "POST /api/v1/jobs|{}|400|job type",
        "POST /api/v1/jobs|{\"type\":\"join\",\"spec\":{\"leeder\":1}}|400|BAD_INPUT",
        "POST /api/v1/jobs|{\"type\":\"join\",\"spec\":{\"leader\":\"/etc/passwd\",\"follower\":\"f\",\"out\":\"o\"}}|403|--root"
      })
  void aBadRequestGetsAProblemDocument(String request, String body, int status, String detail)
      throws IOException {
    assertThat(send(server, request, requireNonNullElse(body, "")))
        .contains(" " + status + " ", "application/problem+json", detail);
  }

  @Test
  void anotherSitesPageCannotDriveALocalMaster() throws IOException {
    assertThat(send(server, "GET /api/v1/jobs", "", "Host: rebound.example")).contains(" 403 ");
    assertThat(
            send(
                server,
                "POST /api/v1/jobs/1/cancel",
                "",
                "Host: localhost",
                "Origin: http://other.example"))
        .contains(" 403 ");
  }

  @Test
  void aTokenGuardsAllButHealthAndIsNeededBeyondLoopback() throws IOException {
    assertThatThrownBy(() -> new Endpoint("0.0.0.0", 0, Tokens.NONE, null, "", List.of()))
        .hasMessageContaining("TENON_TOKEN");
    try (RestServer guarded =
        serve(
            new Endpoint("127.0.0.1", 0, new Tokens("s3cret", "look"), null, "", List.of()),
            services)) {
      assertThat(
              send(guarded, "GET /api/v1/cluster", "", "Host: any", "Authorization: Bearer wrong"))
          .contains(" 401 ")
          .doesNotContain("s3cret");
      for (String path :
          List.of(
              "/metrics", "/api/v1/events", "/assets/../api/v1/jobs", "/api/v1/access/../jobs")) {
        assertThat(send(guarded, "GET " + path, "")).contains(" 401 ");
      }
      assertThat(send(guarded, "GET /api/v1/jobs", "", "Host: any", "Authorization: Bearer look"))
          .contains(" 200 ");
      assertThat(
              send(
                  guarded,
                  "POST /api/v1/jobs/1/retry",
                  "",
                  "Host: any",
                  "Authorization: Bearer look"))
          .contains(" 403 ", "only read");
      assertThat(
              send(guarded, "GET /api/v1/cluster", "", "Host: any", "Authorization: Bearer s3cret"))
          .contains(" 200 ");
      assertThat(send(guarded, "GET /healthz", "")).contains(" 200 ");
    }
  }

  @ParameterizedTest
  @CsvSource({"GET /%zz,400", "GET //x,400", "GET /a/../../b,400", "TRACE /,405"})
  void whatTheServerItselfRefusesIsAProblemDocumentToo(String request, int status)
      throws IOException {
    assertThat(send(server, request, ""))
        .contains("application/problem+json", "\"status\":" + status, "\"code\":\"BAD_INPUT\"")
        .doesNotContain("<html");
  }

  /** These routes read no job's files, so they need no installation. */
  private static RestServer serve(Endpoint endpoint, Services services) {
    return new RestServer(endpoint, () -> Keyring.of(endpoint.tokens()), services, null);
  }
}
