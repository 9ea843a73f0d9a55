package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tenon.api.Json;
import dev.tenon.api.Tokens;
import dev.tenon.api.feed.FeedSpec;
import dev.tenon.api.join.JoinSpec;
import dev.tenon.api.source.SourceSpec;
import dev.tenon.testing.Logs;
import dev.tenon.tracker.Tenon;
import dev.tenon.tracker.remote.Keyring;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Every key and value of these jobs has one word in it, which the read token must never get. */
@Timeout(120)
class ReadTokenTest {
  private static final String DATA = "zebra";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir static Path dir;
  private static LocalCluster cluster;
  private static String url;

  @BeforeAll
  static void runJobs() throws IOException {
    cluster = new LocalCluster(dir, 64 << 20);
    List<String> server = cluster.server();
    url = server.get(1);
    Path log =
        Logs.write(
            dir.resolve("log.csv"),
            "example_id,city,y\nzebra1,zebra,1\nzebra1,zebra,0\nzebra2,zebras,0\n");
    Cli.join(log, log, dir.resolve("out"), "--where", "city like 'zebra%'", server).ok();
    Cli.join(log, log, dir.resolve("refused"), "--duplicates", "error", server)
        .failedOnCluster(DATA);
    Cli.tenon("aggregate", "--input", log, "--group-by", "city", server).ok();
    Cli.tenon(
            List.of("train", "--input", log, "--out", dir.resolve("model"), "--label", "y"),
            List.of("--categorical", "city", "--rounds", 1, server))
        .ok();
    cluster.services.sources().create(SourceSpec.of("x", 1));
    cluster.services.feeds().create(FeedSpec.of("x", dir + "/out"));
    try (Tenon tenon = Tenon.connect(List.of(url), null)) {
      tenon.state().reference("x").set(DATA);
      tenon.state().topic("x").publish(DATA);
      tenon.state().counter(DATA).add(1);
    }
    cluster.keyring = Keyring.of(new Tokens("admin", "look"));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static <T> HttpResponse<T> get(
      String path, String token, HttpResponse.BodyHandler<T> body) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + token)
            .build(),
        body);
  }

  private static HttpResponse<String> get(String path, String token) throws Exception {
    return get(path, token, HttpResponse.BodyHandlers.ofString());
  }

  /** Each route that the master describes, for each job, but for the streams that never end. */
  private static List<String> paths() throws Exception {
    List<String> paths = new ArrayList<>();
    JsonNode routes = Json.parse(get("/openapi.json", "look").body(), JsonNode.class).path("paths");
    for (Map.Entry<String, JsonNode> route : routes.properties()) {
      for (int job = 1; job <= 4 && route.getValue().has("get"); job++) {
        paths.add(
            route.getKey().replace("{name}", "x").replaceAll("\\{\\w+}", Integer.toString(job)));
      }
    }
    return paths.stream().distinct().filter(path -> !path.matches(".*/(events|signals)")).toList();
  }

  @Test
  void noRouteShowsItData() throws Exception {
    List<String> withData = new ArrayList<>();
    for (String path : paths()) {
      HttpResponse<String> answer = get(path, "look");
      assertThat(answer.body()).as(path).doesNotContain(DATA);
      HttpResponse<String> admins = get(path, "admin");
      assertThat(answer.statusCode()).as(path).isIn(admins.statusCode(), 403);
      if (admins.body().contains(DATA)) {
        withData.add(path.replace("/api/v1/", ""));
      }
    }
    assertThat(withData)
        .contains(
            "jobs",
            "jobs/1/request",
            "jobs/2",
            "jobs/2/tasks",
            "jobs/3/report",
            "jobs/4/model",
            "datasets/1/preview",
            "references/x",
            "topics",
            "counters");
    for (String closed : List.of("jobs/4/model.zip", "link/signals")) {
      assertThat(get("/api/v1/" + closed, "look").statusCode()).as(closed).isEqualTo(403);
    }
  }

  @Test
  void itSeesStatesCountsAndColumnNames() throws Exception {
    assertThat(get("/api/v1/jobs/1/report", "look").body()).contains("\"pairs\":5", "SUCCEEDED");
    assertThat(get("/api/v1/jobs/2", "look").body()).contains("FAILED", "BAD_INPUT", "log.csv");
    assertThat(get("/api/v1/jobs/3", "look").body()).contains("\"groupCount\":2", "city");
    assertThat(get("/api/v1/datasets/1/preview", "look").body()).contains("example_id");
    assertThat(get("/api/v1/jobs/99", "look").body()).contains("no job 99");
    assertThat(get("/api/v1/jobs?limit=x", "look").body())
        .contains("BAD_INPUT", "only for the admin token");
  }

  @Test
  void aSearchFindsOnlyWhatItCouldSee() throws Exception {
    assertThat(get("/api/v1/jobs?text=zeb", "admin").body()).contains("\"id\":1", "\"id\":2");
    assertThat(get("/api/v1/jobs?text=zeb", "look").body())
        .isEqualTo("{\"items\":[],\"next\":null}");
    assertThat(get("/api/v1/jobs?text=LOG.csv&type=join&limit=1", "look").body())
        .contains("\"id\":2")
        .endsWith("\"next\":\"2\"}");
  }

  @Test
  void anEventDoesNotQuoteWhatAJobWaitsFor() throws Exception {
    try (Stream<String> lines =
        get("/api/v1/events", "look", HttpResponse.BodyHandlers.ofLines()).body()) {
      cluster.services.sources().create(SourceSpec.of("quoted", 1));
      long job =
          cluster.submit(
              JoinSpec.of("source:quoted", "source:x", dir + "/open").with("joiner", "STREAM"));
      cluster.awaitIdle(job);
      assertThat(cluster.services.tracker().job(job).waitingFor()).contains("quoted");
      assertThat(
              lines
                  .filter(
                      line -> line.contains("quoted") || line.contains("only for the admin token"))
                  .findFirst())
          .hasValueSatisfying(line -> assertThat(line).doesNotContain("quoted"));
    }
  }
}
