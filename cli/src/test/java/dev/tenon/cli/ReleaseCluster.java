package dev.tenon.cli;

import static dev.tenon.cli.Processes.PATIENCE;
import static java.net.http.HttpRequest.BodyPublishers.ofString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A master of one version, with its database in a folder. Closing it is a crash. */
final class ReleaseCluster implements AutoCloseable {
  final Release release;
  final Processes processes;
  final String address = "127.0.0.1:" + Processes.freePort();
  final String url = "http://127.0.0.1:" + Processes.freePort();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Path dir;

  ReleaseCluster(Release release, Path dir) throws IOException {
    this.release = release;
    this.dir = dir;
    processes = new Processes(Files.createDirectories(dir.resolve("logs-" + release)));
  }

  Process startMaster() throws IOException {
    Process master =
        release.start(
            processes,
            List.of("master", "--data-dir", dir.resolve("tracker"), "--root", dir),
            List.of("--port", address.substring(address.indexOf(':') + 1)),
            List.of("--http-port", URI.create(url).getPort()));
    await()
        .atMost(PATIENCE)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> send("GET", "/readyz", "").statusCode() == 200);
    return master;
  }

  List<String> worker(String name) {
    return Cli.flat("worker", "--join", address, "--name", name, "--root", dir);
  }

  Process startWorker(String name, Object... options) throws IOException {
    return release.start(processes, worker(name), List.of(options));
  }

  /** Runs this version's command against the master, and reads what it prints. */
  JsonNode tenon(Object... arguments) throws IOException, InterruptedException {
    return Json.parse(
        release.tenon(List.of(arguments), "--json", "--server", url).ok().out(), JsonNode.class);
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return call("GET", path, null);
  }

  /** A path without a leading slash lies under the API's. */
  JsonNode call(String method, String path, Object body) throws IOException, InterruptedException {
    HttpResponse<String> response =
        send(method, path, body == null ? "" : Json.of(body).toString());
    assertThat(response.statusCode())
        .as("%s %s on %s: %s", method, path, release, response.body())
        .isBetween(200, 299);
    return Json.parse(response.body(), JsonNode.class);
  }

  HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(url + (path.startsWith("/") ? "" : "/api/v1/") + path))
            .timeout(PATIENCE)
            .header("Content-Type", "application/json")
            .method(method, ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Returns the job once it has succeeded. */
  JsonNode succeeded(long job) {
    JsonNode ended =
        await()
            .atMost(PATIENCE)
            .until(
                () -> get("jobs/" + job), view -> !view.path("state").asText().equals("RUNNING"));
    assertThat(ended.path("state").asText()).as("%s", ended).isEqualTo("SUCCEEDED");
    return ended;
  }

  @Override
  public void close() {
    processes.close();
  }
}
