package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tenon.api.Endpoint;
import dev.tenon.api.JobView;
import dev.tenon.api.Json;
import dev.tenon.api.Tokens;
import dev.tenon.api.dataset.DatasetView;
import dev.tenon.api.join.JoinReport;
import dev.tenon.rest.DashboardResource;
import dev.tenon.rest.RestServer;
import dev.tenon.testing.Logs;
import jakarta.ws.rs.HttpMethod;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The routes over one finished join of 30 partitions. */
class RestRoutesTest {
  @TempDir static Path dir;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static LocalCluster cluster;
  private static String url;
  private static JoinReport report;

  @BeforeAll
  static void join() throws IOException {
    cluster = new LocalCluster(dir, 64 << 20);
    url = cluster.server().get(1);
    Logs.writeLog(dir.resolve("a.csv"), 400, 1);
    Logs.write(
        dir.resolve("job.yaml"),
        """
        type: join
        key: nightly
        spec: {leader: a.csv, follower: a.csv, out: out, partitions: 30, blockRows: 5}
        """);
    report = Cli.tenon("submit", dir.resolve("job.yaml"), "--json", cluster.server()).report();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(
        URI.create(url + (path.startsWith("/") ? "" : "/api/v1/") + path));
  }

  private static JsonNode call(String method, String path, String body) throws Exception {
    return Json.parse(
        HTTP.send(
                request(path)
                    .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .body(),
        JsonNode.class);
  }

  private static JsonNode get(String path) throws Exception {
    return call("GET", path, "");
  }

  private static List<JsonNode> all(String path) throws Exception {
    List<JsonNode> items = new ArrayList<>();
    for (JsonNode page = get(path); ; page = get(path + "&after=" + page.get("next").asText())) {
      assertThat(page.has("items")).as("%s", page).isTrue();
      page.get("items").forEach(items::add);
      if (page.get("next").isNull()) {
        return items;
      }
    }
  }

  @Test
  void aJobHasItsReportStagesAndAttempts() throws Exception {
    assertThat(Json.of(get("jobs/1/report")).as(JoinReport.class).withStages(List.of()))
        .isEqualTo(report);
    assertThat(get("jobs/1/stages").findValuesAsText("name")).containsExactly("scan", "join");
    assertThat(all("jobs/1/tasks?stage=0"))
        .hasSize(2)
        .allSatisfy(task -> assertThat(task.get("rows").asInt()).isEqualTo(400));
    assertThat(all("jobs/1/tasks?limit=7&state=done"))
        .hasSize(30)
        .allSatisfy(
            task ->
                assertThat(task.get("attempts").findValuesAsText("ending"))
                    .containsExactly("DONE"));
    assertThat(Cli.tenon("submit", dir.resolve("job.yaml"), cluster.server()).ok().err())
        .contains("job 1.");
  }

  @Test
  void jobsAreFilteredAndCountedThroughARetry() throws Exception {
    HttpRequest submit =
        request("jobs")
            .header("Idempotency-Key", "once")
            .POST(HttpRequest.BodyPublishers.ofString("{\"type\":\"rare\"}"))
            .build();
    List<Long> ids = new ArrayList<>();
    for (int time = 0; time < 2; time++) {
      ids.add(
          Json.parse(HTTP.send(submit, HttpResponse.BodyHandlers.ofString()).body(), JobView.class)
              .id());
    }
    assertThat(ids.get(1)).isEqualTo(ids.get(0));
    for (String step : List.of("cancel:CANCELLED", "retry:RUNNING", "cancel:CANCELLED")) {
      call("POST", "jobs/" + ids.get(0) + "/" + step.substring(0, step.indexOf(':')), "");
      for (JobView.State state : JobView.State.values()) {
        assertThat(all("jobs?type=rare&state=" + state))
            .hasSize(step.endsWith(state.name()) ? 1 : 0);
        assertThat(get("jobs/counts").get(state.name()).asInt())
            .isEqualTo(all("jobs?limit=1&state=" + state).size());
      }
    }
  }

  @Test
  void theBlockIndexIsSearchedByPartitionNumberIdAndTime() throws Exception {
    assertThat(get("datasets?path=" + dir.resolve("out/follower")).at("/items/0/extent"))
        .satisfies(
            extent ->
                assertThat(Json.of(extent).as(DatasetView.Extent.class))
                    .extracting(
                        DatasetView.Extent::blocks,
                        DatasetView.Extent::rows,
                        DatasetView.Extent::startTime,
                        DatasetView.Extent::endTime)
                    .containsExactly(report.blocks(), 400L, 1_700_000_000L, 1_700_000_399L));
    List<JsonNode> blocks = all("datasets/1/blocks?limit=9");
    assertThat(blocks).hasSize((int) report.blocks());
    JsonNode last = blocks.get(blocks.size() - 1);
    Map<String, Predicate<JsonNode>> searches =
        Map.of(
            "partition=29",
            block -> block.get("partition").asInt() == 29,
            "number=2",
            block -> block.get("number").asInt() == 2,
            "partition=29&number=" + last.get("number"),
            last::equals,
            "id=" + last.get("id").asText(),
            last::equals,
            "from=1700000399",
            block -> block.get("endTime").asLong() == 1_700_000_399,
            "from=1700000100&to=1700000110",
            block ->
                block.get("startTime").asLong() <= 1_700_000_110
                    && block.get("endTime").asLong() >= 1_700_000_100);
    for (Map.Entry<String, Predicate<JsonNode>> search : searches.entrySet()) {
      for (int limit : List.of(2, 100)) {
        assertThat(all("datasets/1/blocks?limit=" + limit + "&" + search.getKey()))
            .as(search.getKey())
            .isNotEmpty()
            .isEqualTo(blocks.stream().filter(search.getValue()).toList());
      }
    }
  }

  @Test
  void sharedStateIsReadAndWritten() throws Exception {
    call("POST", "counters/rows", "{'amount':0.1}");
    assertThat(call("POST", "counters/rows", "{'amount':0.2}").get("value")).hasToString("0.3");
    assertThat(all("counters?limit=1"))
        .singleElement()
        .hasToString("{\"name\":\"rows\",\"version\":2,\"value\":0.3}");
    assertThat(
            call("PUT", "references/best?job=1", "{'value':{'a':1},'version':0}")
                .get("version")
                .asInt())
        .isEqualTo(1);
    assertThat(call("PUT", "references/best?job=1", "{'value':2,'version':0}").get("code").asText())
        .isEqualTo("CONFLICT");
    assertThat(get("references/best?job=1").at("/value/a").asInt()).isEqualTo(1);
    call("POST", "topics/news", "{'value':'one'}");
    call("POST", "topics/news", "{'value':'two'}");
    assertThat(get("topics/news?after=1").findValuesAsText("value")).containsExactly("two");
  }

  @Test
  void aProblemNamesEveryBadField() throws Exception {
    assertThat(
            call(
                    "POST",
                    "jobs",
                    "{'type':'join','maxAttempts':500,'colour':1,'spec':{'leader':'/a','leeder':1,'joiner':'FAST','blockRows':0,'seed':'x'}}")
                .findValuesAsText("field"))
        .containsExactlyInAnyOrder(
            "maxAttempts",
            "colour",
            "spec.leeder",
            "spec.joiner",
            "spec.blockRows",
            "spec.seed",
            "spec.follower",
            "spec.out");
    assertThat(get("jobs?stat=running&limit=x&state=odd").findValuesAsText("field"))
        .containsExactlyInAnyOrder("stat", "limit", "state");
    assertThat(call("POST", "sources", "{'name':'a b','partitions':0}").findValuesAsText("field"))
        .containsExactlyInAnyOrder("name", "partitions");
  }

  @Test
  void whatIsPastALimitIsRefused() throws Exception {
    assertThat(call("POST", "jobs", "{'spec':" + "[".repeat(100_000)).get("detail").asText())
        .contains("at most 32 deep");
    assertThat(call("POST", "jobs", " ".repeat((1 << 20) + 1)).get("detail").asText())
        .contains("1 MiB");
    assertThat(call("POST", "jobs", "{'type':'a','type':'b'}").get("detail").asText())
        .contains("Duplicate");
    assertThat(call("POST", "jobs", "").get("code").asText()).isEqualTo("BAD_INPUT");
    try (LocalCluster other = new LocalCluster(dir, 1 << 20);
        Resources streams = new Resources()) {
      HttpRequest events =
          HttpRequest.newBuilder(URI.create(other.server().get(1) + "/api/v1/events")).build();
      for (int open = 0; open < 64; open++) {
        streams.add(HTTP.send(events, HttpResponse.BodyHandlers.ofInputStream()).body());
      }
      assertThat(HTTP.send(events, HttpResponse.BodyHandlers.ofString()).body())
          .contains("UNAVAILABLE", "at most 64");
    }
  }

  /** The stream's lines up to the first that has a text. */
  private static List<String> events(String after, String until) throws Exception {
    try (Stream<String> stream =
        HTTP.send(
                request("events").header("Last-Event-ID", after).build(),
                HttpResponse.BodyHandlers.ofLines())
            .body()) {
      List<String> lines = new ArrayList<>();
      assertThat(stream.limit(200).anyMatch(line -> lines.add(line) && line.contains(until)))
          .as("%s", lines)
          .isTrue();
      return lines;
    }
  }

  @Test
  void theEventStreamResumesAfterAnId() throws Exception {
    String id = events("of-another-master", "event: reset").get(0).substring("id: ".length());
    long job = call("POST", "jobs", "{'type':'missed'}").get("id").asLong();
    call("POST", "jobs/" + job + "/cancel", "");
    String wanted = "\"type\":\"missed\",\"state\":\"CANCELLED\"";
    assertThat(
            events(id, wanted).stream()
                .filter(line -> line.startsWith("id") || line.startsWith("event"))
                .toList())
        .doesNotContain("event: reset", "id: " + id)
        .isEqualTo(
            events(id, wanted).stream()
                .filter(line -> line.startsWith("id") || line.startsWith("event"))
                .toList());
  }

  @Test
  void noRouteIsMissingFromTheOpenApiDocument() throws Exception {
    JsonNode document = get("/openapi.json");
    List<String> routes = new ArrayList<>();
    for (var type : new ClassFileImporter().importPackages("dev.tenon.rest")) {
      jakarta.ws.rs.Path base = type.reflect().getAnnotation(jakarta.ws.rs.Path.class);
      for (Method method :
          base == null || type.isEquivalentTo(DashboardResource.class)
              ? new Method[0]
              : type.reflect().getMethods()) {
        jakarta.ws.rs.Path own = method.getAnnotation(jakarta.ws.rs.Path.class);
        String path = (base.value() + (own == null ? "" : "/" + own.value())).replace("//", "/");
        Stream.of(method.getAnnotations())
            .map(found -> found.annotationType().getAnnotation(HttpMethod.class))
            .filter(Objects::nonNull)
            .forEach(
                verb -> {
                  routes.add(path);
                  assertThat(
                          document
                              .get("paths")
                              .path(path)
                              .path(verb.value().toLowerCase(Locale.ROOT))
                              .path("summary")
                              .asText())
                      .as("%s %s", verb.value(), path)
                      .isNotEmpty();
                });
      }
    }
    assertThat(routes).contains("/api/v1/jobs/{id}/cancel", "/metrics");
    assertThat(document.findValuesAsText("$ref"))
        .isNotEmpty()
        .allSatisfy(
            name -> assertThat(document.at(name.substring(1)).isObject()).as(name).isTrue());
    assertThat(document.at("/components/schemas/JobRequest/properties").has("maxAttempts"))
        .isTrue();
  }

  @Test
  void metricsAndThePageCarryTheirHeaders() throws Exception {
    Processes.until(
        () ->
            assertThat(
                    HTTP.send(request("/metrics").build(), HttpResponse.BodyHandlers.ofString())
                        .body())
                .contains(
                    "tenon_ready 1.0",
                    "tenon_jobs{state=\"succeeded\"} 1.0",
                    "tenon_worker_rows_total{worker=\"w\"} 1200.0"));
    assertThat(
            HTTP.send(request("/").build(), HttpResponse.BodyHandlers.ofString())
                .headers()
                .firstValue("Content-Security-Policy")
                .orElseThrow())
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
    assertThat(Cli.tenon("completion").ok().out()).contains("complete -F", "--peer-workers");
  }

  @Test
  void servesHttps() throws Exception {
    Path store = Certificates.of(dir, "master");
    try (RestServer secure =
            MasterCommand.serve(
                new Endpoint(
                    "127.0.0.1",
                    0,
                    new Tokens("admin", null),
                    store,
                    Certificates.PASSWORD,
                    List.of()),
                cluster.services);
        Processes processes = new Processes(dir)) {
      assertThat(Cli.tenon("status", "--server", secure.url()).err())
          .contains("https://", "certification path");
      processes.environment.putAll(
          Map.of(
              "TENON_TOKEN",
              "admin",
              "JAVA_TOOL_OPTIONS",
              "-Djavax.net.ssl.trustStore="
                  + store
                  + " -Djavax.net.ssl.trustStorePassword="
                  + Certificates.PASSWORD));
      Process status = processes.start("status", "--server", secure.url());
      assertThat(processes.exit(status)).as(processes.log(status)).isZero();
    }
  }
}
